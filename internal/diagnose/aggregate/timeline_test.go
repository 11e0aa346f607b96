package aggregate

import (
	"math"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

func TestTheTimelineAndTheStacksAddUpToTheTotals(t *testing.T) {
	for _, name := range []string{"brief", "go1.21", "long"} {
		run := mustRead(t, recorded(t, name))
		var slots summary.Slot
		for _, slot := range run.Slots {
			slots.Length += slot.Length
			slots.Busy += slot.Busy
			slots.Runnable += slot.Runnable
		}
		var runnable time.Duration
		var delays summary.SchedDelay
		count := func(r summary.SchedDelay) { delays.Count, delays.Delay = delays.Count+r.Count, delays.Delay+r.Delay }
		for _, group := range run.Groups {
			runnable += group.Runnable
		}
		for _, site := range run.Sites {
			count(site.SchedDelay)
		}
		if slots.Length != run.Duration || slots.Busy != run.Busy || slots.Runnable != runnable {
			t.Errorf("%s: slots sum to %+v, want %v long, %v busy, %v runnable", name, slots, run.Duration, run.Busy, runnable)
		}
		if delays.Count != run.Switches || delays.Delay != runnable {
			t.Errorf("%s: runs sum to %+v, want %d and %v", name, delays, run.Switches, runnable)
		}
	}
}

func summarize(tr *tracetest.Trace) *summary.Run {
	a := New(0, wakegraph.DefaultLimits)
	tr.Feed(a)
	return a.Finish().Run
}

func TestALateStatusCountsFromTheStart(t *testing.T) {
	const woken = 2048 * time.Millisecond
	tr := tracetest.New(2)
	tr.Advance(time.Second)
	g := tr.Parked(exectrace.Receive, "runtime.chanrecv1; main.older main.go:5")
	tr.Advance(woken - time.Second)
	g.Ready()
	tr.Advance(time.Second)
	run := summarize(tr)
	for _, slot := range run.Slots {
		want := summary.Slot{Start: slot.Start, Length: slot.Length, Blocked: slot.Length}
		if slot.Start >= woken {
			want.Blocked, want.Runnable = 0, slot.Length
		}
		if slot != want {
			t.Fatalf("got %+v, want %+v", slot, want)
		}
	}
	want := summary.Queue{Peak: 1, Total: woken, Occupied: woken, Squared: float64(woken)}
	if site := siteIn(t, run, "main.older", summary.Receive); site.Queue != want || site.Wait.Sum != woken {
		t.Errorf("waited %v in %+v, want %+v", site.Wait.Sum, site.Queue, want)
	}
}

func TestSlotsAreBounded(t *testing.T) {
	for _, length := range []time.Duration{time.Second, 1000 * time.Hour, math.MaxInt64} {
		tr := tracetest.New(1)
		tr.Advance(length)
		if n := len(summarize(tr).Slots); n < maxSlots/2 || n > maxSlots {
			t.Errorf("%v has %d slots", length, n)
		}
	}
}

func TestProcsIsWhatHeldLongest(t *testing.T) {
	for _, c := range []struct {
		values []int // each holds for a second
		want   int
	}{{[]int{8, 1, 1}, 1}, {[]int{1, 1, 8}, 1}, {[]int{2, 4, 2, 1}, 2}, {[]int{1, 4}, 4}} {
		tr := tracetest.New(c.values[0])
		for _, value := range c.values {
			tr.SetProcs(value)
			tr.Advance(time.Second)
		}
		if got := summarize(tr).Procs; got != c.want {
			t.Errorf("%v gives %d, want %d", c.values, got, c.want)
		}
	}
}
