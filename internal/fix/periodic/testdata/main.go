package main

import (
	"fmt"
	"log"
	"log/slog"
	"os"
	"sync/atomic"
	"time"
)

var count atomic.Int64

func copied() { fmt.Println("copied", count.Load()) }

func saved(n int64) { fmt.Println("saved", n) }

func watch(done, out chan int, batch []int) {
	tick := time.NewTicker(time.Second)
	for {
		select {
		case <-done:
			return
		case <-tick.C:
			log.Printf("%d rows marked", count.Load())
			copied()
			saved(count.Load())
			fmt.Println("batch", batch)
		case <-time.Tick(time.Minute):
			out <- 1
			fmt.Println("sent", count.Load())
		}
	}
}

func main() {
	done := make(chan int)
	go watch(done, done, nil)
	go func() {
		for range time.Tick(time.Second) {
			slog.Info("progress", "done", count.Load())
		}
	}()
	go func() {
		for {
			time.Sleep(time.Second)
			fmt.Fprintf(os.Stderr, "\r%3d%% done", count.Load())
		}
	}()
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(time.Second):
				fmt.Println("still working")
			}
		}
	}()
	last := time.Now()
	for i := range 100 {
		saved(int64(i))
		if time.Since(last) > time.Second {
			last = time.Now()
			fmt.Printf("at item %d\n", i)
		}
		select {
		case <-done:
		case <-time.After(time.Second):
			fmt.Println("gave up on", i)
		}
	}
	for step := 0; step < 3; {
		time.Sleep(time.Second)
		step++
		fmt.Println("step", step)
	}
	copied()
}
