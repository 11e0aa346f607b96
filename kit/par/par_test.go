package par_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schedscope/schedscope/kit/par"
)

// In a bubble an item's length is a sleep, and times are exact. A bubble also
// fails its test if a goroutine is left blocked.

func withProcs(t *testing.T, procs int) {
	t.Helper()
	old := runtime.GOMAXPROCS(procs)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func goroutineID() string {
	stack := make([]byte, 64)
	return string(bytes.Fields(stack[:runtime.Stack(stack, false)])[1])
}

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// ways covers each path that a job can take, when GOMAXPROCS is 4.
var ways = []struct {
	name   string
	n      int
	option par.Option
	item   time.Duration
}{
	{"alone", 100, par.Workers(1), time.Microsecond},
	{"inline", 100, par.Option{}, 0},
	{"shared after a sample", 500, par.Option{}, 10 * time.Microsecond},
	{"shared by the timer", 100, par.Option{}, time.Second},
	{"shared at once", 5000, par.Option{}, time.Microsecond},
}

// A schedule is a random job: how long each item sleeps, and how it is run.
func schedule(t *testing.T, rng *rand.Rand) (lengths []time.Duration, option par.Option, workers int) {
	t.Helper()
	workers = 1 + rng.IntN(4)
	withProcs(t, workers)
	if rng.IntN(2) == 0 {
		workers = 1 + rng.IntN(20)
		option = par.Workers(workers)
	}
	lengths = make([]time.Duration, rng.IntN(2<<rng.IntN(12)))
	slowOneIn := 1 << rng.IntN(10)
	for i := range lengths {
		if rng.IntN(slowOneIn) == 0 {
			lengths[i] = time.Duration(rng.Int64N(2 << rng.IntN(24)))
		}
	}
	return lengths, option, workers
}

func TestRandomSchedules(t *testing.T) {
	for seed := range uint64(300) {
		lengths, option, workers := schedule(t, rand.New(rand.NewPCG(seed, 0)))
		synctest.Test(t, func(t *testing.T) {
			calls := make([]int, len(lengths))
			var active atomic.Int64
			par.For(len(lengths), func(i int) {
				if n := active.Add(1); n > int64(workers) {
					t.Errorf("seed %d: %d items at once on %d workers", seed, n, workers)
				}
				time.Sleep(lengths[i])
				calls[i]++
				active.Add(-1)
			}, option)
			if i := slices.IndexFunc(calls, func(n int) bool { return n != 1 }); i >= 0 {
				t.Errorf("seed %d: item %d of %d ran %d times", seed, i, len(calls), calls[i])
			}
		})
	}
}

func TestRandomFailures(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		lengths, option, _ := schedule(t, rng)
		bad, failure := rng.IntN(len(lengths)+1), errors.New("bad item")
		synctest.Test(t, func(t *testing.T) {
			var active atomic.Int64
			err := par.ForContext(t.Context(), len(lengths), func(ctx context.Context, i int) error {
				active.Add(1)
				defer active.Add(-1)
				time.Sleep(lengths[i])
				if i == bad {
					return failure
				}
				return ctx.Err()
			}, option)
			want := failure
			if bad == len(lengths) {
				want = nil
			}
			if !errors.Is(err, want) || active.Load() != 0 {
				t.Errorf("seed %d: got %v with %d items running, want %v", seed, err, active.Load(), want)
			}
		})
	}
}

func TestResultsKeepTheirOrder(t *testing.T) {
	withProcs(t, 4)
	for _, n := range []int{0, 1, 2, 999, 50_000} {
		items := rand.New(rand.NewPCG(1, 2)).Perm(n)
		if got := par.Map(items, func(v int) int { return v }); !slices.Equal(got, items) {
			t.Errorf("Map reordered %d items", n)
		}
		got, err := par.MapContext(t.Context(), items, func(_ context.Context, v int) (int, error) { return v, nil })
		if err != nil || !slices.Equal(got, items) {
			t.Errorf("MapContext reordered %d items, or failed: %v", n, err)
		}
	}
}

func TestNothingToDo(t *testing.T) {
	for _, n := range []int{0, -1} {
		par.For(n, func(int) { t.Error("For called f") }, par.Workers(3))
		par.Chunks(n, func(int, int) { t.Error("Chunks called f") })
	}
}

func TestSmallJobStaysOnTheCaller(t *testing.T) {
	withProcs(t, 4)
	synctest.Test(t, func(t *testing.T) {
		caller := goroutineID()
		par.For(10, func(i int) {
			time.Sleep(30 * time.Nanosecond)
			if i == 0 {
				time.Sleep(20 * time.Microsecond) // an interrupt
			}
			if goroutineID() != caller {
				t.Errorf("item %d ran on another goroutine", i)
			}
		})
	})
}

func TestBalance(t *testing.T) {
	withProcs(t, 4)
	slowBetween := func(lo, hi int) func(int) time.Duration {
		return func(i int) time.Duration {
			if lo <= i && i < hi {
				return time.Second
			}
			return 30 * time.Nanosecond
		}
	}
	for _, c := range []struct {
		name   string
		n      int
		length func(i int) time.Duration
		option par.Option
		most   time.Duration
	}{
		{"a few slow items", 4, slowBetween(0, 4), par.Option{}, 1001 * time.Millisecond},
		{"slow ones after a quick sample", 100, slowBetween(96, 100), par.Option{}, 1001 * time.Millisecond},
		{"a sample is enough", 40, func(int) time.Duration { return 10 * time.Microsecond }, par.Option{}, 120 * time.Microsecond},
		{"slow ones first", 2000, slowBetween(0, 40), par.Option{}, 10_001 * time.Millisecond},
		{"slow ones last", 2000, slowBetween(1960, 2000), par.Option{}, 11_001 * time.Millisecond},
		{"slow ones inside one batch", 20_000, slowBetween(1000, 1009), par.Option{}, 3001 * time.Millisecond},
		{"more workers than Ps", 200, slowBetween(0, 200), par.Workers(100), 2 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			par.For(c.n, func(i int) { time.Sleep(c.length(i)) }, c.option)
			if took := time.Since(start); took > c.most {
				t.Errorf("%s: took %v, want at most %v", c.name, took, c.most)
			}
		})
	}
}

func TestChunksCoverTheRange(t *testing.T) {
	const workers = 3
	for n, want := range map[int]int{1: 1, 2: 2, 10: 3, 1000: 6, 1_000_003: 24, math.MaxInt: 24} {
		var mu sync.Mutex
		ends := map[int]int{}
		par.Chunks(n, func(lo, hi int) {
			mu.Lock()
			defer mu.Unlock()
			ends[lo] = hi
		}, par.Workers(workers))
		at := 0
		for range want {
			if ends[at] <= at {
				t.Fatalf("n=%d: no chunk starts at %d: %v", n, at, ends)
			}
			at = ends[at]
		}
		if at != n || len(ends) != want {
			t.Errorf("n=%d: %d chunks up to %d, want %d", n, len(ends), at, want)
		}
	}
}

func TestFirstErrorStopsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failure := errors.New("bad item")
		var started atomic.Int64
		results, err := par.MapContext(t.Context(), make([]int, 1000), func(ctx context.Context, _ int) (int, error) {
			if started.Add(1) == 4 {
				return 0, failure
			}
			<-ctx.Done()
			if cause := context.Cause(ctx); !errors.Is(cause, failure) {
				t.Errorf("cause = %v", cause)
			}
			return 0, ctx.Err()
		}, par.Workers(4))
		if !errors.Is(err, failure) || results != nil || started.Load() != 4 {
			t.Errorf("got %v and %d results after %d items", err, len(results), started.Load())
		}
	})
}

func TestCancellation(t *testing.T) {
	for _, c := range []struct {
		limit time.Duration
		ran   int64
		err   error
	}{
		{0, 0, context.DeadlineExceeded},
		{1500 * time.Millisecond, 4, context.DeadlineExceeded},
		{2500 * time.Millisecond, 6, nil}, // too late to stop any item
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.limit)
			defer cancel()
			var ran atomic.Int64
			err := par.ForContext(ctx, 6, func(context.Context, int) error {
				ran.Add(1)
				time.Sleep(time.Second)
				return nil
			}, par.Workers(2))
			if !errors.Is(err, c.err) || ran.Load() != c.ran {
				t.Errorf("limit %v: got %v after %d items, want %v after %d", c.limit, err, ran.Load(), c.err, c.ran)
			}
		})
	}
}

func explode(value error) { panic(value) }

func TestPanicReachesTheCaller(t *testing.T) {
	withProcs(t, 4)
	for _, way := range ways {
		for _, bad := range []int{0, 7} {
			synctest.Test(t, func(t *testing.T) {
				failure := errors.New("boom")
				var active, ran atomic.Int64
				value := recovered(func() {
					par.For(way.n, func(i int) {
						ran.Add(1)
						active.Add(1)
						defer active.Add(-1)
						time.Sleep(way.item)
						if i == bad {
							explode(failure)
						}
					}, way.option)
				})
				p, ok := value.(*par.Panic)
				if !ok || !errors.Is(p, failure) || !strings.Contains(p.Error(), "par_test.explode") {
					t.Errorf("%s: recovered %v", way.name, value)
				}
				if active.Load() != 0 || ran.Load() > 50 {
					t.Errorf("%s: %d items ran and %d still do", way.name, ran.Load(), active.Load())
				}
			})
		}
	}
}

func TestPanicCancelsItemsUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		value := recovered(func() {
			_ = par.ForContext(t.Context(), 2, func(ctx context.Context, i int) error {
				if i == 0 {
					time.Sleep(time.Second)
					panic("boom")
				}
				<-ctx.Done()
				return ctx.Err()
			}, par.Workers(2))
		})
		if p, ok := value.(*par.Panic); !ok || p.Value != "boom" {
			t.Errorf("recovered %v", value)
		}
	})
}

func TestGoexitEndsTheCaller(t *testing.T) {
	withProcs(t, 4)
	for _, way := range ways {
		synctest.Test(t, func(t *testing.T) {
			var wg sync.WaitGroup
			wg.Go(func() {
				par.For(way.n, func(i int) {
					time.Sleep(way.item)
					if i == 7 {
						runtime.Goexit()
					}
				}, way.option)
				t.Errorf("%s: For returned", way.name)
			})
			wg.Wait()
		})
	}
}

func TestNestedCalls(t *testing.T) {
	withProcs(t, 4)
	var sum atomic.Int64
	par.For(20, func(int) {
		par.For(1500, func(int) { par.For(3, func(k int) { sum.Add(int64(k)) }) })
	})
	if sum.Load() != 20*1500*3 {
		t.Errorf("sum = %d", sum.Load())
	}

	value := recovered(func() {
		par.For(2, func(int) { par.For(2, func(int) { panic("inner") }, par.Workers(2)) }, par.Workers(2))
	})
	if p, ok := value.(*par.Panic); !ok || fmt.Sprint(p.Value) != "inner" {
		t.Errorf("recovered %v", value)
	}
}
