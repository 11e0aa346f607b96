// Webhookfanout delivers an event to every subscriber.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/panjf2000/ants/v2"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type dispatcher struct {
	pool      *ants.Pool
	client    *http.Client
	delivered atomic.Int64
}

func newDispatcher() (*dispatcher, error) {
	size := 2 * runtime.NumCPU()
	if *fixed {
		size = 256
	}
	pool, err := ants.NewPool(size)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	return &dispatcher{pool: pool, client: &http.Client{Transport: transport}}, nil
}

func (d *dispatcher) deliver(url, body string) {
	resp, err := d.client.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		log.Print(err)
		return
	}
	defer resp.Body.Close()
	io.Copy(io.Discard, resp.Body)
	d.delivered.Add(1)
}

// publish returns once every subscriber has answered.
func (d *dispatcher) publish(subscribers []string, body string) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, url := range subscribers {
		wg.Add(1)
		err := d.pool.Submit(func() {
			defer wg.Done()
			d.deliver(url, body)
		})
		if err != nil {
			wg.Done()
			return err
		}
	}
	return nil
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(30 * time.Millisecond)
		w.WriteHeader(http.StatusAccepted)
	}))
	defer srv.Close()
	var subscribers []string
	for i := range 56 {
		subscribers = append(subscribers, fmt.Sprintf("%s/hook/%d", srv.URL, i))
	}
	d, err := newDispatcher()
	if err != nil {
		log.Fatal(err)
	}
	defer d.pool.Release()
	for _, state := range []string{"created", "paid", "packed", "shipped"} {
		if err := d.publish(subscribers, fmt.Sprintf(`{"order":%q}`, state)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("delivered", d.delivered.Load())
}
