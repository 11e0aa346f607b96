// rackpower asks each node's management controller for its power state.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

// Runner runs submitted jobs, Fanout at a time.
type Runner struct {
	Fanout int
	jobs   []func()
}

func (r *Runner) Submit(job func()) { r.jobs = append(r.jobs, job) }

func (r *Runner) Run() {
	var wg sync.WaitGroup
	if *fixed {
		slots := make(chan struct{}, r.Fanout)
		for _, job := range r.jobs {
			slots <- struct{}{}
			wg.Go(func() { job(); <-slots })
		}
		wg.Wait()
		return
	}
	for group := range slices.Chunk(r.jobs, r.Fanout) {
		for _, job := range group {
			wg.Go(job)
		}
		wg.Wait()
	}
}

// controllers is an in-process stand-in for the remote controllers, on 127.0.0.1.
func controllers() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /node/{id}/power", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		delay := time.Duration(6+id%5) * time.Millisecond
		if id%9 == 4 {
			delay = 110 * time.Millisecond
		}
		time.Sleep(delay)
		io.WriteString(w, []string{"on", "on", "off"}[id%3])
	})
	return httptest.NewServer(mux)
}

func powerState(c *http.Client, base string, node int) string {
	resp, err := c.Get(fmt.Sprintf("%s/node/%d/power", base, node))
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	b, _ := io.ReadAll(resp.Body)
	return string(b)
}

func main() {
	flag.Parse()
	srv := controllers()
	defer srv.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

	states := make([]string, 128)
	r := &Runner{Fanout: 8}
	for node := range states {
		r.Submit(func() { states[node] = powerState(client, srv.URL, node) })
	}
	start := time.Now()
	r.Run()
	on := 0
	for _, s := range states {
		if s == "on" {
			on++
		}
	}
	fmt.Printf("nodes=%d on=%d elapsed=%v\n", len(states), on, time.Since(start).Round(time.Millisecond))
}
