// Command pool-limit delivers webhooks to a receiver that takes 10 ms to answer each.
//
// Fault: 24 senders share a Transport that allows 3 connections to a host. They
// queue for a connection while the cores idle, and the receiver could take more.
//
// Repair (-fixed): allow a connection for each sender.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const senders, hooksPerSender = 24, 14

// receive stands in for another service.
func receive(w http.ResponseWriter, r *http.Request) {
	time.Sleep(10 * time.Millisecond)
	_, _ = io.Copy(w, r.Body) // the sender sees a failure
}

func deliver(client *http.Client, url string, hook int) (acknowledged int64) {
	response, err := client.Post(url, "text/plain", strings.NewReader(strconv.Itoa(hook)))
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	acknowledged, err = io.Copy(io.Discard, response.Body)
	if err != nil {
		log.Fatal(err)
	}
	return acknowledged
}

func main() {
	fixed := flag.Bool("fixed", false, "allow a connection for each sender")
	flag.Parse()

	receiver := httptest.NewServer(http.HandlerFunc(receive))
	defer receiver.Close()

	connections := 3
	if *fixed {
		connections = senders
	}
	transport := &http.Transport{MaxConnsPerHost: connections, MaxIdleConnsPerHost: connections}
	client := &http.Client{Transport: transport}

	start := time.Now()
	var checksum atomic.Int64
	var wg sync.WaitGroup
	for sender := range senders {
		wg.Go(func() {
			for hook := range hooksPerSender {
				checksum.Add(deliver(client, receiver.URL, sender*hooksPerSender+hook))
			}
		})
	}
	wg.Wait()
	fmt.Printf("checksum=%x wall=%dms\n", checksum.Load(), time.Since(start).Milliseconds())
}
