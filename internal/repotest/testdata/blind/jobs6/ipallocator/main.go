// Ipallocator hands out pod addresses once its certificates are ready.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"sync/atomic"
	"time"
)

type manager struct {
	ready  chan struct{}
	leases map[int]string
}

func (m *manager) setup() error {
	time.Sleep(40 * time.Millisecond) // certificate rotation
	close(m.ready)
	return nil
}

func (m *manager) run(ctx context.Context, pods <-chan int, n *atomic.Int64) error {
	<-m.ready
	for pod := range pods {
		if err := ctx.Err(); err != nil {
			return err
		}
		m.leases[pod] = net.IPv4(10, 4, byte(pod/64), byte(pod%64)).String()
		n.Add(1)
	}
	return nil
}

// watchPods delivers pods as the scheduler places them.
func watchPods(out chan<- int) {
	defer close(out)
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for pod := range 130 {
		<-tick.C
		out <- pod
	}
}

func waitForExit(setupErr, runErr <-chan error) error {
	for {
		select {
		case err := <-setupErr:
			if err != nil {
				return fmt.Errorf("setup: %w", err)
			}
		case err := <-runErr:
			return err
		}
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
			log.Printf("%d addresses leased", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	m := &manager{ready: make(chan struct{}), leases: map[int]string{}}
	var leased atomic.Int64
	go reportProgress(ctx, &leased)
	pods := make(chan int, 16)
	go watchPods(pods)
	setupErr, runErr := make(chan error, 1), make(chan error, 1)
	go func() {
		setupErr <- m.setup()
		close(setupErr)
	}()
	go func() { runErr <- m.run(ctx, pods, &leased) }()
	if err := waitForExit(setupErr, runErr); err != nil {
		log.Fatal(err)
	}
	fmt.Println("leases", len(m.leases), "last", m.leases[129])
}
