package lab

import (
	"errors"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"github.com/schedscope/schedscope/internal/report"
)

var kept atomic.Uint64

// keep makes a result visible outside its function, so that the compiler must compute it.
func keep(result uint64) { kept.Store(result) }

// compute is CPU work that touches no memory. Each step needs the one before, so none can be skipped or overlapped.
//
//go:noinline
func compute(steps int) uint64 {
	x := uint64(steps)
	for range steps {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	return x
}

// calibrate takes the best of several tries, since other work can only slow one down.
func calibrate() (stepsPerSecond float64) {
	const steps, tries = 1 << 20, 10
	for range tries {
		started := time.Now()
		keep(compute(steps))
		stepsPerSecond = max(stepsPerSecond, steps/max(time.Since(started), time.Microsecond).Seconds())
	}
	return stepsPerSecond
}

// steps is how much to compute to take about this long.
func (s setup) steps(d time.Duration) int { return max(int(s.StepsPerSecond*d.Seconds()), 1) }

// No CPU does ten billion operations a second in one thread.
const minOperationSeconds = 1e-10

var errNoWork = errors.New("its loop takes no time, so the compiler must have removed the work")

// timeEach gives the seconds for one of a loop's n operations. The passes that find n also warm it up.
func (s setup) timeEach(loop func(n int)) (reading, error) {
	const limit = 1 << 30
	pass := func(n int) float64 {
		started := time.Now()
		loop(n)
		return time.Since(started).Seconds() / float64(n)
	}
	n := 8
	each := pass(n)
	for each*float64(n) < s.Length.Seconds()/10 && n < limit/4 {
		n *= 4
		each = pass(n)
	}
	if each = pass(int(min(s.Length.Seconds()/each, limit)) + 1); each < minOperationSeconds {
		return reading{}, errNoWork
	}
	return reading{Value: each}, nil
}

// timed is the run of a variant that is only a loop.
func (s setup) timed(loop func(n int)) func() (reading, error) {
	return func() (reading, error) { return s.timeEach(loop) }
}

var (
	allocations    = report.Quantity{Name: "allocations", Unit: "allocs"}
	allocatedBytes = report.Quantity{Name: "allocated", Unit: "B"}
)

// timedWithMemory also counts what one operation allocates, in whole numbers as go test does.
func (s setup) timedWithMemory(loop func(n int)) func() (reading, error) {
	return func() (reading, error) {
		const n = 2000
		warmHeap()
		got, err := s.timeEach(loop)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		loop(n)
		runtime.ReadMemStats(&after)
		got = got.with(allocations, float64((after.Mallocs-before.Mallocs)/n))
		return got.with(allocatedBytes, float64((after.TotalAlloc-before.TotalAlloc)/n)), err
	}
}

var garbage []byte

// warmHeap allocates through two collections. A new process would otherwise
// time the page faults of a heap that a running program has long since touched.
func warmHeap() {
	const cycles, limit = "/gc/cycles/total:gc-cycles", 8192 // 32 MB, for when GC is off
	until := gauge(cycles) + 2
	for i := 0; i < limit && gauge(cycles) < until; i++ {
		garbage = make([]byte, 4096)
		garbage[0] = 1
	}
}

// repeat calls pass at least once, and until the run's length is used up.
func (s setup) repeat(pass func()) {
	for started := time.Now(); ; {
		if pass(); time.Since(started) >= s.Length {
			return
		}
	}
}

// sample collects what each pass of a run gave.
type sample []float64

func (s *sample) add(value float64) { *s = append(*s, value) }

func (s sample) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}

func (s sample) median() float64 { return s.quantile(0.5) }

// gauge reads one of the runtime's own counts.
func gauge(name string) float64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64())
}
