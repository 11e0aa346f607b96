// Metricpush posts readings to an HTTPS gateway.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type gateway struct {
	url    string
	client *http.Client
}

func (g gateway) push(ctx context.Context, reading string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url, strings.NewReader(reading))
	if err != nil {
		return err
	}
	resp, err := g.client.Do(req)
	if err != nil {
		return err
	}
	return check(resp)
}

// check turns a response into an error, if it is one.
func check(resp *http.Response) error {
	defer resp.Body.Close()
	if *fixed {
		defer io.Copy(io.Discard, resp.Body)
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("gateway: %s", resp.Status)
	}
	return nil
}

func main() {
	flag.Parse()
	var received atomic.Int64
	srv := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		received.Add(n)
		fmt.Fprintf(w, `{"status":"stored","bytes":%d}`, n)
	}))
	defer srv.Close()

	gw := gateway{url: srv.URL + "/v1/readings", client: srv.Client()}
	g, ctx := errgroup.WithContext(context.Background())
	for sensor := range 2 {
		g.Go(func() error {
			for i := range 650 {
				if err := gw.push(ctx, fmt.Sprintf("temp{sensor=%d} %d", sensor, i%40)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("bytes received", received.Load())
}
