package breaker

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errBroken = errors.New("broken")

func succeed(context.Context) error { return nil }
func fail(context.Context) error    { return errBroken }

func take(d time.Duration) func(context.Context) error {
	return func(context.Context) error { time.Sleep(d); return nil }
}

func mustNew(t *testing.T, config Config) *Breaker {
	t.Helper()
	b, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func repeat(b *Breaker, n int, f func(context.Context) error) {
	for range n {
		_ = b.Do(context.Background(), f)
	}
}

func wantState(t *testing.T, b *Breaker, want State) {
	t.Helper()
	if s := b.Snapshot(); s.State != want {
		t.Fatalf("want %s, got %+v", want, s)
	}
}

func TestDefaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := mustNew(t, Config{})
		repeat(b, 4, fail)
		repeat(b, 96, take(300*time.Millisecond))
		wantState(t, b, Closed)
		time.Sleep(time.Minute)
		repeat(b, 5, fail)
		repeat(b, 94, succeed)
		wantState(t, b, Closed)
		repeat(b, 1, succeed)

		time.Sleep(29 * time.Second)
		var open *OpenError
		if err := b.Do(t.Context(), succeed); !errors.As(err, &open) || open.RetryAfter != time.Second {
			t.Fatalf("got %v, want a rejection for one more second", err)
		}
		time.Sleep(time.Second)
		wantState(t, b, Open)
		repeat(b, 2, succeed)
		wantState(t, b, HalfOpen)
		repeat(b, 1, succeed)

		repeat(b, 95, succeed)
		repeat(b, 5, take(301*time.Millisecond))
		wantState(t, b, Closed)
		repeat(b, 1, take(301*time.Millisecond))
		got := b.Snapshot()
		want := Snapshot{Open, Counts{101, 0, 6}, got.Latency, Counts{304, 9, 6}, 1, 2}
		if got != want || (got.Latency-301*time.Millisecond).Abs() > 39*time.Millisecond {
			t.Errorf("got %+v, want %+v with a latency near 301ms", got, want)
		}
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	for field, config := range map[string]Config{
		"Window": {Window: 60}, "MinCalls": {MinCalls: -1}, "MaxLatency": {MaxLatency: 300}, "Quantile": {Quantile: 95},
		"FailureRate": {FailureRate: math.NaN()}, "OpenFor": {OpenFor: -time.Second}, "Probes": {Probes: -3},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), "Config."+field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestLongestDurationsMeanNever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := mustNew(t, Config{MinCalls: 1, Window: math.MaxInt64, MaxLatency: math.MaxInt64, OpenFor: math.MaxInt64})
		repeat(b, 3, take(24*time.Hour))
		wantState(t, b, Closed)
		repeat(b, 1, fail)
		repeat(b, 1, succeed)
		wantState(t, b, Open)
	})
}

func TestHungCallsTripItAndCountOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := mustNew(t, Config{})
		hang := func(n int) {
			for range n {
				go repeat(b, 1, take(time.Second))
			}
		}
		hang(99)
		time.Sleep(375 * time.Millisecond)
		during := b.Snapshot().Window
		time.Sleep(time.Second)
		if after := b.Snapshot().Window; during != (Counts{Calls: 99, Slow: 99}) || after != during {
			t.Errorf("counted %+v while they hung, and %+v after", during, after)
		}
		hang(1)
		time.Sleep(375 * time.Millisecond)
		if b.Do(t.Context(), succeed) == nil {
			t.Error("a call was admitted behind 100 slow ones")
		}
		time.Sleep(time.Second)
	})
}

func TestWhatDoCounts(t *testing.T) {
	errNotFound := errors.New("not found")
	wait := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	for name, c := range map[string]struct {
		cancelAfter, timeout time.Duration
		f                    func(context.Context) error
		want                 Counts
	}{
		"cancelled":            {time.Millisecond, time.Hour, wait, Counts{}},
		"cancelled when slow":  {time.Second, time.Hour, wait, Counts{Calls: 1, Slow: 1}},
		"timed out":            {time.Hour, time.Millisecond, wait, Counts{Calls: 1, Failed: 1}},
		"timed out beforehand": {time.Hour, 0, fail, Counts{}},
		"another's cancel":     {time.Hour, time.Hour, func(context.Context) error { return context.Canceled }, Counts{Calls: 1, Failed: 1}},
		"excused":              {time.Hour, time.Hour, func(context.Context) error { return errNotFound }, Counts{Calls: 1}},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := mustNew(t, Config{IsFailure: func(err error) bool { return !errors.Is(err, errNotFound) }})
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			defer time.AfterFunc(c.cancelAfter, cancel).Stop()
			if err := b.Do(ctx, c.f); err == nil || b.Snapshot().Window != c.want {
				t.Errorf("%s: got %v and %+v, want an error and %+v", name, err, b.Snapshot().Window, c.want)
			}
		})
	}
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestPanicIsAFailureAndGoesOn(t *testing.T) {
	b := mustNew(t, Config{MinCalls: 1})
	if got := panicOf(func() { repeat(b, 1, func(context.Context) error { panic("boom") }) }); got != "boom" {
		t.Errorf("recovered %v", got)
	}
	wantState(t, b, Open)
}

func TestOnChangeMayUseTheBreakerOrPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b *Breaker
		var seen string
		b = mustNew(t, Config{MinCalls: 1, Probes: 1, OnChange: func(c Change) {
			seen += string(b.Snapshot().State) + " "
			if c.To == Open {
				panic("boom")
			}
		}})
		if panicOf(func() { repeat(b, 1, fail) }) == nil {
			t.Error("the callback's panic was swallowed")
		}
		time.Sleep(time.Minute)
		repeat(b, 1, succeed)
		if seen != "open half-open closed " {
			t.Errorf("the callback saw %q", seen)
		}
	})
}

func TestClosedPathNeitherAllocatesNorLocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := mustNew(t, Config{})
		calls := func() {
			for range 100 {
				repeat(b, 99, succeed)
				repeat(b, 1, fail)
				time.Sleep(time.Second)
			}
		}
		if n := testing.AllocsPerRun(5, calls); n != 0 {
			t.Errorf("%v allocations in 10,000 calls", n)
		}
		b.mu.Lock()
		calls()
		b.mu.Unlock()
		wantState(t, b, Closed)
	})
}

func TestManyCallersAreEachCountedOnce(t *testing.T) {
	// The limit is short enough for sweeps to race with the ends of calls.
	b := mustNew(t, Config{MinCalls: math.MaxInt, MaxLatency: 50 * time.Microsecond, Window: 30 * time.Millisecond})
	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			for range 20 {
				repeat(b, 98, succeed)
				repeat(b, 1, take(rand.N(3*time.Millisecond)))
				repeat(b, 1, fail)
			}
		})
	}
	wg.Wait()
	if got := b.Snapshot().Total; got.Calls != 64*20*100 || got.Failed != 64*20 || got.Slow == 0 {
		t.Errorf("counted %+v", got)
	}
}

func TestManyCallersSeeOrderlyChanges(t *testing.T) {
	state := Closed
	var closings atomic.Int64
	b := mustNew(t, Config{MinCalls: 10, OpenFor: time.Millisecond, MaxLatency: time.Minute, OnChange: func(c Change) {
		if c.From != state {
			t.Errorf("%+v came in state %s", c, state)
		}
		if state = c.To; state == Closed {
			closings.Add(1)
		}
	}})
	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			var before Counts
			for closings.Load() < 30 {
				repeat(b, 1, func(context.Context) error {
					if runtime.Gosched(); rand.IntN(8) == 0 {
						return errBroken
					}
					return nil
				})
				total := b.Snapshot().Total
				if total.Calls < before.Calls || total.Failed < before.Failed {
					t.Errorf("totals fell from %+v to %+v", before, total)
				}
				before = total
				runtime.Gosched()
			}
		})
	}
	wg.Wait()
}

func TestProbesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := mustNew(t, Config{MinCalls: 1})
		repeat(b, 1, fail)
		time.Sleep(time.Minute)
		var wg sync.WaitGroup
		for range 200 {
			wg.Go(func() { repeat(b, 1, take(time.Millisecond)) })
		}
		wg.Wait()
		if s := b.Snapshot(); s.State != Closed || s.Rejected != 197 {
			t.Errorf("got %+v, want 3 probes that closed it", s)
		}
	})
}

func TestLatencyEstimate(t *testing.T) {
	for latency := 2 * time.Microsecond; latency < 2*time.Minute; latency += latency / 50 {
		if got := middleOf(binOf(latency)); float64((got - latency).Abs()) > 0.13*float64(latency) {
			t.Fatalf("%v is shown as %v", latency, got)
		}
	}
}
