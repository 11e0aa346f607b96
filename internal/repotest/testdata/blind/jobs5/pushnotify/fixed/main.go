// Pushnotify sends a campaign to every registered device.
package main

import (
	"fmt"
	"hash/crc32"
	"log"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/panjf2000/ants/v2"
)

type settings struct {
	senders int
	expiry  time.Duration
	topic   string
}

type Option func(*settings)

func WithTopic(t string) Option         { return func(s *settings) { s.topic = t } }
func WithExpiry(d time.Duration) Option { return func(s *settings) { s.expiry = d } }

type Notifier struct {
	settings
	tasks    *ants.Pool
	pending  sync.WaitGroup
	receipts atomic.Uint64
}

func NewNotifier(opts ...Option) (*Notifier, error) {
	s := settings{
		senders: 48,
		expiry:  time.Second,
		topic:   "general",
	}
	for _, opt := range opts {
		opt(&s)
	}
	p, err := ants.NewPool(s.senders, ants.WithExpiryDuration(s.expiry))
	if err != nil {
		return nil, err
	}
	return &Notifier{settings: s, tasks: p}, nil
}

func (n *Notifier) Notify(device string) error {
	n.pending.Add(1)
	err := n.tasks.Submit(func() {
		defer n.pending.Done()
		n.receipts.Add(deliver(n.topic, device))
	})
	if err != nil {
		n.pending.Done()
	}
	return err
}

func (n *Notifier) Close() uint64 {
	n.pending.Wait()
	n.tasks.Release()
	return n.receipts.Load()
}

// deliver stands in for the push gateway.
func deliver(topic, device string) uint64 {
	id := crc32.ChecksumIEEE([]byte(topic + device))
	time.Sleep(time.Duration(5+id%7) * time.Millisecond)
	return uint64(id)
}

func main() {
	n, err := NewNotifier(WithTopic("winter-sale"), WithExpiry(5*time.Second))
	if err != nil {
		log.Fatal(err)
	}
	for i := range 700 {
		if err := n.Notify("device-" + strconv.Itoa(i)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("receipts:", n.Close())
}
