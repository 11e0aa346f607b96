package rules

import (
	"slices"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

func TestAFindingSaysWhenItHappened(t *testing.T) {
	s := newScene(t, "func call() {\n\tread() // read\n}")
	site := s.stops(s.group(200), summary.Syscall, "syscall.read @read", 200, us, 500*ms)
	site.Queue.Peak, s.PeakSyscalls = 200, 200
	for range 200 {
		site.Waiting.AddSpan(500*ms, time.Second)
	}
	when := s.apply().Findings[0].When
	if len(when.Values) != 3 || when.Values[0] != 0 || when.Values[2] != 200 || when.Seconds[1] > 0.5 || when.Seconds[2] < 0.5 || when.Seconds[2] > 0.52 {
		t.Errorf("200 waited in the second half, but got %+v", when)
	}
}

func TestTheProfileLeavesOutTheTracer(t *testing.T) {
	s := newScene(t, "func work() {\n\tf() // work\n}")
	s.burns(s.main, "lib.F @work", 60)
	s.burns(s.main, "runtime.traceStack @work", 40)
	s.stops(s.main, summary.Lock, "sync.(*Mutex).Lock @work", 3, us, ms).SchedDelay = summary.SchedDelay{Count: 3, Delay: 7}
	p := s.apply().Profile
	for _, want := range []struct {
		column int
		leaf   string
		amount int64
	}{
		{cpuColumn, "example.com/lib.F", 60},
		{blockedColumn, "[waits for a lock]", int64(3 * ms)},
		{delayColumn, "[after waiting for a lock]", 7},
		{switchesColumn, "[after waiting for a lock]", 3},
	} {
		values := make([]int64, len(p.Calls))
		values[slices.IndexFunc(p.Calls, func(frame int) bool { return p.Frames[frame].Function == want.leaf })] = want.amount
		if got := p.Measures[want.column]; !slices.Equal(got.Values, values) {
			t.Errorf("got %+v, want only %+v", got, want)
		}
	}
	if want := (report.Frame{Function: "main.work", File: s.file, Line: 3, Own: true}); p.Frames[0] != want {
		t.Errorf("stacks start at %+v, want %+v", p.Frames[0], want)
	}
}
