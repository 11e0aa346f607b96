package promwatch

import (
	"iter"
	"strconv"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/schedscope/schedscope/kit/breaker"
)

// NewBreakerCollector returns a collector of breakers' states and counts, named
// schedscope_breaker_*. Every scrape ranges over breakers anew. Pass a
// grpcbreaker.Set's All(), or maps.All of a map that no longer changes.
//
// Every metric has the label breaker:
//
//	state {state}                                       1 for the current one: closed, open or half-open
//	calls_total, failed_calls_total, slow_calls_total   admitted calls
//	rejected_calls_total, trips_total
//	window_latency_seconds                              at Quantile, within 13%; absent without calls, and unless closed
//
// To register several, give each a label with [prometheus.WrapRegistererWith].
func NewBreakerCollector(breakers iter.Seq2[string, *breaker.Breaker]) prometheus.Collector {
	c := &breakerCollector{family: family{prefix: "schedscope_breaker_"}, breakers: breakers}
	c.state = c.newGauge("state", "1 for the state that a breaker is in, 0 for the others.", "breaker", "state")
	c.latency = c.newGauge("window_latency_seconds",
		"Latency in the window at the breaker's quantile. Absent without calls, and unless closed.", "breaker")
	c.calls = c.newCounter("calls_total", "Admitted calls that were counted.", "breaker")
	c.failed = c.newCounter("failed_calls_total", "Calls that failed.", "breaker")
	c.slow = c.newCounter("slow_calls_total", "Calls that went past the latency limit.", "breaker")
	c.rejected = c.newCounter("rejected_calls_total", "Calls that were rejected.", "breaker")
	c.trips = c.newCounter("trips_total", "Times that a breaker has opened.", "breaker")
	return c
}

type breakerCollector struct {
	family
	breakers iter.Seq2[string, *breaker.Breaker]

	state, latency, calls, failed, slow, rejected, trips *metric
}

func (c *breakerCollector) Collect(to chan<- prometheus.Metric) {
	for name, b := range c.breakers {
		// A method's name may be a caller's bytes, and one bad label fails the whole scrape.
		if !utf8.ValidString(name) {
			name = strconv.Quote(name)
		}
		s := b.Snapshot()
		for _, state := range []breaker.State{breaker.Closed, breaker.Open, breaker.HalfOpen} {
			to <- c.state.of(oneIf(s.State == state), name, string(state))
		}
		if s.State == breaker.Closed && s.Window.Calls > 0 {
			to <- c.latency.of(s.Latency.Seconds(), name)
		}
		to <- c.calls.of(float64(s.Total.Calls), name)
		to <- c.failed.of(float64(s.Total.Failed), name)
		to <- c.slow.of(float64(s.Total.Slow), name)
		to <- c.rejected.of(float64(s.Rejected), name)
		to <- c.trips.of(float64(s.Trips), name)
	}
}
