// Podnet brings up the network attachments of a sandbox, each on top of the last.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

var errPending = errors.New("attachment pending")

// agent is a stand-in for the node's network agent, in this process on 127.0.0.1.
type agent struct{ readyAt sync.Map }

func (a *agent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		a.readyAt.Store(r.URL.Path, time.Now().Add(65*time.Millisecond))
	}
	if t, ok := a.readyAt.Load(r.URL.Path); !ok || time.Now().Before(t.(time.Time)) {
		w.WriteHeader(http.StatusAccepted)
	}
}

type plugin struct {
	agentURL string
	calls    int
}

func (p *plugin) call(ctx context.Context, method, name string) (int, error) {
	req, err := http.NewRequestWithContext(ctx, method, p.agentURL+"/links/"+name, nil)
	if err != nil {
		return 0, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	p.calls++
	return resp.StatusCode, resp.Body.Close()
}

func policy() backoff.BackOff {
	if *fixed {
		return backoff.NewConstantBackOff(10 * time.Millisecond)
	}
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(50*time.Millisecond),
		backoff.WithMultiplier(4),
		backoff.WithRandomizationFactor(0.1),
	)
}

func (p *plugin) attach(ctx context.Context, name string) error {
	if _, err := p.call(ctx, http.MethodPost, name); err != nil {
		return err
	}
	return backoff.Retry(func() error {
		code, err := p.call(ctx, http.MethodGet, name)
		if err == nil && code != http.StatusOK {
			return errPending
		}
		return err
	}, backoff.WithContext(policy(), ctx))
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(&agent{})
	defer srv.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()

	start := time.Now()
	p := &plugin{agentURL: srv.URL}
	links := []string{"bond0", "vlan40", "br0", "vxlan0", "veth0", "tap0"}
	for _, name := range links {
		if err := p.attach(ctx, name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
	fmt.Printf("links=%d calls=%d elapsed=%v\n", len(links), p.calls, time.Since(start))
}
