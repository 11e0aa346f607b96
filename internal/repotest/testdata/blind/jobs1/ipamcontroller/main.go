// ipamcontroller hands out pod addresses until it is told to stop.
package main

import (
	"context"
	"crypto/ed25519"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"syscall"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type manager struct {
	next   netip.Addr
	leases map[string]netip.Addr
}

func (m *manager) Start(ctx context.Context, pods <-chan string) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case pod := <-pods:
			m.next = m.next.Next()
			m.leases[pod] = m.next
		}
	}
}

func podEvents(ctx context.Context) <-chan string {
	ch := make(chan string, 16)
	go func() {
		t := time.NewTicker(20 * time.Millisecond)
		defer t.Stop()
		for n := 0; ; n++ {
			select {
			case <-ctx.Done():
				return
			case <-t.C:
				ch <- fmt.Sprint("web-", n)
			}
		}
	}()
	return ch
}

func prepareWebhook() error {
	_, _, err := ed25519.GenerateKey(nil)
	return err
}

func supervise(setup, running <-chan error) error {
	for {
		select {
		case err := <-setup:
			if err != nil {
				return fmt.Errorf("setup: %w", err)
			}
			if *fixed {
				setup = nil
			}
		case err := <-running:
			return err
		}
	}
}

func main() {
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 1400*time.Millisecond)
	defer cancel()
	m := &manager{next: netip.MustParseAddr("192.0.2.0"), leases: map[string]netip.Addr{}}

	setup, running := make(chan error, 1), make(chan error, 1)
	go func() {
		defer close(setup)
		setup <- prepareWebhook()
	}()
	go func() { running <- m.Start(ctx, podEvents(ctx)) }()
	if err := supervise(setup, running); err != nil {
		log.Fatal(err)
	}

	var ru syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &ru)
	fmt.Printf("leases=%d cpu=%v\n", len(m.leases), time.Duration(ru.Utime.Nano()+ru.Stime.Nano()).Round(time.Millisecond))
}
