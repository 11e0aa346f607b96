// Package load keeps a library busy for a fixed time, and prints what it got done.
package load

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Result is the one line of JSON that a driver prints.
type Result struct {
	Ops     int64   `json:"ops"`
	Seconds float64 `json:"seconds"`
	// Goroutines is how many were alive when the load ended.
	Goroutines int `json:"goroutines"`
}

// Run has each worker call op over and over, with its own number and the count of its calls so far.
// An error ends the program.
func Run(workers int, op func(worker, call int) error) {
	duration := flag.Duration("for", 2*time.Second, "how long the load lasts")
	profiles := flag.String("profiles", "", "write Go's own profiles and a trace to this `directory`")
	flag.Parse()
	if *profiles != "" {
		defer record(*profiles)()
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), *duration)
	defer cancel()

	var ops atomic.Int64
	var wg sync.WaitGroup
	for worker := range workers {
		wg.Go(func() {
			call := 0
			for ; ctx.Err() == nil; call++ {
				Must(op(worker, call))
			}
			ops.Add(int64(call))
		})
	}
	wg.Wait()

	result := Result{Ops: ops.Load(), Seconds: time.Since(start).Seconds(), Goroutines: runtime.NumGoroutine()}
	Must(json.NewEncoder(os.Stdout).Encode(result))
}

// Must ends the program if err is not nil.
func Must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
