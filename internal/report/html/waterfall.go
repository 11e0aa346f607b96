package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// These bound the size of a waterfall.
const (
	maxWaterfallRows = 10
	maxSegments      = 100
	maxWakes         = 2
)

// waterfall is the critical path of one request. Steps that spend time in the same way share a row.
type waterfall struct {
	report.Request
	Title string
	// Rows are the spans and then the steps, each in the order that they began.
	Rows  []waterfallRow
	Ticks []tick
}

type waterfallRow struct {
	Name, Where string
	IsSpan      bool
	Seconds     float64
	Segments    []segment
	// Wakes are the moments at which another goroutine's step ended by waking the next on the path.
	Wakes []tick
}

// WhoWoke names the first of a row's wakes.
func (r waterfallRow) WhoWoke() string {
	var wakes []string
	for _, wake := range r.Wakes {
		if !slices.Contains(wakes, wake.Label) {
			wakes = append(wakes, wake.Label)
		}
	}
	if len(wakes) > maxWakes {
		wakes = append(wakes[:maxWakes], fmt.Sprintf("and %d more", len(wakes)-maxWakes))
	}
	return strings.Join(wakes, ", ")
}

// newWaterfall draws a request on an axis of axisSeconds, which the requests of one endpoint share.
func newWaterfall(paths table.Paths, title string, request report.Request, axisSeconds float64) waterfall {
	axis := scale{high: axisSeconds}
	stretch := func(offset, seconds float64) span { return span{axis.at(offset), axis.at(offset + seconds)} }
	label := func(offset, seconds float64) string { return units.Seconds(seconds) + " from " + offsetLabel(offset) }

	var spans rowSet
	for _, s := range request.Spans {
		name := strings.Repeat("· ", min(max(s.Depth, 0), maxWaterfallRows)) + s.Name
		row := spans.row(waterfallRow{Name: name, IsSpan: true})
		row.Seconds += s.Seconds
		spans.draw(row, segment{span: stretch(s.OffsetSeconds, s.Seconds), Label: label(s.OffsetSeconds, s.Seconds)})
	}
	var steps rowSet
	for _, step := range request.Steps {
		row := steps.row(waterfallRow{Name: table.Activity(step.Part), Where: paths.Where(step.Part)})
		row.Seconds += step.Seconds
		at := stretch(step.OffsetSeconds, step.Seconds)
		text := fmt.Sprintf("%s, in goroutine %d", label(step.OffsetSeconds, step.Seconds), step.Goroutine)
		if steps.draw(row, segment{at, step.State, text}) && step.Woke != 0 {
			row.Wakes = append(row.Wakes, tick{at.To, wakeLabel(step, request)})
		}
	}
	return waterfall{
		Request: request, Title: title, Ticks: axis.ticks(5, offsetLabel),
		Rows: append(spans.longest("other spans"), steps.longest("everything else")...),
	}
}

func offsetLabel(seconds float64) string {
	if seconds == 0 {
		return "0"
	}
	return units.Seconds(seconds)
}

func wakeLabel(step report.Step, request report.Request) string {
	if step.Woke == request.Goroutine {
		return fmt.Sprintf("goroutine %d woke the request", step.Goroutine)
	}
	return fmt.Sprintf("goroutine %d woke %d", step.Goroutine, step.Woke)
}

// rowSet collects rows by their name and place.
type rowSet struct {
	rows     []*waterfallRow
	segments int
}

func (s *rowSet) row(like waterfallRow) *waterfallRow {
	for _, row := range s.rows {
		if row.Name == like.Name && row.Where == like.Where {
			return row
		}
	}
	s.rows = append(s.rows, &like)
	return &like
}

// draw adds a segment to a row. Past maxSegments it adds only those that are wide enough to be seen.
func (s *rowSet) draw(row *waterfallRow, drawn segment) bool {
	if s.segments >= maxSegments && drawn.Length() < 1.0/maxSegments {
		return false
	}
	s.segments++
	row.Segments = append(row.Segments, drawn)
	return true
}

// longest returns the rows with the most time, in their order, and merges the others into a last one.
func (s *rowSet) longest(restName string) (rows []waterfallRow) {
	byTime := slices.SortedStableFunc(slices.Values(s.rows), func(a, b *waterfallRow) int {
		return cmp.Compare(b.Seconds, a.Seconds)
	})
	kept := byTime[:min(len(byTime), maxWaterfallRows)]
	rest := waterfallRow{Name: restName}
	for _, row := range s.rows {
		if slices.Contains(kept, row) {
			rows = append(rows, *row)
			continue
		}
		rest.IsSpan = row.IsSpan
		rest.Seconds += row.Seconds
		rest.Segments = append(rest.Segments, row.Segments...)
	}
	if len(kept) < len(s.rows) {
		rows = append(rows, rest)
	}
	return rows
}
