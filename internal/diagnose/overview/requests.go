package overview

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	// detailedEndpoints have waterfalls. That many fill a page, and keep a saved report small.
	detailedEndpoints = 12
	// The slow requests are set beside the typical ones only if they take this much longer.
	minSlowdown = 1.2
)

func addRequests(d *report.Diagnosis, m *model.Model) {
	d.SetApart = report.SetApart(m.Latency.SetApart)
	for i, series := range m.Latency.Endpoints {
		if m.Endpoint == nil || slices.Contains(m.Endpoints, series) {
			d.Requests = append(d.Requests, endpoint(m, series, i < detailedEndpoints))
		}
	}
	if flagged := m.Latency.Flagged; flagged != nil {
		d.Flagged = &report.FlaggedRequest{
			Name: flagged.Name, Request: request(m, flagged.Samples[0]),
			Parts: newBudget(m).addSamples(flagged.Samples).parts(),
		}
	}
}

func endpoint(m *model.Model, series *latency.Series, detailed bool) report.Endpoint {
	typical := newBudget(m).addSamples(series.Between(0.45, 0.55))
	slow := newBudget(m).addSamples(series.Between(0.99, 1))
	e := report.Endpoint{
		Name: series.Name, Count: series.Count, Partial: series.Partial,
		P50Seconds: series.Quantile(0.5).Seconds(), MaxSeconds: series.Quantile(1).Seconds(),
		Typical: typical.parts(), Slow: slow.parts(),
	}
	if series.Count >= report.MinRequestsForP99 {
		e.P99Seconds = series.Quantile(0.99).Seconds()
	}
	if slow.rows.Total >= minSlowdown*typical.rows.Total {
		e.Excess = excess(slow, typical)
	}
	for _, bucket := range series.Buckets {
		e.Distribution = append(e.Distribution, report.LatencyBucket{UpToSeconds: bucket.UpTo.Seconds(), Count: bucket.Count})
	}
	for _, span := range series.Spans {
		e.Spans = append(e.Spans, spanSummary(m, span))
	}
	if detailed {
		addWaterfalls(&e, m, series)
	}
	return e
}

// excess divides what the slow requests spend beyond the typical ones. What they spend less of is left out.
func excess(slow, typical *budget) []report.Part {
	more := *slow
	more.rows = tally.Sums[row]{}
	for _, r := range slow.rows.Keys {
		more.rows.Add(r, max(slow.rows.Weight[r]-typical.rows.Weight[r], 0))
	}
	return more.parts()
}

func spanSummary(m *model.Model, span *latency.Span) report.SpanSummary {
	b := newBudget(m)
	for _, part := range span.Paths.Parts {
		b.add(m.Part(part), part.Time.Seconds())
	}
	mean := span.Total.Seconds() / float64(max(span.Count, 1))
	return report.SpanSummary{Name: span.Name, Depth: span.Depth, Count: span.Count, MeanSeconds: mean, Parts: b.parts()}
}

func addWaterfalls(e *report.Endpoint, m *model.Model, series *latency.Series) {
	withSteps := slices.DeleteFunc(slices.Clone(series.Samples), func(s *latency.Sample) bool { return len(s.Steps) == 0 })
	if len(withSteps) == 0 {
		return
	}
	median, nearest := series.Quantile(0.5), withSteps[0]
	for _, sample := range slices.Backward(withSteps) {
		if len(e.Slowest) < latency.Slowest {
			e.Slowest = append(e.Slowest, request(m, sample))
		}
		if (sample.Latency - median).Abs() < (nearest.Latency - median).Abs() {
			nearest = sample
		}
	}
	e.Median = new(request(m, nearest))
}

func request(m *model.Model, sample *latency.Sample) report.Request {
	r := report.Request{
		StartSeconds: sample.Start.Seconds(), Seconds: sample.Latency.Seconds(), Goroutine: int64(sample.G),
		Steps: []report.Step{},
	}
	described := map[*wakegraph.Part]report.Part{}
	for _, step := range sample.Steps {
		length := step.End - step.Start
		part, ok := described[step.Part]
		if !ok {
			part = single(m, step.Part)
			described[step.Part] = part
		}
		part.Share = tally.Ratio(length, sample.Latency)
		next := report.Step{
			Part:          part,
			OffsetSeconds: (step.Start - sample.Start).Seconds(), Seconds: length.Seconds(),
			Goroutine: int64(step.G), Woke: int64(step.Woke),
		}
		r.Steps = append(r.Steps, next)
	}
	for _, span := range sample.Spans {
		r.Spans = append(r.Spans, report.Span{
			Name: span.Name, Depth: span.Depth,
			OffsetSeconds: (span.Start - sample.Start).Seconds(), Seconds: (span.End - span.Start).Seconds(),
		})
	}
	return r
}
