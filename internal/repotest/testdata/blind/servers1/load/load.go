// Package load drives the servers of this module and keeps their timings.
package load

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Length is how long Run sends requests.
const Length = 2500 * time.Millisecond

// A Stream is one kind of traffic: Rate requests a second at random moments,
// or else Group requests together once in each Every.
type Stream struct {
	Rate  float64
	Every time.Duration
	Group int
	Do    func(i int) error
}

// Run sends all the streams and returns when every request has its answer.
func Run(streams ...Stream) {
	var wg sync.WaitGroup
	start := time.Now()
	for n, s := range streams {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(7, uint64(n)))
			var at time.Duration
			for i := 0; ; {
				if s.Rate > 0 {
					at += time.Duration(rng.ExpFloat64() / s.Rate * float64(time.Second))
				} else {
					at += s.Every
				}
				if at >= Length {
					return
				}
				time.Sleep(time.Until(start.Add(at)))
				for range max(s.Group, 1) {
					id := i
					i++
					wg.Go(func() { Must(s.Do(id)) })
				}
			}
		})
	}
	wg.Wait()
}

// Must ends the program on an error.
func Must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Listen opens a free port on the loopback address.
func Listen() net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	Must(err)
	return l
}

// Serve starts h and returns its base URL.
func Serve(h http.Handler) string {
	l := Listen()
	go http.Serve(l, h)
	return "http://" + l.Addr().String()
}

// Client returns an HTTP client with its own transport.
func Client() *http.Client {
	return &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
}

// Send makes one request as a user would and reads the whole answer.
func Send(c *http.Client, method, url string) error {
	req, err := http.NewRequestWithContext(context.Background(), method, url, nil)
	if err != nil {
		return err
	}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 400 && resp.StatusCode != http.StatusUnauthorized {
		return fmt.Errorf("%s %s: %s", method, url, resp.Status)
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}

// JSON is a gRPC codec.
type JSON struct{}

func (JSON) Marshal(v any) ([]byte, error)   { return json.Marshal(v) }
func (JSON) Unmarshal(b []byte, v any) error { return json.Unmarshal(b, v) }
func (JSON) Name() string                    { return "json" }

// Stats keeps the durations of requests by endpoint.
type Stats struct {
	words []string
	mu    sync.Mutex
	took  map[string][]time.Duration
}

// NewStats takes one word for each endpoint.
func NewStats(words ...string) *Stats {
	return &Stats{words: words, took: map[string][]time.Duration{}}
}

// Since records a request for path that began at start.
func (s *Stats) Since(path string, start time.Time) {
	d := time.Since(start)
	for _, w := range s.words {
		if strings.Contains(path, w) {
			s.mu.Lock()
			s.took[w] = append(s.took[w], d)
			s.mu.Unlock()
			return
		}
	}
}

// Print writes one line for each endpoint.
func (s *Stats) Print() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.words {
		d := s.took[w]
		if len(d) == 0 {
			log.Fatalf("no requests for %s", w)
		}
		slices.Sort(d)
		ms := func(p int) float64 { return d[(len(d)*p+99)/100-1].Seconds() * 1000 }
		fmt.Printf("route=%s count=%d p50_ms=%.3f p99_ms=%.3f\n", w, len(d), ms(50), ms(99))
	}
}
