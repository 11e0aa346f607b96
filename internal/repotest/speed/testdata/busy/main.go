// Command busy writes a dense trace, with CPU samples: busy FILE MEGABYTES PARKED-GOROUTINES.
package main

import (
	"errors"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"sync"
	"time"
)

// pipeline starts a goroutine for each item of an unbuffered channel, and those contend for a lock.
func pipeline() {
	var mu sync.Mutex
	var wg sync.WaitGroup
	items := make(chan int)
	wg.Go(func() {
		for item := range items {
			wg.Go(func() {
				mu.Lock()
				defer mu.Unlock()
				if item%100 == 0 {
					runtime.Gosched()
				}
			})
		}
	})
	for item := range 10_000 {
		items <- item
	}
	close(items)
	wg.Wait()
}

// trickle makes syscalls, and waits in the poller.
func trickle(from, to *os.File) {
	go io.Copy(io.Discard, from)
	for range time.Tick(100 * time.Microsecond) {
		to.WriteString("x")
	}
}

func main() {
	file, errFile := os.Create(os.Args[1])
	megabytes, errSize := strconv.ParseInt(os.Args[2], 10, 64)
	parked, errParked := strconv.Atoi(os.Args[3])
	from, to, errPipe := os.Pipe()
	if err := errors.Join(errFile, errSize, errParked, errPipe, pprof.StartCPUProfile(io.Discard), trace.Start(file)); err != nil {
		log.Fatal(err)
	}
	never := make(chan bool)
	for range parked {
		go func() { <-never }()
	}
	go trickle(from, to)
	for info, err := file.Stat(); err == nil && info.Size() < megabytes*1e6; info, err = file.Stat() {
		pipeline()
	}
	trace.Stop()
	if err := file.Close(); err != nil {
		log.Fatal(err)
	}
}
