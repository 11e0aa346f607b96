package html

import (
	"math"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// These bound the size of the page.
const (
	maxEndpoints = 20
	maxSlowest   = 3
	maxSpanRows  = 20
)

// minSharedScale is the share of the slowest request under which a typical one can't be seen on the same axis.
const minSharedScale = 0.05

// requestsView is the tables of endpoints above and below the findings, and a closer look at each.
type requestsView struct {
	Above, Below requestTable
	Endpoints    []endpointView
}

type requestTable struct {
	table.RequestList
	// First is the index in Endpoints of the first row.
	First int
}

// Anchor is the index in Endpoints of a row.
func (t requestTable) Anchor(row int) int { return t.First + row }

type endpointView struct {
	report.Endpoint
	Open       bool
	Histogram  *histogram
	Budgets    []budget
	Waterfalls []waterfall
	SpanRows   []spanRow
}

type spanRow struct {
	table.Row
	States []segment
}

// segment is a stretch of a bar that was spent in one state.
type segment struct {
	span
	State report.State
	Label string
}

// newRequests returns nil for a diagnosis with no requests.
func newRequests(paths table.Paths, d *report.Diagnosis) *requestsView {
	if len(d.Requests) == 0 {
		return nil
	}
	above, below := paths.RequestLists(d, table.LeadingEndpoints, maxEndpoints)
	view := &requestsView{Above: requestTable{above, 0}, Below: requestTable{below, len(above.Rows)}}
	shown := slices.Concat(above.Endpoints, below.Endpoints)
	for _, e := range shown {
		view.Endpoints = append(view.Endpoints, newEndpoint(paths, e))
	}
	worst := table.ShownEndpoints(d, 1)[0]
	view.Endpoints[slices.IndexFunc(shown, func(e report.Endpoint) bool { return e.Name == worst.Name })].Open = true
	return view
}

func newEndpoint(paths table.Paths, e report.Endpoint) endpointView {
	view := endpointView{Endpoint: e, Histogram: newHistogram(e)}
	add := func(title string, parts []report.Part) {
		if len(parts) > 0 {
			view.Budgets = append(view.Budgets, newBudget(paths, title, "", parts))
		}
	}
	add("Typical requests spend their time", e.Typical)
	if len(e.Excess) > 0 {
		add("Slow requests spend their extra time", e.Excess)
	} else {
		add("Slow requests spend their time", e.Slow)
	}

	slowest := e.Slowest[:min(len(e.Slowest), maxSlowest)]
	longest := 0.0
	for _, request := range slowest {
		longest = max(longest, request.Seconds)
	}
	if e.Median != nil {
		longest = max(longest, e.Median.Seconds)
		title, axisSeconds := "A typical request", longest
		if e.Median.Seconds < minSharedScale*longest {
			title, axisSeconds = "A typical request, magnified", e.Median.Seconds
		}
		view.Waterfalls = append(view.Waterfalls, newWaterfall(paths, title, *e.Median, axisSeconds))
	}
	for i, request := range slowest {
		title := [maxSlowest]string{"The slowest", "The second slowest", "The third slowest"}[i]
		view.Waterfalls = append(view.Waterfalls, newWaterfall(paths, title, request, longest))
	}

	for i, row := range table.Spans(e).Rows[:min(len(e.Spans), maxSpanRows)] {
		view.SpanRows = append(view.SpanRows, spanRow{row, stacked(table.ByState(e.Spans[i].Parts))})
	}
	return view
}

// stacked lays parts end to end.
func stacked(parts []report.Part) (segments []segment) {
	from := 0.0
	for _, part := range parts {
		label := units.Percent(part.Share) + " " + table.Activity(part)
		segments = append(segments, segment{span{from, from + part.Share}, part.State, label})
		from += part.Share
	}
	return segments
}

// histogram is the latencies of an endpoint. Both axes are logarithmic, or the slow few could not be seen.
type histogram struct {
	Bars        []histogramBar
	Ticks       []tick
	Percentiles []tick
}

type histogramBar struct {
	span
	Top, Height float64
	Label       string
}

// newHistogram returns nil if there is nothing to draw.
func newHistogram(e report.Endpoint) *histogram {
	buckets := slices.DeleteFunc(slices.Clone(e.Distribution), func(b report.LatencyBucket) bool {
		return b.UpToSeconds <= 0
	})
	if len(buckets) == 0 {
		return nil
	}
	// The first bucket has no lower edge, so it is drawn as wide as the second.
	from := buckets[0].UpToSeconds / 2
	if len(buckets) > 1 {
		from = max(from, buckets[0].UpToSeconds*buckets[0].UpToSeconds/buckets[1].UpToSeconds)
	}
	x := scale{low: from, high: buckets[len(buckets)-1].UpToSeconds, log: true}
	tallest := 1
	for _, bucket := range buckets {
		tallest = max(tallest, bucket.Count)
	}
	const tickSpacing = 0.16
	h := &histogram{}
	lastTick := -tickSpacing / 2
	for _, bucket := range buckets {
		edge := tick{x.at(bucket.UpToSeconds), units.Seconds(bucket.UpToSeconds)}
		if bucket.Count > 0 {
			height := math.Log1p(float64(bucket.Count)) / math.Log1p(float64(tallest))
			label := units.Plural(bucket.Count, "request") + " up to " + edge.Label
			h.Bars = append(h.Bars, histogramBar{span{x.at(from), edge.At}, 1 - height, height, label})
		}
		if edge.At-lastTick >= tickSpacing {
			h.Ticks = append(h.Ticks, edge)
			lastTick = edge.At
		}
		from = bucket.UpToSeconds
	}
	h.Percentiles = []tick{{x.at(e.P50Seconds), "p50"}}
	if e.P99Seconds > 0 {
		h.Percentiles = append(h.Percentiles, tick{x.at(e.P99Seconds), "p99"})
	}
	return h
}
