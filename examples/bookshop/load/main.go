// Command load visits the bookshop, and prints the latency of each route as a client sees it.
//
// Requests leave on a schedule, however slowly they are answered: a client that
// waited for each answer would send few while the server stalls, and hide the stall.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// traffic is a burst of requests to one route, repeated.
type traffic struct {
	route string
	burst int
	every time.Duration
	id    func(n int) int
	took  []time.Duration
}

func (t *traffic) send(client *http.Client, base string, duration time.Duration) error {
	t.took = make([]time.Duration, t.burst*max(1, int(duration/t.every)))
	var requests errgroup.Group
	start := time.Now()
	for n := range t.took {
		time.Sleep(time.Until(start.Add(time.Duration(n/t.burst) * t.every)))
		requests.Go(func() error {
			sent := time.Now()
			err := get(client, fmt.Sprintf("%s/%s/%d", base, t.route, t.id(n)))
			t.took[n] = time.Since(sent)
			return err
		})
	}
	return requests.Wait()
}

func (t *traffic) percentileMillis(p int) float64 {
	sorted := slices.Sorted(slices.Values(t.took))
	return sorted[len(sorted)*p/100].Seconds() * 1000
}

func get(client *http.Client, url string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return err
}

func main() {
	base := flag.String("url", "http://127.0.0.1:8080", "the bookshop")
	duration := flag.Duration("duration", 5*time.Second, "how long to send for")
	flag.Parse()

	shoppers := &traffic{route: "books", burst: 1, every: 2500 * time.Microsecond, id: func(n int) int { return 1 + n%1000 }}
	dashboard := &traffic{route: "reports", burst: 6, every: 500 * time.Millisecond, id: func(n int) int { return n % 6 }}
	all := []*traffic{shoppers, dashboard}

	client := &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 200}}
	var senders errgroup.Group
	for _, t := range all {
		senders.Go(func() error { return t.send(client, *base, *duration) })
	}
	if err := senders.Wait(); err != nil {
		log.Fatal(err)
	}
	for _, t := range all {
		fmt.Printf("route=%s count=%d p50_ms=%.2f p99_ms=%.2f\n",
			t.route, len(t.took), t.percentileMillis(50), t.percentileMillis(99))
	}
}
