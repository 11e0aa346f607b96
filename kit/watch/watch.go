// Package watch notices, from inside a service, that it is stalling or heading
// for a limit, and can keep an execution trace of the moment.
//
//	w, err := watch.Start(watch.Config{Evidence: watch.Evidence{Dir: "/var/tmp/stalls"}})
//	if err != nil {
//		return err
//	}
//	defer w.Stop()
//
// A [Watcher] samples each [Signal] ten times a second, judges it by each
// [Rule], and forecasts those that have a limit. What it finds is an [Event],
// which goes to slog and to a callback. It opens no port, and its memory is bounded.
// [Watcher.Middleware] names HTTP requests in the trace and keeps one of a slow request,
// and [Watcher.Snapshot] keeps one on demand.
package watch

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"
)

// A Signal names something that is sampled: one of the constants, or a key of [Config.Gauges].
// One that is unknown is left out of the [State], and fires no rule.
type Signal string

const (
	// CPU is the process's CPU use over half a second, as a share of [State.CPULimit].
	// The cgroup's quota, v1 or v2, is read every 10 s.
	CPU Signal = "cpu"
	// RunQueueP99 is how long goroutines that are ready wait to run, at p99, in
	// seconds. It covers the last second, or as far back as it takes to find 100
	// of the runtime's samples. It is unknown if 30 s hold fewer. The runtime samples
	// one wait in eight, so an idle service has none. It covers CPU-bound goroutines
	// too, so it can exceed the wait that diagnose reports for the others. Like
	// GCPause, it is the lower bound of a runtime bucket, up to a fifth too low.
	RunQueueP99 Signal = "run_queue_p99"
	// Goroutines is the number of goroutines.
	Goroutines Signal = "goroutines"
	// Threads is the number of the runtime's threads.
	Threads Signal = "threads"
	// GCShare is the share of the time of all Ps that garbage collection took over 10 s.
	// What it did on Ps that were idle anyway is left out.
	GCShare Signal = "gc_share"
	// GCPause is the longest pause for garbage collection in the last second or two, in seconds.
	GCPause Signal = "gc_pause"
)

var builtIn = []Signal{CPU, RunQueueP99, Goroutines, Threads, GCShare, GCPause}

// A reading is a signal at one sample. NaN means unknown.
type reading struct {
	value float64
	// fresh is the worst that was seen since the sample before. It differs from
	// value for a percentile, which may rest on older observations.
	fresh float64
}

func plain(value float64) reading { return reading{value, value} }

var unknown = math.NaN()

// stopGrace is how long Stop waits for the user's functions. Were it unbounded,
// one that hangs, or that calls Stop itself, would hang the shutdown.
const stopGrace = 2 * time.Second

// A Watcher watches the process that it runs in. Make one with [Start].
// It is safe for concurrent use.
type Watcher struct {
	source    source
	gauges    []*gauge
	alerts    []*alert
	limits    map[Signal]float64
	events    *eventLog
	collector *collector // nil without evidence
	routes    routeNames

	stop     chan struct{}
	stopOnce sync.Once
	own      sync.WaitGroup // goroutines that run only this package's code
	userCode timedGroup     // goroutines that run the user's

	mu       sync.Mutex // guards what follows, and the alerts
	sampled  time.Time
	cpuLimit float64
	readings map[Signal]reading
	trends   []*trend
}

// A source fills in the built-in signals, and returns the CPU limit.
type source func(now time.Time, into map[Signal]reading) (cores float64)

// Start starts watching. It fails only on a bad config, with the names of the
// fields. Trouble with the disk or the flight recorder is a [Problem] event.
func Start(config Config) (*Watcher, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	return start(config, newSampler().sample), nil
}

func start(config Config, from source) *Watcher {
	w := &Watcher{source: from, limits: config.Limits, stop: make(chan struct{}), readings: map[Signal]reading{}}
	w.events = newEventLog(config.Logger, config.OnEvent, &w.userCode)
	for _, rule := range config.Rules {
		w.alerts = append(w.alerts, newAlert(rule))
	}
	for _, signal := range slices.Sorted(maps.Keys(config.Limits)) {
		w.trends = append(w.trends, &trend{signal: signal, limit: config.Limits[signal], horizon: config.Horizon})
	}
	for signal, read := range config.Gauges {
		g := newGauge(signal, read, w.events)
		w.gauges = append(w.gauges, g)
		w.userCode.start(func() { g.run(w.stop) })
	}
	if config.Evidence.Dir != "" {
		w.collector = startCollector(config.Evidence, w.events)
	}
	w.sample(time.Now())
	w.own.Go(func() {
		ticker := time.NewTicker(config.Interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				// The tick's own time is when it was due, which in a stall is long ago.
				w.sample(time.Now())
			case <-w.stop:
				return
			}
		}
	})
	return w
}

func (w *Watcher) sample(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sampled, w.cpuLimit = now, w.source(now, w.readings)
	for _, g := range w.gauges {
		w.readings[g.signal] = plain(g.poll(now))
	}
	for _, a := range w.alerts {
		if event, ok := a.observe(now, w.readings[a.Signal]); ok {
			w.events.add(event)
			if event.Kind == Fired && w.collector != nil {
				w.collector.ruleFired(event)
			}
		}
	}
	for _, t := range w.trends {
		if event, ok := t.observe(now, w.readings[t.signal].value); ok {
			w.events.add(event)
		}
	}
}

// Firing reports whether the rule with this name has fired and not yet
// recovered. It takes no lock, so it can be asked on every request.
// It is false for a name that no rule has, and after [Watcher.Stop].
func (w *Watcher) Firing(rule string) bool {
	return slices.ContainsFunc(w.alerts, func(a *alert) bool { return a.Name == rule && a.firing.Load() })
}

// Stop ends the sampling, finishes a snapshot that is being saved, frees the
// flight recorder and delivers the events that are waiting. It may be called again.
//
// No goroutine is left, unless a callback, gauge or log handler has still not
// returned after 2 s. Its goroutine then ends when it does.
func (w *Watcher) Stop() {
	w.stopOnce.Do(func() {
		close(w.stop)
		w.own.Wait()
		if w.collector != nil {
			w.collector.stop()
		}
		for _, a := range w.alerts {
			a.firing.Store(false)
		}
		w.events.finish()
		w.userCode.wait(stopGrace)
		w.events.abandon()
	})
}
