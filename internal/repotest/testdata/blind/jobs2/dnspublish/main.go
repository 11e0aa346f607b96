// Dnspublish pushes record changes to a DNS provider whose plan allows 50 calls a second.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"golang.org/x/time/rate"
)

type change struct {
	Name, Target string
	TTL          int
}

type provider struct {
	url   string
	quota *rate.Limiter
}

func (p *provider) apply(ctx context.Context, c change) error {
	if err := p.quota.Wait(ctx); err != nil {
		return err
	}
	body, err := json.Marshal(c)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusNoContent {
		return fmt.Errorf("%s: %s", c.Name, resp.Status)
	}
	return nil
}

// standIn plays the provider's API, in this process on 127.0.0.1.
func standIn() *httptest.Server {
	plan := rate.NewLimiter(50, 10)
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c change
		switch {
		case !plan.Allow():
			w.WriteHeader(http.StatusTooManyRequests)
		case json.NewDecoder(r.Body).Decode(&c) != nil:
			w.WriteHeader(http.StatusBadRequest)
		default:
			w.WriteHeader(http.StatusNoContent)
		}
	}))
}

func main() {
	api := standIn()
	defer api.Close()
	p := &provider{url: api.URL, quota: rate.NewLimiter(50, 1)}
	const changes = 72
	start := time.Now()
	for i := range changes {
		c := change{fmt.Sprintf("app%d.example", i), fmt.Sprintf("lb%d.example", i%3), 300}
		if err := p.apply(context.Background(), c); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("changes=%d elapsed=%v\n", changes, time.Since(start))
}
