package promwatch

import "github.com/prometheus/client_golang/prometheus"

// A family is the metrics of one collector.
type family struct {
	prefix  string
	metrics []*metric
}

type metric struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func (f *family) newGauge(name, help string, labels ...string) *metric {
	m := &metric{prometheus.NewDesc(f.prefix+name, help, labels, nil), prometheus.GaugeValue}
	f.metrics = append(f.metrics, m)
	return m
}

func (f *family) newCounter(name, help string, labels ...string) *metric {
	m := f.newGauge(name, help, labels...)
	m.kind = prometheus.CounterValue
	return m
}

func (f *family) Describe(to chan<- *prometheus.Desc) {
	for _, m := range f.metrics {
		to <- m.desc
	}
}

func (m *metric) of(value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(m.desc, m.kind, value, labels...)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
