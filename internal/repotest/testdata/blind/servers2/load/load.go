// Package load drives a server in process and reports its handler times.
package load

import (
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const duration = 2500 * time.Millisecond

// Recorder collects handler times by route. The zero value is ready to use.
type Recorder struct {
	mu    sync.Mutex
	times map[string][]time.Duration
}

// Observe records the time since start under the first segment of path.
func (r *Recorder) Observe(path string, start time.Time) {
	elapsed := time.Since(start)
	route, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.times == nil {
		r.times = make(map[string][]time.Duration)
	}
	r.times[route] = append(r.times[route], elapsed)
}

// Middleware times every request that next serves.
func (r *Recorder) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		defer r.Observe(req.URL.Path, time.Now())
		next.ServeHTTP(w, req)
	})
}

// Print writes one line for each route.
func (r *Recorder) Print() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, route := range slices.Sorted(maps.Keys(r.times)) {
		times := slices.Sorted(slices.Values(r.times[route]))
		ms := func(pct int) float64 { return times[(len(times)*pct+99)/100-1].Seconds() * 1000 }
		fmt.Printf("route=%s count=%d p50_ms=%.2f p99_ms=%.2f\n", route, len(times), ms(50), ms(99))
	}
}

// Listen opens a free port on the loopback interface.
func Listen() net.Listener {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return ln
}

// Serve starts h on a free port and returns its base URL.
func Serve(h http.Handler) string {
	ln := Listen()
	go func() { log.Fatal(http.Serve(ln, h)) }()
	return "http://" + ln.Addr().String()
}

// Backend starts a stand-in service that answers pattern with body after delay.
func Backend(pattern string, delay time.Duration, body string) string {
	mux := http.NewServeMux()
	mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(delay)
		io.WriteString(w, body)
	})
	return Serve(mux)
}

// NewClient returns a keep-alive client with a connection pool of its own.
func NewClient() *http.Client {
	return &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}
}

// Stream is one kind of traffic: Burst calls (at least one) about every Every.
type Stream struct {
	Every time.Duration
	Burst int
	Call  func(i int) error
}

var client = NewClient()

// Request returns a call that sends method to url, with {n} replaced by the call's number.
func Request(method, url string) func(int) error {
	return func(i int) error {
		req, err := http.NewRequest(method, strings.ReplaceAll(url, "{n}", fmt.Sprint(i)), nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.StatusCode >= http.StatusBadRequest {
			return fmt.Errorf("%s %s: %s", method, req.URL, resp.Status)
		}
		_, err = io.Copy(io.Discard, resp.Body)
		return err
	}
}

// Run plays the streams, open loop, and waits for every call to finish.
func Run(streams ...Stream) {
	var wg sync.WaitGroup
	start := time.Now()
	for id, s := range streams {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(7, uint64(id)))
			gap := func() time.Duration { return s.Every/2 + time.Duration(rng.Int64N(int64(s.Every))) }
			calls := 0
			for at := gap(); at < duration; at += gap() {
				time.Sleep(time.Until(start.Add(at)))
				for range max(s.Burst, 1) {
					i := calls
					calls++
					wg.Go(func() {
						if err := s.Call(i); err != nil {
							log.Fatal(err)
						}
					})
				}
			}
		})
	}
	wg.Wait()
}
