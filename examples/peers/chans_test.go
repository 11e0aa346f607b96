package peers

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/schedscope/schedscope/kit/chans"
)

const capacity, streamLength = 256, 1 << 18

// produce has senders goroutines send streamLength ones between them, then calls end.
func produce(senders int, send func(n int), end func()) {
	var wg sync.WaitGroup
	for range senders {
		wg.Go(func() { send(streamLength / senders) })
	}
	wg.Wait()
	end()
}

func throughQueue(ctx context.Context, senders int) (sum int) {
	q := chans.NewQueue[int](capacity)
	go produce(senders, func(n int) {
		for range n {
			if q.Send(ctx, 1) != nil {
				return
			}
		}
	}, q.Close)
	batch := make([]int, capacity)
	for {
		n, err := q.Receive(ctx, batch)
		if err != nil {
			return sum
		}
		for _, v := range batch[:n] {
			sum += v
		}
	}
}

func throughChannel(senders int) (sum int) {
	ch := make(chan int, capacity)
	go produce(senders, func(n int) {
		for range n {
			ch <- 1
		}
	}, func() { close(ch) })
	for v := range ch {
		sum += v
	}
	return sum
}

// throughSelect is the channel that can be cancelled, as the queue can.
func throughSelect(ctx context.Context, senders int) (sum int) {
	ch := make(chan int, capacity)
	go produce(senders, func(n int) {
		for range n {
			select {
			case ch <- 1:
			case <-ctx.Done():
				return
			}
		}
	}, func() { close(ch) })
	for v := range ch {
		sum += v
	}
	return sum
}

func BenchmarkQueue(b *testing.B) {
	for _, senders := range []int{1, 4} {
		b.Run(fmt.Sprintf("senders=%d", senders), func(b *testing.B) {
			check := func(sum int) {
				if sum != streamLength {
					b.Fatalf("received %d items of %d", sum, streamLength)
				}
			}
			race(b,
				entrant{"queue", func() { check(throughQueue(b.Context(), senders)) }},
				entrant{"channel", func() { check(throughChannel(senders)) }},
				entrant{"select", func() { check(throughSelect(b.Context(), senders)) }},
			)
		})
	}
}

func BenchmarkTimedReceive(b *testing.B) {
	ctx := b.Context()
	var receiver chans.Receiver[int]
	for _, way := range []struct {
		name    string
		receive func(<-chan int)
	}{
		{"Receiver", func(ch <-chan int) { _, _ = receiver.Receive(ctx, ch, time.Minute) }},
		{"After", func(ch <-chan int) {
			select {
			case <-ch:
			case <-time.After(time.Minute):
			case <-ctx.Done():
			}
		}},
	} {
		b.Run("ready/"+way.name, func(b *testing.B) {
			b.ReportAllocs()
			ch := make(chan int, 1)
			for b.Loop() {
				ch <- 1
				way.receive(ch)
			}
		})
		b.Run("waiting/"+way.name, func(b *testing.B) {
			b.ReportAllocs()
			ch := make(chan int)
			requests := serve(b, func(v int) { ch <- v })
			for b.Loop() {
				requests <- 1
				way.receive(ch)
			}
		})
	}
}

// serve answers requests on another goroutine until the benchmark ends.
func serve[T any](b *testing.B, answer func(T)) chan<- T {
	requests := make(chan T)
	b.Cleanup(func() { close(requests) })
	go func() {
		for request := range requests {
			answer(request)
		}
	}()
	return requests
}

func BenchmarkReply(b *testing.B) {
	b.Run("ReplyPool", func(b *testing.B) {
		b.ReportAllocs()
		var pool chans.ReplyPool[int]
		requests := serve(b, func(r chans.Reply[int]) { r.Send(1) })
		for b.Loop() {
			reply := pool.Get()
			requests <- reply
			if _, err := reply.Wait(b.Context(), time.Minute); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("make", func(b *testing.B) {
		b.ReportAllocs()
		requests := serve(b, func(r chan int) { r <- 1 })
		for b.Loop() {
			reply := make(chan int, 1)
			requests <- reply
			select {
			case <-reply:
			case <-time.After(time.Minute):
				b.Fatal("no reply")
			case <-b.Context().Done():
			}
		}
	})
}

// BenchmarkCases selects over eight channels, of which the first is ready.
func BenchmarkCases(b *testing.B) {
	for _, on := range []int{8, 2} {
		b.Run(fmt.Sprintf("on=%d", on), func(b *testing.B) {
			var ch [8]chan int
			for i := range ch {
				ch[i] = make(chan int, 1)
			}
			for b.Loop() {
				ch[0] <- 1
				select {
				case <-chans.ReceiveIf(on > 0, ch[0]):
				case <-chans.ReceiveIf(on > 1, ch[1]):
				case <-chans.ReceiveIf(on > 2, ch[2]):
				case <-chans.ReceiveIf(on > 3, ch[3]):
				case <-chans.ReceiveIf(on > 4, ch[4]):
				case <-chans.ReceiveIf(on > 5, ch[5]):
				case <-chans.ReceiveIf(on > 6, ch[6]):
				case <-chans.ReceiveIf(on > 7, ch[7]):
				}
			}
		})
	}
}
