// Receiptverify checks signed receipts in batches.
package main

import (
	"crypto/ed25519"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type Receipt struct{ Body, Sig []byte }

func batches[T any](in <-chan T, size int, maxWait time.Duration) <-chan []T {
	out := make(chan []T, 4)
	go func() {
		defer close(out)
		timer := time.NewTimer(maxWait)
		defer timer.Stop()
		var buf []T
		flush := func() {
			if len(buf) > 0 {
				out <- buf
				buf = nil
			}
			timer.Reset(maxWait)
		}
		for {
			select {
			case v, ok := <-in:
				if !ok {
					flush()
					return
				}
				if buf = append(buf, v); len(buf) == size {
					flush()
				}
			case <-timer.C:
				flush()
			}
		}
	}()
	return out
}

func main() {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := key.Public().(ed25519.PublicKey)
	receipts := make(chan Receipt, 256)
	go func() {
		defer close(receipts)
		for i := range 28_000 {
			body := fmt.Appendf(nil, "order %d paid", i)
			receipts <- Receipt{body, ed25519.Sign(key, body)}
		}
	}()

	work := batches(receipts, 64, 200*time.Millisecond)
	var valid atomic.Int64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for batch := range work {
				for _, r := range batch {
					if ed25519.Verify(public, r.Body, r.Sig) {
						valid.Add(1)
					}
				}
			}
		})
	}
	wg.Wait()
	fmt.Println("valid:", valid.Load())
}
