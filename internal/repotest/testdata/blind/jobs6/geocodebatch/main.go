// Geocodebatch looks up addresses within the provider's request quota.
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

// quota is the contracted number of requests in a second.
const quota = 100

func provider(w http.ResponseWriter, r *http.Request) {
	time.Sleep(4 * time.Millisecond)
	fmt.Fprint(w, crc32.ChecksumIEEE([]byte(r.URL.Path))%90)
}

func lookup(ctx context.Context, hc *http.Client, url string) (int, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	resp, err := hc.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(body))
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d addresses located", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	srv := httptest.NewServer(http.HandlerFunc(provider))
	defer srv.Close()
	var located atomic.Int64
	go reportProgress(ctx, &located)
	limiter := rate.NewLimiter(quota, 1)
	var sum atomic.Int64
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(8)
	for i := range 140 {
		g.Go(func() error {
			if err := limiter.Wait(ctx); err != nil {
				return err
			}
			lat, err := lookup(ctx, srv.Client(), fmt.Sprintf("%s/street/%d", srv.URL, i))
			if err != nil {
				return err
			}
			sum.Add(int64(lat))
			located.Add(1)
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("addresses", located.Load(), "sum", sum.Load())
}
