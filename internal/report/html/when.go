package html

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	// A finding is present from this share of its peak, and strong from that one.
	presentShare, strongShare = 0.25, 0.5
	// margin is the share of the run, or of the peak, that counts as none of it.
	margin = 0.1
	// maxSteps is the most points at which a series may rise, and be said to jump rather than grow.
	maxSteps = 4
)

// when says in words when a finding happened, and returns the stretches of the run to mark.
func (t *timeline) when(series report.Series) (string, []span) {
	if text, stretch, ok := t.rise(series); ok {
		return text, []span{stretch}
	}
	present, strong := t.above(series, presentShare), t.above(series, strongShare)
	switch {
	case len(present) == 0:
		return "", nil
	case t.covered(present) >= 1-margin && t.covered(strong) >= 0.75: // the dips are noise
		return "Throughout the run.", present
	case t.covered(present) >= 1-margin:
		return "Throughout the run, but most " + t.stretches(strong) + ".", strong
	}
	return "Mostly " + t.stretches(present) + ".", present
}

// rise describes a series that climbs and does not fall again, as that of a leak or a deadlock does.
func (t *timeline) rise(series report.Series) (text string, stretch span, ok bool) {
	first, peak := series.Values[0], slices.Max(series.Values)
	steps, highest := 0, first
	for _, value := range series.Values {
		if value < 0.99*highest { // more than rounding
			return "", span{}, false
		}
		if value > highest {
			steps++
			highest = value
		}
	}
	if peak-first <= 2*margin*peak {
		return "", span{}, false
	}
	reaches := func(share float64) float64 {
		level := first + share*(peak-first)
		return series.Seconds[slices.IndexFunc(series.Values, func(value float64) bool { return value >= level })]
	}
	begun, done := reaches(margin/2), reaches(1-margin/2)
	if t.axis().at(done) <= margin {
		return "", span{}, false
	}
	amount := laneValue(peak) + " " + series.Name
	if steps <= maxSteps {
		return "Reaches " + amount + " at " + t.moment(done) + ", and stays there.", span{done, t.End}, true
	}
	if t.axis().at(begun) <= margin {
		begun = t.Start
	}
	text = "Grows from " + t.moment(begun) + ", to " + amount
	if t.axis().at(done) >= 1-margin {
		return text + " at the end.", span{begun, t.End}, true
	}
	return text + " at " + t.moment(done) + ", and stays there.", span{begun, t.End}, true
}

// above returns the stretches of the run in which a series is at least a share of its peak.
func (t *timeline) above(series report.Series, share float64) (spans []span) {
	threshold := share * slices.Max(series.Values)
	for i, value := range series.Values {
		switch held, n := t.holds(series, i), len(spans); {
		case value < threshold || value == 0:
		case n > 0 && spans[n-1].To == held.From:
			spans[n-1].To = held.To
		default:
			spans = append(spans, held)
		}
	}
	return spans
}

// covered is the share of the run that the spans take.
func (t *timeline) covered(spans []span) (share float64) {
	for _, s := range spans {
		share += s.Length() / (t.End - t.Start)
	}
	return share
}

func (t *timeline) stretches(spans []span) string {
	if len(spans) == 1 {
		return "from " + t.moment(spans[0].From) + " to " + t.moment(spans[0].To)
	}
	return fmt.Sprintf("in %d stretches, which cover %s of the run", len(spans), units.Percent(t.covered(spans)))
}

func (t *timeline) moment(seconds float64) string {
	switch {
	case seconds <= t.Start:
		return "the start"
	case seconds >= t.End:
		return "the end"
	}
	return units.Seconds(seconds)
}
