// Quorumledger acknowledges each entry once the replicas have applied it.
package main

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type watermark struct {
	mu    sync.Mutex
	at    int
	conds []*sync.Cond
}

func newWatermark(writers int) *watermark {
	w := &watermark{}
	lanes := 1
	if *fixed {
		lanes = writers
	}
	for range lanes {
		w.conds = append(w.conds, sync.NewCond(&w.mu))
	}
	return w
}

func (w *watermark) reach(index int) {
	w.mu.Lock()
	for w.at < index {
		w.conds[index%len(w.conds)].Wait()
	}
	w.mu.Unlock()
}

func (w *watermark) advance() {
	w.mu.Lock()
	w.at++
	w.conds[w.at%len(w.conds)].Broadcast()
	w.mu.Unlock()
}

// replicate sleeps in place of an acknowledgement from remote replicas.
func replicate() {
	time.Sleep(time.Millisecond)
}

func main() {
	flag.Parse()
	const writers, entries = 2500, 1000
	w := newWatermark(writers)
	var acked atomic.Int64
	for id := 1; id <= writers; id++ {
		go func() {
			for index := id; ; index += writers {
				w.reach(index)
				acked.Add(1)
			}
		}()
	}
	for range entries {
		replicate()
		w.advance()
	}
	fmt.Printf("applied=%d acked=%d\n", entries, acked.Load())
}
