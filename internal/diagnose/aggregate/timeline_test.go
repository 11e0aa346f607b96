package aggregate

import (
	"math"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

func TestTheTimelineAndTheStacksAddUpToTheTotals(t *testing.T) {
	for _, name := range []string{"brief", "go1.21", "long"} {
		run := mustFold(t, recorded(t, name))
		var slots summary.Slot
		for _, slot := range run.Slots {
			slots.Length += slot.Length
			slots.Busy += slot.Busy
			slots.Runnable += slot.Runnable
			slots.Marking += slot.Marking
		}
		var runnable time.Duration
		var resumes summary.Resumes
		count := func(r summary.Resumes) { resumes.Count, resumes.Delay = resumes.Count+r.Count, resumes.Delay+r.Delay }
		for _, group := range run.Groups {
			runnable += group.Runnable
			count(group.Launches)
			count(group.Interruptions)
		}
		for _, site := range run.Sites {
			count(site.Resumes)
		}
		if slots.Length != run.Duration || slots.Busy != run.Busy || slots.Runnable != runnable || slots.Marking != run.GC.Marking {
			t.Errorf("%s: slots sum to %+v, want %v long, %v busy, %v runnable, %v marking", name, slots, run.Duration, run.Busy, runnable, run.GC.Marking)
		}
		if resumes.Count != run.Switches || resumes.Delay != runnable {
			t.Errorf("%s: turns sum to %+v, want %d and %v", name, resumes, run.Switches, runnable)
		}
	}
}

func TestALateStatusCountsFromTheStart(t *testing.T) {
	b := newBook()
	b.record(chunkOf([]step{
		{kind: tick},
		{kind: goroutineRestated, at: trace.Time(time.Second), subject: 7, to: trace.GoWaiting},
		{kind: goroutineMoves, at: trace.Time(2048 * time.Millisecond), subject: 7, to: trace.GoRunnable, actor: trace.NoGoroutine},
		{kind: tick, at: trace.Time(3 * time.Second)},
	}))
	for _, slot := range b.close().Slots {
		want := summary.Slot{Start: slot.Start, Length: slot.Length, Blocked: slot.Length}
		if slot.Start >= 2048*time.Millisecond {
			want.Blocked, want.Runnable = 0, slot.Length
		}
		if slot != want {
			t.Fatalf("got %+v, want %+v", slot, want)
		}
	}
}

func TestSlotsAreBounded(t *testing.T) {
	for _, length := range []time.Duration{time.Second, 1000 * time.Hour, math.MaxInt64} {
		b := newBook()
		b.record(chunkOf([]step{{kind: tick}, {kind: tick, at: trace.Time(length)}}))
		if n := len(b.close().Slots); n < mostSlots/2 || n > mostSlots {
			t.Errorf("%v has %d slots", length, n)
		}
	}
}

func TestADelayIsUnqueuedOnlyWhileACoreIsFree(t *testing.T) {
	for procs, want := range map[uint64]time.Duration{1: 0, 2: time.Second} {
		b := newBook()
		b.record(chunkOf([]step{
			{kind: procsMetric, subject: procs},
			{kind: goroutineRestated, subject: 7, to: trace.GoRunning},
			{kind: goroutineMoves, subject: 7, to: trace.GoWaiting, detail: uint32(summary.Lock)},
			{kind: goroutineRestated, subject: 8, to: trace.GoRunning},
			{kind: goroutineMoves, at: trace.Time(time.Second), subject: 7, to: trace.GoRunnable, actor: 8},
			{kind: goroutineMoves, at: trace.Time(2 * time.Second), subject: 7, to: trace.GoRunning},
		}))
		if sites := b.close().Sites; len(sites) != 1 || sites[0].Resumes.Delay != time.Second || sites[0].Unqueued != want {
			t.Errorf("on %d Ps: want one site with %v unqueued, got %+v", procs, want, sites)
		}
	}
}
