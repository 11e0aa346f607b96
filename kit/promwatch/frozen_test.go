package promwatch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/schedscope/schedscope/kit/breaker"
)

// Users' queries and alerts rely on these. A line may be added, but never changed or removed.
const frozenMetrics = `
counter schedscope_breaker_calls_total{breaker}
counter schedscope_breaker_failed_calls_total{breaker}
counter schedscope_breaker_rejected_calls_total{breaker}
counter schedscope_breaker_slow_calls_total{breaker}
counter schedscope_breaker_trips_total{breaker}
counter schedscope_watch_events_dropped_total{}
counter schedscope_watch_events_total{kind}
counter schedscope_watch_rule_fired_total{rule,signal}
gauge schedscope_breaker_state{breaker,state}
gauge schedscope_breaker_window_latency_seconds{breaker}
gauge schedscope_watch_cpu_limit_cores{}
gauge schedscope_watch_cpu_usage_ratio{}
gauge schedscope_watch_forecast_seconds{estimate,signal}
gauge schedscope_watch_gc_cpu_ratio{}
gauge schedscope_watch_rule_firing{rule,signal}
gauge schedscope_watch_rule_threshold{rule,signal}
gauge schedscope_watch_run_queue_delay_p99_seconds{}
gauge schedscope_watch_signal_limit{signal}
gauge schedscope_watch_signal_value{signal}
`

func TestNamesLabelsAndTypesAreFrozen(t *testing.T) {
	b, err := breaker.New(breaker.Config{})
	if err != nil {
		t.Fatal(err)
	}
	_ = b.Do(t.Context(), func(context.Context) error { return nil })
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(newWatchCollector(fullState), NewBreakerCollector(maps.All(map[string]*breaker.Breaker{"a": b})))
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, family := range families {
		var labels []string
		for _, label := range family.GetMetric()[0].GetLabel() {
			labels = append(labels, label.GetName())
		}
		lines = append(lines, fmt.Sprintf("%s %s{%s}", strings.ToLower(family.GetType().String()), family.GetName(), strings.Join(labels, ",")))
	}
	slices.Sort(lines)
	if got := strings.Join(lines, "\n"); got != strings.TrimSpace(frozenMetrics) {
		t.Errorf("got\n%s\nwant%s", got, frozenMetrics)
	}
}
