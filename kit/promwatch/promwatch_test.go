package promwatch

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/schedscope/schedscope/kit/breaker"
	"github.com/schedscope/schedscope/kit/watch"
)

// wantSamples lints the collector, and compares what a scrape gives, less comments and the prefix.
func wantSamples(t *testing.T, c prometheus.Collector, prefix, want string) {
	t.Helper()
	if problems, err := testutil.CollectAndLint(c); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v %v", problems, err)
	}
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(c)
	response := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(response.Body.String())), func(line string) bool { return line[0] == '#' })
	if got := strings.ReplaceAll("\n"+strings.Join(lines, ""), "\n"+prefix, "\n"); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// fullState has something for every metric.
func fullState() watch.State {
	now, threshold := time.Now(), 0.85
	return watch.State{
		Time: now, CPULimit: 1.5,
		Values: map[watch.Signal]float64{
			watch.CPU: 0.9, watch.RunQueueP99: 0.02, watch.GCShare: 0.1, watch.Goroutines: 7, watch.Threads: 5, watch.GCPause: 0.001, `pool "a"`: 3,
		},
		Limits:        map[watch.Signal]float64{`pool "a"`: 50},
		Rules:         []watch.RuleState{{Name: "cpu", Signal: watch.CPU, Threshold: &threshold, Firing: true, Fired: 2}, {Name: "warming", Signal: watch.Threads}},
		Forecasts:     []watch.Forecast{{Signal: watch.Goroutines, Earliest: now.Add(-time.Second), Likely: now.Add(time.Minute), Latest: now.Add(time.Hour)}},
		EventCounts:   map[watch.Kind]int64{watch.Fired: 2},
		EventsDropped: 4,
	}
}

func TestWatchMetrics(t *testing.T) {
	wantSamples(t, newWatchCollector(fullState), "schedscope_watch_", `
cpu_limit_cores 1.5
cpu_usage_ratio 0.9
events_dropped_total 4
events_total{kind="fired"} 2
forecast_seconds{estimate="earliest",signal="goroutines"} 0
forecast_seconds{estimate="latest",signal="goroutines"} 3600
forecast_seconds{estimate="likely",signal="goroutines"} 60
gc_cpu_ratio 0.1
rule_fired_total{rule="cpu",signal="cpu"} 2
rule_fired_total{rule="warming",signal="threads"} 0
rule_firing{rule="cpu",signal="cpu"} 1
rule_firing{rule="warming",signal="threads"} 0
rule_threshold{rule="cpu",signal="cpu"} 0.85
run_queue_delay_p99_seconds 0.02
signal_limit{signal="pool \"a\""} 50
signal_value{signal="pool \"a\""} 3
`)
}

func TestUnknownIsAbsent(t *testing.T) {
	w, err := watch.Start(watch.Config{})
	if err != nil {
		t.Fatal(err)
	}
	w.Stop()
	c := NewCollector(w)
	if testutil.CollectAndCount(c, "schedscope_watch_run_queue_delay_p99_seconds") != 0 || testutil.CollectAndCount(c, "schedscope_watch_rule_firing") != 2 {
		t.Error("want two rules, and no delay from a single sample")
	}
}

func TestBreakerMetrics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, err := breaker.New(breaker.Config{MinCalls: 3})
		if err != nil {
			t.Fatal(err)
		}
		c := NewBreakerCollector(maps.All(map[string]*breaker.Breaker{"a\xff": b}))
		_ = b.Do(t.Context(), func(context.Context) error { time.Sleep(time.Second); return nil })
		if testutil.CollectAndCount(c, "schedscope_breaker_window_latency_seconds") != 1 {
			t.Error("a closed breaker with a call shows no latency")
		}
		for range 6 {
			_ = b.Do(t.Context(), func(context.Context) error { return errors.New("broken") })
		}
		wantSamples(t, c, "schedscope_breaker_", strings.ReplaceAll(`
calls_total{NAME} 3
failed_calls_total{NAME} 2
rejected_calls_total{NAME} 4
slow_calls_total{NAME} 1
state{NAME,state="closed"} 0
state{NAME,state="half-open"} 0
state{NAME,state="open"} 1
trips_total{NAME} 1
`, "NAME", `breaker="\"a\\xff\""`))
	})
}
