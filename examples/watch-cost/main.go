// Command watch-cost runs an HTTP server and its callers, or nothing at all,
// with or without kit/watch. It is what schedscope compare measures the watcher's cost on.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schedscope/schedscope/kit/watch"
)

const callers = 32

func main() {
	watched := flag.Bool("watch", false, "run the watcher")
	dir := flag.String("record", "", "run the watcher and the flight recorder, with snapshots in this `directory`")
	idle := flag.Bool("idle", false, "serve nothing")
	length := flag.Duration("for", time.Second, "how long to run")
	flag.Parse()

	if *watched || *dir != "" {
		w, err := watch.Start(watch.Config{Evidence: watch.Evidence{Dir: *dir}})
		if err != nil {
			log.Fatal(err)
		}
		defer w.Stop()
	}
	if *idle {
		time.Sleep(*length)
		return
	}
	fmt.Printf("rate=%.0f\n", requestsASecond(*length))
}

func serve(w http.ResponseWriter, r *http.Request) {
	var page [4096]byte
	copy(page[:], r.URL.Path)
	_ = json.NewEncoder(w).Encode(map[string]string{"etag": fmt.Sprintf("%x", sha256.Sum256(page[:]))})
}

func requestsASecond(length time.Duration) float64 {
	server := httptest.NewUnstartedServer(http.HandlerFunc(serve))
	// As in production. Without a timeout, the watcher's ticker would be the process's only timer.
	server.Config.ReadTimeout = time.Minute
	server.Start()
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	var answered atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for range callers {
		wg.Go(func() {
			for time.Since(start) < length {
				response, err := client.Get(server.URL)
				if err == nil {
					_, err = io.Copy(io.Discard, response.Body)
					err = errors.Join(err, response.Body.Close())
				}
				if err != nil {
					log.Fatal(err)
				}
				answered.Add(1)
			}
		})
	}
	wg.Wait()
	return float64(answered.Load()) / time.Since(start).Seconds()
}
