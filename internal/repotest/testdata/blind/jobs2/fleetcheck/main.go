// Fleetcheck asks the node gateway for the status of every host in a fleet.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type status struct {
	Host   int    `json:"host"`
	Kernel string `json:"kernel"`
}

type survey struct {
	gateway  string
	client   *http.Client
	parallel int
	results  []status
}

func (s *survey) probe(host int) {
	resp, err := s.client.Get(s.gateway + "/status?host=" + strconv.Itoa(host))
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(&s.results[host]); err != nil {
		log.Fatal(err)
	}
}

func (s *survey) run(hosts []int) {
	for group := range slices.Chunk(hosts, s.parallel) {
		var wg sync.WaitGroup
		for _, h := range group {
			wg.Go(func() { s.probe(h) })
		}
		wg.Wait()
	}
}

func (s *survey) runV2(hosts []int) {
	todo := make(chan int, len(hosts))
	for _, h := range hosts {
		todo <- h
	}
	close(todo)
	var wg sync.WaitGroup
	for range s.parallel {
		wg.Go(func() {
			for h := range todo {
				s.probe(h)
			}
		})
	}
	wg.Wait()
}

// gateway is a stand-in for the remote gateway, in this process on 127.0.0.1.
func gateway(w http.ResponseWriter, r *http.Request) {
	host, _ := strconv.Atoi(r.URL.Query().Get("host"))
	rtt := time.Duration(4+host%5) * time.Millisecond
	if host%13 == 6 {
		rtt += 85 * time.Millisecond
	}
	time.Sleep(rtt)
	json.NewEncoder(w).Encode(status{Host: host, Kernel: "6." + strconv.Itoa(host%4)})
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(http.HandlerFunc(gateway))
	defer srv.Close()
	hosts := make([]int, 216)
	for i := range hosts {
		hosts[i] = i
	}
	s := &survey{
		gateway:  srv.URL,
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 12}},
		parallel: 12,
		results:  make([]status, len(hosts)),
	}
	start := time.Now()
	if *fixed {
		s.runV2(hosts)
	} else {
		s.run(hosts)
	}
	outdated := 0
	for _, st := range s.results {
		if st.Kernel == "6.0" {
			outdated++
		}
	}
	fmt.Printf("hosts=%d outdated=%d elapsed=%v\n", len(hosts), outdated, time.Since(start))
}
