// Orderworker takes jobs from a socket, one a line, and publishes the results.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"net"
	"net/http"
	"runtime/trace"
	"strings"
	"sync"
	"time"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

const (
	workers      = 32
	batchSize    = 4
	batchTimeout = 50 * time.Millisecond
)

type message struct {
	body string
	done chan error
}

type producer struct {
	client  *http.Client
	broker  string
	pending chan message
}

// publish returns once the broker has accepted body.
func (p *producer) publish(body string) error {
	m := message{body: body, done: make(chan error, 1)}
	p.pending <- m
	return <-m.done
}

func (p *producer) collect(first message) []message {
	batch := []message{first}
	timer := time.NewTimer(batchTimeout)
	defer timer.Stop()
	for len(batch) < batchSize {
		if *fixed && len(p.pending) == 0 {
			break
		}
		select {
		case m := <-p.pending:
			batch = append(batch, m)
		case <-timer.C:
			return batch
		}
	}
	return batch
}

func (p *producer) run() {
	for first := range p.pending {
		batch := p.collect(first)
		var body strings.Builder
		for _, m := range batch {
			fmt.Fprintln(&body, m.body)
		}
		resp, err := p.client.Post(p.broker+"/topics/billing", "text/plain", strings.NewReader(body.String()))
		if err == nil {
			err = resp.Body.Close()
		}
		for _, m := range batch {
			m.done <- err
		}
	}
}

type worker struct {
	out       *producer
	checksums sync.Map
	rec       load.Recorder
}

func (w *worker) handle(kind, order string) error {
	_, task := trace.NewTask(context.Background(), kind)
	defer task.End()
	defer w.rec.Observe(kind, time.Now())
	switch kind {
	case "invoice":
		return w.out.publish("invoiced " + order)
	case "reindex":
		w.checksums.Store(order, crc32.ChecksumIEEE([]byte(order)))
		return nil
	}
	return fmt.Errorf("unknown job %q", kind)
}

// serve works through the jobs of one connection until it closes.
func (w *worker) serve(conn net.Conn) {
	defer conn.Close()
	jobs := make(chan string, 256)
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for job := range jobs {
				kind, order, _ := strings.Cut(job, " ")
				if err := w.handle(kind, order); err != nil {
					log.Print(err)
				}
			}
		})
	}
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		jobs <- lines.Text()
	}
	close(jobs)
	wg.Wait()
}

func main() {
	flag.Parse()
	w := &worker{out: &producer{client: load.NewClient(), pending: make(chan message, workers)}}
	w.out.broker = load.Backend("POST /topics/{name}", time.Millisecond, "")
	go w.out.run()

	ln := load.Listen()
	feed, err := net.Dial("tcp", ln.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	conn, err := ln.Accept()
	if err != nil {
		log.Fatal(err)
	}
	submit := func(kind string) func(int) error {
		return func(i int) error {
			_, err := fmt.Fprintf(feed, "%s order-%d\n", kind, i)
			return err
		}
	}
	go func() {
		defer feed.Close()
		load.Run(
			load.Stream{Every: 70 * time.Millisecond, Burst: 9, Call: submit("invoice")},
			load.Stream{Every: 90 * time.Millisecond, Burst: 2, Call: submit("invoice")},
			load.Stream{Every: 10 * time.Millisecond, Call: submit("reindex")},
		)
	}()
	w.serve(conn)
	w.rec.Print()
}
