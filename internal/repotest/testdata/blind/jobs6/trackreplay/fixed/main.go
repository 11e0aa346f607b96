// Trackreplay pushes recorded media tracks through a forwarding buffer.
package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

type packet struct {
	payload []byte
	marker  bool // last packet of a frame
}

type buffer struct {
	mu     sync.Mutex
	ready  *sync.Cond
	queue  []packet
	closed bool
}

func (b *buffer) write(p packet) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = append(b.queue, p)
	b.ready.Signal()
}

func (b *buffer) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.ready.Broadcast()
}

func (b *buffer) read() (packet, bool) {
	for {
		b.mu.Lock()
		if len(b.queue) > 0 {
			p := b.queue[0]
			b.queue = b.queue[1:]
			b.mu.Unlock()
			return p, true
		}
		closed := b.closed
		if !closed {
			b.ready.Wait()
		}
		b.mu.Unlock()
		if closed {
			return packet{}, false
		}
	}
}

func publish(b *buffer, track int, acks <-chan struct{}) {
	defer b.close()
	for frame := range 140 {
		time.Sleep(time.Millisecond) // read from the recording
		for i := range 6 {
			b.write(packet{bytes.Repeat([]byte{byte(track + frame + i)}, 1200), i == 5})
		}
		<-acks
	}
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
			log.Printf("%d frames forwarded", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var frames atomic.Int64
	go reportProgress(ctx, &frames)
	var sum atomic.Uint32
	var wg sync.WaitGroup
	for track := range 3 {
		b, acks := &buffer{}, make(chan struct{}, 1)
		b.ready = sync.NewCond(&b.mu)
		wg.Go(func() { publish(b, track, acks) })
		wg.Go(func() {
			for {
				p, ok := b.read()
				if !ok {
					return
				}
				sum.Add(crc32.ChecksumIEEE(p.payload))
				if p.marker {
					frames.Add(1)
					acks <- struct{}{}
				}
			}
		})
	}
	wg.Wait()
	fmt.Println("frames", frames.Load(), "checksum", sum.Load())
}
