// chatoutbox seals the messages of a busy conversation.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"sync"
	"syscall"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

// outbox holds messages until a courier takes them.
type outbox struct {
	mu      sync.Mutex
	changed *sync.Cond
	queue   []int
	closed  bool
}

func (o *outbox) post(msg int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, msg)
	if *fixed {
		o.changed.Signal()
		return
	}
	o.changed.Broadcast()
}

func (o *outbox) take() (int, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) == 0 {
		if o.closed {
			return 0, false
		}
		o.changed.Wait()
	}
	msg := o.queue[0]
	o.queue = o.queue[1:]
	return msg, true
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.changed.Broadcast()
}

func cpuTime() time.Duration {
	var ru syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &ru)
	return time.Duration(ru.Utime.Nano() + ru.Stime.Nano())
}

func main() {
	flag.Parse()
	box := &outbox{}
	box.changed = sync.NewCond(&box.mu)

	const couriers, messages = 1500, 700
	sealed := make([][32]byte, messages)
	var wg sync.WaitGroup
	for range couriers {
		wg.Go(func() {
			for {
				msg, ok := box.take()
				if !ok {
					return
				}
				sealed[msg] = sha256.Sum256(fmt.Appendf(nil, "conversation 7 message %d", msg))
			}
		})
	}

	// Members type at a steady rate.
	tick := time.NewTicker(2 * time.Millisecond)
	defer tick.Stop()
	for msg := range messages {
		<-tick.C
		box.post(msg)
	}
	box.close()
	wg.Wait()
	fmt.Printf("sealed=%d last=%x cpu=%v\n", messages, sealed[messages-1][:4], cpuTime().Round(time.Millisecond))
}
