// Quotasync refreshes contacts from a vendor that enforces a request quota.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

// The vendor's contract allows this many requests a second.
const quota = 100

type client struct {
	base    string
	http    *http.Client
	limiter *rate.Limiter
}

func (c *client) contact(ctx context.Context, id int) ([]byte, error) {
	if err := c.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprint(c.base, "/contacts/", id), nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("contact %d: %s", id, resp.Status)
	}
	return io.ReadAll(resp.Body)
}

func vendor() http.Handler {
	allowance := rate.NewLimiter(quota, 12)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !allowance.Allow() {
			http.Error(w, "quota exceeded", http.StatusTooManyRequests)
			return
		}
		fmt.Fprintf(w, `{"self":%q}`, r.URL.Path)
	})
}

func main() {
	srv := httptest.NewServer(vendor())
	defer srv.Close()
	c := &client{
		base:    srv.URL,
		http:    &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4}},
		limiter: rate.NewLimiter(quota, 4),
	}
	var size atomic.Int64
	g, ctx := errgroup.WithContext(context.Background())
	for w := range 4 {
		g.Go(func() error {
			for id := w; id < 180; id += 4 {
				body, err := c.contact(ctx, id)
				if err != nil {
					return err
				}
				size.Add(int64(len(body)))
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("bytes", size.Load())
}
