package html

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	// A lane is drawn in these units, and stretched to fit.
	laneWidth, laneHeight = 1000, 100
	// maxFindingLanes are always shown. The others appear when they are chosen.
	maxFindingLanes = 3
	// A scale that reached further above the peak for GOMAXPROCS would flatten the lane.
	maxHeadroom = 4
)

// timeline has one lane for each series, so that none has to be told from another by colour.
type timeline struct {
	Start, End float64
	Step       float64
	Untimed    bool // a log's records have no times, and the axis counts points
	Lanes      []lane
	Ticks      []tick
}

type lane struct {
	Title, About, Class string
	Finding             int // its number, or 0
	Spare               bool
	Top, Usual          string
	Flat                bool // it is zero throughout
	Area                string
	Limit               *tick
	Marks               string
	Data                laneData
}

// laneData is what the script reads for hover values.
type laneData struct {
	Seconds []float64 `json:"seconds"`
	Values  []float64 `json:"values"`
	Share   bool      `json:"share"`
	// Peak is set if the lane is summarised by its maximum, and not by its mean.
	Peak bool `json:"peak"`
}

type laneStyle struct {
	class, about string
	// procs draws GOMAXPROCS if it is in range, and toProcs has the range reach it.
	procs, toProcs, share bool
}

var laneStyles = map[string]laneStyle{
	report.RunningSeries:     {class: "running", about: "goroutines on a core (P)", procs: true, toProcs: true},
	report.RunnableSeries:    {class: "runnable", about: "waiting for a core", procs: true, toProcs: true},
	report.BlockedSeries:     {class: "blocked", about: "goroutines, idle ones too"},
	report.SyscallSeries:     {class: "syscall", about: "goroutines"},
	report.ThreadsSeries:     {class: "blocked minor", about: "OS threads seen so far", procs: true},
	report.MarkingSeries:     {class: "gc minor", about: "of the time", share: true},
	report.PausedSeries:      {class: "gc minor", about: "of the time", share: true},
	report.IdleProcsSeries:   {class: "running", procs: true, toProcs: true},
	report.GlobalQueueSeries: {class: "runnable", about: "goroutines waiting for a core"},
	report.LocalQueuesSeries: {class: "runnable", about: "goroutines waiting for a core"},
}

// newTimeline also tells each card when its finding happened. It returns nil if there is nothing to draw.
func newTimeline(d *report.Diagnosis, cards []card) *timeline {
	all := slices.DeleteFunc(slices.Clone(d.Timeline), func(s report.Series) bool { return len(s.Values) == 0 })
	if len(all) == 0 {
		return nil
	}
	t := &timeline{Start: math.Inf(1)}
	for n, series := range all {
		if len(series.Seconds) == 0 {
			t.Untimed, series.Seconds = true, make([]float64, len(series.Values))
			for i := range series.Seconds {
				series.Seconds[i] = float64(i)
			}
			all[n] = series
		}
		t.Start, t.End = min(t.Start, series.Seconds[0]), max(t.End, slices.Max(series.Seconds))
		for i, at := range series.Seconds[1:] {
			if step := at - series.Seconds[i]; step > 0 && (t.Step == 0 || step < t.Step) {
				t.Step = step
			}
		}
	}
	if t.End = max(t.End, t.Start+d.Totals.Seconds); t.End <= t.Start {
		return nil
	}
	if d.Totals.Samples > 0 { // a log's last sample holds for as long as the others
		t.End += t.Step
	}
	t.Ticks = t.axis().ticks(6, t.word)
	for i := range cards {
		if c := &cards[i]; c.When != nil && len(c.When.Seconds) > 0 {
			l := t.lane(*c.When, laneStyle{class: "finding-lane minor", about: c.When.Name}, 0)
			l.Title, l.Finding, l.Spare = fmt.Sprintf("%d. %s", c.Number, c.Kind), c.Number, i >= maxFindingLanes
			var spans []span
			c.Happened, spans = t.when(*c.When)
			for _, s := range spans {
				l.Marks += fmt.Sprintf("M%s 0H%sV%dH%[1]sz", t.x(s.From), t.x(s.To), laneHeight)
			}
			t.Lanes = append(t.Lanes, l)
		}
	}
	for _, series := range all {
		t.Lanes = append(t.Lanes, t.lane(series, laneStyles[series.Name], d.Totals.GOMAXPROCS))
	}
	return t
}

func (t *timeline) axis() scale { return scale{low: t.Start, high: t.End} }

func (t *timeline) x(seconds float64) string { return number(laneWidth*t.axis().at(seconds), 2) }

func (t *timeline) word(seconds float64) string {
	if t.Untimed {
		return number(seconds, 1)
	}
	if t.End < 1 {
		return number(1000*seconds, 3) + " ms"
	}
	return number(seconds, 3) + " s"
}

// holds returns the time for which a point of a series holds.
func (t *timeline) holds(series report.Series, i int) span {
	if i+1 < len(series.Seconds) {
		return span{series.Seconds[i], series.Seconds[i+1]}
	}
	return span{series.Seconds[i], t.End}
}

func (t *timeline) lane(series report.Series, style laneStyle, procs int) lane {
	peak := slices.Max(series.Values)
	top := math.Ceil(peak)
	if unit := math.Pow(10, math.Floor(math.Log10(peak))-1); unit > 1 {
		top = math.Ceil(peak/unit) * unit
	}
	if peak < 1 && style.share {
		top = roundUp(peak)
	}
	switch {
	case style.toProcs && float64(procs) <= maxHeadroom*max(top, 1):
		top = max(top, float64(procs))
	case style.toProcs:
		style.about = strings.TrimPrefix(style.about+", ", ", ") + "far below GOMAXPROCS " + units.Count(procs)
	}
	word := laneValue
	if style.share {
		word = func(share float64) string { return units.About(100*share) + "%" }
	}
	height := scale{high: top}
	l := lane{
		Title: series.Name, About: style.about, Class: style.class, Top: word(top), Flat: peak == 0,
		Data: laneData{series.Seconds, series.Values, style.share, series.Name == report.ThreadsSeries},
	}
	if at := float64(procs) / top; style.procs && procs > 0 && at <= 1 && !l.Flat {
		l.Limit = &tick{1 - at, "GOMAXPROCS " + units.Count(procs)}
	}
	var path strings.Builder
	var sum float64
	for i, value := range series.Values {
		held := t.holds(series, i)
		sum += value * held.Length()
		fmt.Fprintf(&path, "V%sH%s", number(laneHeight*(1-height.at(value)), 1), t.x(held.To))
	}
	l.Area = fmt.Sprintf("M%s %d%sV%[2]d", t.x(series.Seconds[0]), laneHeight, &path)
	l.Usual = "mean " + word(sum/(t.End-t.Start))
	if l.Data.Peak {
		l.Usual = "max " + word(peak)
	}
	return l
}

func laneValue(value float64) string {
	switch {
	case value >= 100:
		return units.Count(int64(math.Round(value)))
	case value > 0 && value < 0.01:
		return "<0.01"
	}
	return units.About(value)
}
