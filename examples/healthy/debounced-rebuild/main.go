// Command debounced-rebuild rebuilds a site once its files have stopped
// changing, and then tells the open browser tabs to reload.
//
// It looks like deadlock: for long spells every goroutine is blocked on a
// channel or a WaitGroup, and none is asleep or reading. But a pending
// time.AfterFunc always wakes them. There is nothing to repair.
package main

import (
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"
)

const tabs, quietPeriod = 4, 600 * time.Millisecond

type build struct {
	done   chan struct{}
	digest uint32
}

// schedule delays the build so that an editor can finish saving.
func schedule(changed []string) *build {
	b := &build{done: make(chan struct{})}
	time.AfterFunc(quietPeriod, func() {
		defer close(b.done)
		for _, name := range changed {
			b.digest = crc32.Update(b.digest, crc32.IEEETable, []byte(name))
		}
	})
	return b
}

func main() {
	start := time.Now()
	edits := [][]string{{"index.md", "style.css"}, {"about.md"}}
	var checksum atomic.Uint32
	for _, changed := range edits {
		b := schedule(changed)
		var reloads sync.WaitGroup
		for range tabs {
			reloads.Go(func() {
				<-b.done
				checksum.Add(b.digest)
			})
		}
		reloads.Wait()
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum.Load(), time.Since(start).Milliseconds())
}
