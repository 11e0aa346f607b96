package watch

import (
	"math"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// playDelays plays a run-queue histogram with a quick and a slow bucket to the default rule.
func playDelays(t *testing.T, length time.Duration, added func(at time.Duration) (quick, slow uint64)) (events []Event, last float64) {
	var d distribution
	h := &metrics.Float64Histogram{Buckets: []float64{math.Inf(-1), 0.0001, 0.02, math.Inf(1)}, Counts: []uint64{0, 500, 500}}
	a := alertFor(t, DefaultRules()[1])
	for at := time.Duration(0); at <= length; at += 100 * time.Millisecond {
		quick, slow := added(at)
		h.Counts[1] += quick
		h.Counts[2] += slow
		now := epoch.Add(at)
		fresh := d.observe(now, h)
		last = d.p99(now, minDelays)
		if event, ok := a.observe(now, reading{last, fresh}); ok {
			events = append(events, event)
		}
	}
	if len(d.marks) > 31 {
		t.Errorf("the history grew to %d marks", len(d.marks))
	}
	return events, last
}

func TestRunQueueDelay(t *testing.T) {
	count := func(yes bool, n uint64) uint64 {
		if yes {
			return n
		}
		return 0
	}
	for name, c := range map[string]struct {
		added func(at time.Duration) (quick, slow uint64)
		last  float64
		want  []expected
	}{
		"too few to tell": {func(at time.Duration) (uint64, uint64) { return 0, count(at%time.Second == 0, 3) }, unknown, nil},
		"1% is within":    {func(time.Duration) (uint64, uint64) { return 99, 1 }, 0.0001, nil},
		"2% is above":     {func(time.Duration) (uint64, uint64) { return 98, 2 }, 0.02, []expected{{Fired, 3 * time.Second}}},
		"one hiccup":      {func(at time.Duration) (uint64, uint64) { return 1, count(at == 20*time.Second, 10) }, 0.0001, nil},
		"hogs, then idle": {
			func(at time.Duration) (uint64, uint64) { return 0, count(at <= 10*time.Second, 2) },
			unknown, []expected{{Fired, 7 * time.Second}, {Recovered, 37 * time.Second}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			events, last := playDelays(t, time.Minute, c.added)
			wantEvents(t, events, time.Second, c.want...)
			if last != c.last && finite(last) || finite(last) != finite(c.last) {
				t.Errorf("the last p99 is %v, want %v", last, c.last)
			}
		})
	}
}

func TestRateUsesTheTimeThatPassed(t *testing.T) {
	r := rate{span: time.Second}
	r.observe(epoch, 10)
	if got := r.observe(epoch.Add(time.Second/2), 11); finite(got) {
		t.Errorf("got %v before a span had passed", got)
	}
	if got := r.observe(epoch.Add(4500*time.Millisecond), 17); got != 1.5 {
		t.Errorf("got %v after a late sample, want 1.5", got)
	}
}

func sampleAroundGC(s *sampler) map[Signal]reading {
	got := map[Signal]reading{}
	s.sample(epoch, got)
	for start := cpuSeconds(); cpuSeconds() == start; {
		runtime.GC()
	}
	runtime.GC()
	s.sample(epoch.Add(gcSpan), got)
	return got
}

func TestSamplesTheRealRuntime(t *testing.T) {
	got := sampleAroundGC(newSampler())
	for _, signal := range []Signal{CPU, Goroutines, Threads, GCShare, GCPause} {
		if value := got[signal].value; !finite(value) || value <= 0 {
			t.Errorf("%s is %v", signal, value)
		}
	}
}

func TestMissingMetricsAreUnknown(t *testing.T) {
	s := newSampler()
	for i := range s.metrics {
		s.metrics[i].Name = "/not/in/this/version:units"
	}
	for signal, r := range sampleAroundGC(s) {
		if want := signal == CPU || signal == Goroutines || signal == Threads; finite(r.value) != want || r.value == 0 {
			t.Errorf("%s is %v", signal, r.value)
		}
	}
}
