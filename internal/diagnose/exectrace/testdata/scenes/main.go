// Command scenes writes the traces that the tests read. In their directory:
//
//	go run -trimpath ./scenes brief > brief.trace
//	go run -trimpath ./scenes long > long.trace
//	GOTOOLCHAIN=go1.21.13 go run -trimpath ./scenes/main.go brief > go1.21.trace
package main

import (
	"os"
	"runtime"
	"runtime/trace"
	"sync"
	"time"
)

func relay(items int) {
	ball, done := make(chan int), make(chan bool)
	go func() {
		for range ball {
		}
		close(done)
	}()
	for i := 0; i < items; i++ {
		ball <- i
	}
	close(ball)
	<-done
}

func contend(goroutines int, hold time.Duration) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	mu.Lock()
	for i := 0; i < goroutines; i++ {
		wg.Add(1)
		go func() {
			defer wg.Done()
			mu.Lock()
			defer mu.Unlock()
		}()
	}
	time.Sleep(hold)
	mu.Unlock()
	wg.Wait()
}

func leak() {
	go func() { make(chan int) <- 1 }()
}

func older(wake chan bool) { <-wake }

var garbage []byte

func main() {
	runtime.GOMAXPROCS(2)
	wake := make(chan bool)
	go older(wake)
	time.Sleep(time.Millisecond)
	if err := trace.Start(os.Stdout); err != nil {
		panic(err)
	}
	defer trace.Stop()

	rounds, hold := 1, 10*time.Millisecond
	if os.Args[1] == "long" {
		rounds, hold = 10, 430*time.Millisecond
	}
	for i := 0; i < rounds; i++ {
		relay(100)
		leak()
		contend(4, hold)
	}
	close(wake)
	garbage = make([]byte, 1<<20)
	runtime.GC()
}
