// volumeattach takes a cloud volume through create, attach and format.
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

var (
	fixed      = flag.Bool("fixed", false, "use the revised code")
	errRunning = errors.New("action still running")
)

// cloud is an in-process stand-in for the provider's API, on 127.0.0.1.
type cloud struct{ due sync.Map }

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	due, _ := c.due.LoadOrStore(r.URL.Path, time.Now().Add(230*time.Millisecond))
	if time.Now().Before(due.(time.Time)) {
		w.WriteHeader(http.StatusAccepted)
	}
}

type apiClient struct {
	base  string
	calls int
}

func (c *apiClient) call(ctx context.Context, method, action string) error {
	req, err := http.NewRequestWithContext(ctx, method, c.base+"/actions/"+action, nil)
	if err != nil {
		return backoff.Permanent(err)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return backoff.Permanent(err)
	}
	resp.Body.Close()
	c.calls++
	if resp.StatusCode == http.StatusAccepted {
		return errRunning
	}
	return nil
}

func schedule() backoff.BackOff {
	b := backoff.NewExponentialBackOff()
	b.InitialInterval = 15 * time.Millisecond
	b.Multiplier = 3
	b.RandomizationFactor = 0
	if *fixed {
		b.MaxInterval = 40 * time.Millisecond
	}
	return b
}

func (c *apiClient) perform(ctx context.Context, action string) error {
	if err := c.call(ctx, http.MethodPost, action); !errors.Is(err, errRunning) {
		return err
	}
	return backoff.Retry(func() error {
		return c.call(ctx, http.MethodGet, action)
	}, backoff.WithContext(schedule(), ctx))
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(&cloud{})
	defer srv.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()

	c := &apiClient{base: srv.URL}
	start := time.Now()
	for _, action := range []string{"create", "attach", "format"} {
		if err := c.perform(ctx, action); err != nil {
			log.Fatalf("%s: %v", action, err)
		}
	}
	fmt.Printf("volume=ready calls=%d elapsed=%v\n", c.calls, time.Since(start).Round(time.Millisecond))
}
