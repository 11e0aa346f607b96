// Command broadcast-to-all publishes snapshots to subscribers, each of which seals its own copy.
//
// It looks like thundering-herd: one Broadcast wakes dozens of goroutines. But
// every one of them has work to do.
package main

import (
	"crypto/hmac"
	"crypto/sha512"
	"fmt"
	"runtime"
	"sync"
	"time"
)

const subscribersPerProc, snapshots, snapshotSize = 24, 60, 256 << 10

type feed struct {
	published *sync.Cond
	version   int
	snapshot  []byte
	sealing   sync.WaitGroup
}

func (f *feed) await(version int) {
	f.published.L.Lock()
	defer f.published.L.Unlock()
	for f.version < version {
		f.published.Wait()
	}
}

func (f *feed) subscribe(key string) {
	for version := 1; version <= snapshots; version++ {
		f.await(version)
		hmac.New(sha512.New, []byte(key)).Write(f.snapshot)
		f.sealing.Done()
	}
}

func (f *feed) publish(subscribers int) {
	f.sealing.Add(subscribers)
	f.published.L.Lock()
	f.version++
	f.published.L.Unlock()
	f.published.Broadcast()
	f.sealing.Wait()
}

func main() {
	f := &feed{published: sync.NewCond(new(sync.Mutex)), snapshot: make([]byte, snapshotSize)}
	subscribers := subscribersPerProc * runtime.GOMAXPROCS(0)
	for i := range subscribers {
		go f.subscribe(fmt.Sprint("key ", i))
	}

	start := time.Now()
	for range snapshots {
		f.publish(subscribers)
	}
	fmt.Printf("wall=%dms\n", time.Since(start).Milliseconds())
}
