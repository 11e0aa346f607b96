// Package promwatch exports a [watch.Watcher] and circuit breakers to Prometheus.
//
//	prometheus.MustRegister(promwatch.NewCollector(w), promwatch.NewBreakerCollector(set.All()))
//
// It leaves goroutines, threads and GC pauses to client_golang's Go collector.
// A value that is unknown is absent, never zero. The files alerts.yml and
// dashboard.json beside this one hold alert rules and a Grafana dashboard.
package promwatch

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/schedscope/schedscope/kit/watch"
)

// NewCollector returns a collector of w's signals, rules and forecasts, named schedscope_watch_*:
//
//	cpu_usage_ratio, cpu_limit_cores, gc_cpu_ratio
//	run_queue_delay_p99_seconds                     absent while unknown
//	signal_value, signal_limit {signal}             your gauges, and all limits
//	forecast_seconds {signal, estimate}             earliest, likely and latest; absent without a forecast
//	rule_firing, rule_fired_total {rule, signal}
//	rule_threshold {rule, signal}                   absent during a warm-up
//	events_total {kind}, events_dropped_total
func NewCollector(w *watch.Watcher) prometheus.Collector { return newWatchCollector(w.State) }

type watchCollector struct {
	family
	state func() watch.State

	// signals has nil for those that the Go collector exports.
	signals                                   map[watch.Signal]*metric
	cpuLimit, gauge, limit, forecast          *metric
	firing, threshold, fired, events, dropped *metric
}

func newWatchCollector(state func() watch.State) *watchCollector {
	c := &watchCollector{family: family{prefix: "schedscope_watch_"}, state: state}
	c.signals = map[watch.Signal]*metric{
		watch.CPU: c.newGauge("cpu_usage_ratio", "CPU use over half a second, as a share of the CPU limit."),
		watch.RunQueueP99: c.newGauge("run_queue_delay_p99_seconds",
			"How long ready goroutines have lately waited to run, at p99. Absent with too few samples."),
		watch.GCShare: c.newGauge("gc_cpu_ratio",
			"Share of the time of all Ps that garbage collection took over 10 seconds."),
		watch.Goroutines: nil,
		watch.Threads:    nil,
		watch.GCPause:    nil,
	}
	c.cpuLimit = c.newGauge("cpu_limit_cores", "The least of GOMAXPROCS, the machine's CPUs and the cgroup's quota.")
	c.gauge = c.newGauge("signal_value", "A gauge that the service added, in its own unit.", "signal")
	c.limit = c.newGauge("signal_limit", "The limit that a signal is forecast against, in the signal's unit.", "signal")
	c.forecast = c.newGauge("forecast_seconds", "Time until a signal reaches its limit. Absent without a forecast.",
		"signal", "estimate")
	c.firing = c.newGauge("rule_firing", "1 while a rule is firing, else 0.", "rule", "signal")
	c.threshold = c.newGauge("rule_threshold",
		"A rule's threshold, in the signal's unit. Absent while an adaptive rule warms up.", "rule", "signal")
	c.fired = c.newCounter("rule_fired_total", "Times that a rule has fired.", "rule", "signal")
	c.events = c.newCounter("events_total", "Events of the watcher.", "kind")
	c.dropped = c.newCounter("events_dropped_total", "Events that a slow callback or log missed.")
	return c
}

func (c *watchCollector) Collect(to chan<- prometheus.Metric) {
	s := c.state()
	to <- c.cpuLimit.of(s.CPULimit)
	for signal, value := range s.Values {
		if m, builtIn := c.signals[signal]; !builtIn {
			to <- c.gauge.of(value, string(signal))
		} else if m != nil {
			to <- m.of(value)
		}
	}
	for signal, limit := range s.Limits {
		to <- c.limit.of(limit, string(signal))
	}
	for _, f := range s.Forecasts {
		for estimate, at := range map[string]time.Time{"earliest": f.Earliest, "likely": f.Likely, "latest": f.Latest} {
			to <- c.forecast.of(max(at.Sub(s.Time), 0).Seconds(), string(f.Signal), estimate)
		}
	}
	for _, rule := range s.Rules {
		to <- c.firing.of(oneIf(rule.Firing), rule.Name, string(rule.Signal))
		to <- c.fired.of(float64(rule.Fired), rule.Name, string(rule.Signal))
		if rule.Threshold != nil {
			to <- c.threshold.of(*rule.Threshold, rule.Name, string(rule.Signal))
		}
	}
	for kind, n := range s.EventCounts {
		to <- c.events.of(float64(n), string(kind))
	}
	to <- c.dropped.of(float64(s.EventsDropped))
}
