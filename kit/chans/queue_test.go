package chans_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/schedscope/schedscope/kit/chans"
)

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("error = %v, want %v", got, want)
	}
}

func fill(t *testing.T, q *chans.Queue[int], items ...int) {
	t.Helper()
	for _, item := range items {
		wantError(t, q.Send(t.Context(), item), nil)
	}
}

func wantBatch(t *testing.T, q *chans.Queue[int], room int, want ...int) {
	t.Helper()
	batch := make([]int, room)
	n, err := q.Receive(t.Context(), batch)
	if err != nil || !slices.Equal(batch[:n], want) {
		t.Errorf("received %v, %v; want %v", batch[:n], err, want)
	}
}

func TestQueueKeepsOrderAroundTheRing(t *testing.T) {
	q := chans.NewQueue[int](4)
	fill(t, q, 1, 2, 3)
	wantBatch(t, q, 2, 1, 2)
	fill(t, q, 4, 5, 6)
	wantBatch(t, q, 9, 3, 4, 5, 6)
}

func TestLoneItemIsDeliveredAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := chans.NewQueue[int](256)
		start := time.Now()
		time.AfterFunc(time.Second, func() { fill(t, q, 7) })
		wantBatch(t, q, 256, 7)
		if took := time.Since(start); took != time.Second {
			t.Errorf("took %v", took)
		}
	})
}

func TestQueueIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := chans.NewQueue[int](2)
		fill(t, q, 1, 2)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, q.Send(ctx, 3), context.DeadlineExceeded)
		wantBatch(t, q, 9, 1, 2)
	})
}

func TestCloseWakesEveryoneAndKeepsItems(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		full, empty := chans.NewQueue[int](1), chans.NewQueue[int](1)
		fill(t, full, 1)
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { wantError(t, full.Send(t.Context(), 2), chans.ErrClosed) })
			wg.Go(func() {
				_, err := empty.Receive(t.Context(), make([]int, 1))
				wantError(t, err, chans.ErrClosed)
			})
		}
		synctest.Wait()
		full.Close()
		empty.Close()
		empty.Close()
		wg.Wait()
		wantBatch(t, full, 9, 1)
	})
}

func TestEndedContext(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	q := chans.NewQueue[int](8)
	wantError(t, q.Send(ended, 1), context.Canceled)
	fill(t, q, 1)
	_, err := q.Receive(ended, make([]int, 1))
	wantError(t, err, context.Canceled)

	// The queue is neither empty nor full, and the sender must still find out.
	for sent := 0; q.Send(ended, 1) == nil; sent++ {
		if sent == 8 {
			t.Fatal("the sender never noticed")
		}
		wantBatch(t, q, 1, 1)
	}
}

func TestQueueLetsGoOfReceivedItems(t *testing.T) {
	q := chans.NewQueue[*[64]byte](2)
	item := new([64]byte)
	held := weak.Make(item)
	wantError(t, q.Send(t.Context(), item), nil)
	_, err := q.Receive(t.Context(), make([]*[64]byte, 1))
	wantError(t, err, nil)
	runtime.GC()
	if held.Value() != nil {
		t.Error("the queue still holds the item")
	}
	runtime.KeepAlive(q)
}

func TestQueueMisuse(t *testing.T) {
	for name, misuse := range map[string]func(){
		"no capacity": func() { chans.NewQueue[int](0) },
		"empty batch": func() { _, _ = chans.NewQueue[int](1).Receive(t.Context(), nil) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			misuse()
		})
	}
}

// impatiently calls f after a random pause, sometimes with a deadline. Times
// are coarse, so that wake-ups and cancellations often coincide.
func impatiently(ctx context.Context, rng *rand.Rand, f func(context.Context) error) error {
	time.Sleep(time.Duration(rng.IntN(3)))
	if rng.IntN(2) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(rng.IntN(3)))
		defer cancel()
	}
	return f(ctx)
}

// A lost wake-up shows as a deadlock, since the queue is closed only after every
// item that it accepted has arrived.
func TestQueueRandomSchedules(t *testing.T) {
	const perSender = 40
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			q := chans.NewQueue[int](1 + rng.IntN(6))
			sent, received := make([][]int, 1+rng.IntN(4)), make([][]int, 1+rng.IntN(4))
			var senders, receivers sync.WaitGroup
			arrived := make(chan struct{}, len(sent)*perSender)
			for s := range sent {
				rng := rand.New(rand.NewPCG(seed, rng.Uint64()))
				senders.Go(func() {
					for item := s * perSender; item < (s+1)*perSender; item++ {
						if impatiently(t.Context(), rng, func(ctx context.Context) error { return q.Send(ctx, item) }) == nil {
							sent[s] = append(sent[s], item)
						}
					}
				})
			}
			for r := range received {
				rng := rand.New(rand.NewPCG(seed, rng.Uint64()))
				receive := func(ctx context.Context) error {
					batch := make([]int, 1+rng.IntN(8))
					n, err := q.Receive(ctx, batch)
					received[r] = append(received[r], batch[:n]...)
					for range n {
						arrived <- struct{}{}
					}
					return err
				}
				receivers.Go(func() {
					for err := error(nil); !errors.Is(err, chans.ErrClosed); {
						err = impatiently(t.Context(), rng, receive)
					}
				})
			}
			senders.Wait()
			want := slices.Concat(sent...)
			for range want {
				<-arrived
			}
			q.Close()
			receivers.Wait()

			if got := slices.Sorted(slices.Values(slices.Concat(received...))); !slices.Equal(got, want) {
				t.Errorf("seed %d: received %v, sent %v", seed, got, want)
			}
			for _, items := range received {
				slices.SortStableFunc(items, func(a, b int) int { return a/perSender - b/perSender })
				if !slices.IsSorted(items) {
					t.Errorf("seed %d: a sender's items are out of order: %v", seed, items)
				}
			}
		})
	}
}
