package watch

import (
	"os"
	"runtime"
	"runtime/metrics"
	"time"
)

const (
	// A cgroup's quota is dealt out every 100 ms, so CPU use over less is all bursts.
	cpuSpan = 500 * time.Millisecond
	// The runtime adds up the GC's time only at the end of a cycle.
	gcSpan = 10 * time.Second
	// A quota can be changed under a running process.
	quotaEvery = 10 * time.Second

	// Below 100 samples, a p99 is just the largest of them.
	minDelays = 100
)

// The metrics that are read, by their place in sampler.metrics.
const (
	delaysMetric = iota
	pausesMetric
	threadsMetric
	gcTotalMetric
	gcIdleMetric
)

// A sampler reads the built-in signals from the runtime and the operating system.
type sampler struct {
	metrics        []metrics.Sample
	cpu, gc        rate
	delays, pauses distribution
	quota          float64
	quotaRead      time.Time
}

func newSampler() *sampler {
	return &sampler{
		metrics: []metrics.Sample{
			delaysMetric:  {Name: "/sched/latencies:seconds"},
			pausesMetric:  {Name: "/sched/pauses/total/gc:seconds"},
			threadsMetric: {Name: "/sched/threads/total:threads"},
			gcTotalMetric: {Name: "/cpu/classes/gc/total:cpu-seconds"},
			gcIdleMetric:  {Name: "/cpu/classes/gc/mark/idle:cpu-seconds"},
		},
		cpu: rate{span: cpuSpan},
		gc:  rate{span: gcSpan},
	}
}

func (s *sampler) sample(now time.Time, into map[Signal]reading) (cores float64) {
	metrics.Read(s.metrics)
	if now.Sub(s.quotaRead) >= quotaEvery {
		s.quota, s.quotaRead = cpuQuota(os.DirFS("/")), now
	}
	procs := float64(runtime.GOMAXPROCS(0))
	cores = min(procs, float64(runtime.NumCPU()), s.quota)

	into[CPU] = plain(s.cpu.observe(now, cpuSeconds()) / cores)
	into[GCShare] = plain(min(s.gc.observe(now, s.number(gcTotalMetric)-s.number(gcIdleMetric))/procs, 1))
	into[Goroutines] = plain(float64(runtime.NumGoroutine()))
	into[Threads] = plain(s.threads())
	into[RunQueueP99], into[GCPause] = plain(unknown), plain(unknown)
	if v := s.metrics[delaysMetric].Value; v.Kind() == metrics.KindFloat64Histogram {
		fresh := s.delays.observe(now, v.Float64Histogram())
		into[RunQueueP99] = reading{s.delays.p99(now, minDelays), fresh}
	}
	if v := s.metrics[pausesMetric].Value; v.Kind() == metrics.KindFloat64Histogram {
		s.pauses.observe(now, v.Float64Histogram())
		into[GCPause] = plain(s.pauses.largest(now))
	}
	return cores
}

// number is unknown for a metric that this version of Go lacks.
func (s *sampler) number(metric int) float64 {
	switch v := s.metrics[metric].Value; v.Kind() {
	case metrics.KindUint64:
		return float64(v.Uint64())
	case metrics.KindFloat64:
		return v.Float64()
	}
	return unknown
}

func (s *sampler) threads() float64 {
	if n := s.number(threadsMetric); finite(n) {
		return n
	}
	// The metric is new in Go 1.26.
	n, _ := runtime.ThreadCreateProfile(nil)
	return float64(n)
}
