// Quotegateway answers each shopper with the best price of three carriers.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type gateway struct {
	client   *http.Client
	carriers []string
}

func (g *gateway) quote(ctx context.Context, url string, cents *int) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := g.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, cents)
}

func (g *gateway) best(ctx context.Context, parcel int) (int, error) {
	prices := make([]int, len(g.carriers))
	group, ctx := errgroup.WithContext(ctx)
	for i, carrier := range g.carriers {
		group.Go(func() error { return g.quote(ctx, fmt.Sprint(carrier, "/", parcel), &prices[i]) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return slices.Min(prices), nil
}

func main() {
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(40 * time.Millisecond)
		fmt.Fprint(w, 400+len(r.URL.Path)*7)
	}))
	defer srv.Close()
	g := &gateway{
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		carriers: []string{srv.URL + "/air", srv.URL + "/rail", srv.URL + "/courier"},
	}

	// Shoppers arrive at a steady rate.
	arrivals := time.NewTicker(12 * time.Millisecond)
	defer arrivals.Stop()
	var total atomic.Int64
	var wg sync.WaitGroup
	for parcel := range 140 {
		<-arrivals.C
		wg.Go(func() {
			cents, err := g.best(context.Background(), parcel)
			if err != nil {
				log.Fatal(err)
			}
			total.Add(int64(cents))
		})
	}
	wg.Wait()
	fmt.Println("total cents", total.Load())
}
