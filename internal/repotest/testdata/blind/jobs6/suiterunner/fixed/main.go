// Suiterunner spreads a test suite over several remote executors.
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

const executors = 6

type test struct {
	name string
	cost time.Duration
}

type outcome struct {
	name   string
	passed bool
}

func discover() []test {
	var tests []test
	for _, pkg := range []string{"api", "auth", "cache", "config", "integration", "store"} {
		for i := range 30 {
			cost := time.Duration(2+i%4) * time.Millisecond
			if pkg == "integration" {
				cost *= 14
			}
			tests = append(tests, test{fmt.Sprintf("%s/Test%02d", pkg, i), cost})
		}
	}
	return tests
}

// execute runs one test on an executor and waits for its verdict.
func execute(t test) outcome {
	time.Sleep(t.cost)
	return outcome{t.name, crc32.ChecksumIEEE([]byte(t.name))%17 != 0}
}

func split(tests []test, n int) [][]test {
	shares := make([][]test, n)
	for i, t := range tests {
		shares[i%n] = append(shares[i%n], t)
	}
	return shares
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d tests finished", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var finished atomic.Int64
	go reportProgress(ctx, &finished)
	outcomes := make(chan outcome, 16)
	var wg sync.WaitGroup
	for _, share := range split(discover(), executors) {
		wg.Go(func() {
			for _, t := range share {
				if ctx.Err() != nil {
					return
				}
				outcomes <- execute(t)
			}
		})
	}
	go func() {
		wg.Wait()
		close(outcomes)
	}()
	failed := 0
	for o := range outcomes {
		finished.Add(1)
		if !o.passed {
			failed++
		}
	}
	fmt.Println("tests", finished.Load(), "failed", failed)
}
