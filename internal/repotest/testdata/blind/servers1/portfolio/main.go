// Portfolio gives investors prices and forecasts, over TLS and HTTP/2.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

type broker struct {
	client *http.Client
	feed   string
}

func (b *broker) quote(w http.ResponseWriter, r *http.Request) {
	var cents int
	if err := getJSON(r.Context(), b.client, b.feed+"/last?symbol="+r.PathValue("symbol"), &cents); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	json.NewEncoder(w).Encode(map[string]int{"bid": cents - 1, "ask": cents + 1})
}

// project returns the mean value of a holding after a year.
func project(holding int) float64 {
	const paths, days = 2400, 250
	rng := rand.New(rand.NewPCG(uint64(holding), 1))
	var sum float64
	for range paths {
		value := 100.0
		for range days {
			value *= math.Exp(0.0002 + 0.01*rng.NormFloat64())
		}
		sum += value
	}
	return sum / paths
}

func (b *broker) forecast(w http.ResponseWriter, r *http.Request) {
	values := make([]float64, 24)
	var wg sync.WaitGroup
	for i := range values {
		if *fixed {
			values[i] = project(i)
			continue
		}
		wg.Go(func() { values[i] = project(i) })
	}
	wg.Wait()
	json.NewEncoder(w).Encode(values)
}

func (b *broker) markets(w http.ResponseWriter, r *http.Request) {
	json.NewEncoder(w).Encode(map[string]bool{"equities": true, "bonds": false})
}

// feedStandIn plays the exchange's price feed, which would be another process.
func feedStandIn() string {
	return load.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(4 * time.Millisecond)
		fmt.Fprint(w, 9000+rand.N(2000))
	}))
}

func main() {
	flag.Parse()
	b := &broker{client: load.Client(), feed: feedStandIn()}
	stats := load.NewStats("quote", "forecast", "markets")
	mux := http.NewServeMux()
	mux.HandleFunc("GET /quote/{symbol}", b.quote)
	mux.HandleFunc("POST /forecast", b.forecast)
	mux.HandleFunc("GET /markets", b.markets)
	s := httptest.NewUnstartedServer(timing(stats, mux))
	s.EnableHTTP2 = true
	s.StartTLS()
	user := s.Client()
	resp, err := user.Get(s.URL + "/markets")
	load.Must(err)
	resp.Body.Close()
	if resp.ProtoMajor != 2 {
		log.Fatal("expected HTTP/2, got ", resp.Proto)
	}
	load.Run(
		load.Stream{Rate: 400, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/quote/S%d", s.URL, i%80))
		}},
		load.Stream{Every: 450 * time.Millisecond, Do: func(int) error { return load.Send(user, "POST", s.URL+"/forecast") }},
		load.Stream{Rate: 40, Do: func(int) error { return load.Send(user, "GET", s.URL+"/markets") }},
	)
	stats.Print()
}

func timing(stats *load.Stats, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer stats.Since(r.URL.Path, time.Now())
		next.ServeHTTP(w, r)
	})
}

func getJSON(ctx context.Context, c *http.Client, url string, out any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, resp.Status)
	}
	return json.Unmarshal(body, out)
}
