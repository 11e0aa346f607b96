// Stockquery totals warehouse stock through a GraphQL endpoint.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type reply struct {
	Data struct {
		Stock int `json:"stock"`
	} `json:"data"`
}

func endpoint(w http.ResponseWriter, r *http.Request) {
	var q struct{ SKU int }
	if err := json.NewDecoder(r.Body).Decode(&q); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	fmt.Fprintf(w, `{"data":{"stock":%d}}`, q.SKU*37%101)
	w.(http.Flusher).Flush()
	fmt.Fprintln(w)
}

type client struct {
	hc  *http.Client
	url string
}

func (c *client) stock(ctx context.Context, sku int) (int, error) {
	body := strings.NewReader(fmt.Sprintf(`{"query":"stock","sku":%d}`, sku))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, body)
	if err != nil {
		return 0, err
	}
	resp, err := c.hc.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	var out reply
	err = json.NewDecoder(resp.Body).Decode(&out)
	return out.Data.Stock, err
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(400 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d items queried", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	srv := httptest.NewTLSServer(http.HandlerFunc(endpoint))
	defer srv.Close()
	c := &client{hc: srv.Client(), url: srv.URL}
	c.hc.Transport.(*http.Transport).MaxIdleConnsPerHost = 16
	var queried atomic.Int64
	go reportProgress(ctx, &queried)
	var total atomic.Int64
	g, ctx := errgroup.WithContext(ctx)
	for site := range 4 {
		g.Go(func() error {
			for i := range 340 {
				n, err := c.stock(ctx, site*1000+i)
				if err != nil {
					return err
				}
				total.Add(int64(n))
				queried.Add(1)
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("items", queried.Load(), "stock", total.Load())
}
