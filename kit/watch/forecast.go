package watch

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// A Forecast says when a signal reaches its limit, if it keeps rising as it has.
//
// The trend is a Theil–Sen line through 120 means over half of [Config.Horizon]. It counts
// only if the signal gains evenly through all five stretches of that time, so noise, spikes,
// steps and a fast saw-tooth give none. One tooth of a slow saw looks like a leak. A leak
// that begins after the start takes up to half a horizon to be announced.
type Forecast struct {
	Signal Signal    `json:"signal"`
	Limit  float64   `json:"limit"`
	Likely time.Time `json:"likely"`
	// Earliest and Latest are where the fastest and the slowest part of the rise
	// lead. They are no confidence interval: the future need not be like the past.
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
}

const (
	// A trend rests on at most this many points, each the mean of some samples.
	maxPoints = 120
	minPoints = 20
	// An announced forecast stands until the limit is this many horizons away, so that it doesn't flap.
	farHorizons = 1.5
	// It is withdrawn after this many points in a row without one.
	missesToEnd = 12
)

// A trend forecasts one signal.
type trend struct {
	signal  Signal
	limit   float64
	horizon time.Duration

	origin time.Time
	next   time.Time // when the point being gathered is due
	sum    point
	summed float64
	points []point

	forecast *Forecast     // nil unless announced
	again    time.Duration // announce it anew when the limit is this near
	misses   int
}

func (t *trend) observe(now time.Time, value float64) (Event, bool) {
	span := t.horizon / 2
	if t.origin.IsZero() {
		t.origin = now
	}
	at := now.Sub(t.origin).Seconds()
	if !math.IsNaN(value) {
		t.sum, t.summed = point{t.sum.at + at, t.sum.value + value}, t.summed+1
	}
	if now.Before(t.next) {
		return Event{}, false
	}
	t.next = now.Add(span / maxPoints)
	known := t.summed > 0
	if known {
		t.points = append(t.points, point{t.sum.at / t.summed, t.sum.value / t.summed})
		t.sum, t.summed = point{}, 0
	}
	t.points = slices.DeleteFunc(t.points, func(p point) bool { return at-p.at > span.Seconds() })

	if known && t.points[len(t.points)-1].value >= t.limit {
		if t.forecast != nil {
			// Or noise around the limit would announce the same rise again and again.
			t.points = nil
		}
		return t.end(now, "has reached its limit of")
	}
	enough := len(t.points) >= minPoints && at-t.points[0].at >= span.Seconds()/2
	if known && enough {
		if rise, ok := steadyRise(t.points, at); ok {
			reach := t.horizon.Seconds()
			if t.forecast != nil {
				reach *= farHorizons
			}
			if max(t.limit-rise.level, 0)/rise.slope <= reach {
				return t.announce(now, rise)
			}
		}
	}
	if t.misses++; t.misses < missesToEnd {
		return Event{}, false
	}
	return t.end(now, "is no longer heading for its limit of")
}

// announce updates the forecast. That is an event at first, and up to three more times as the time left halves.
func (t *trend) announce(now time.Time, r rise) (Event, bool) {
	left := func(slope float64) time.Duration { return seconds(max(t.limit-r.level, 0) / slope) }
	in, soonest, latest := left(r.slope), left(r.fastest), left(r.slowest)
	known := t.forecast != nil
	t.forecast, t.misses = &Forecast{t.signal, t.limit, now.Add(in), now.Add(soonest), now.Add(latest)}, 0
	if known && in >= t.again {
		return Event{}, false
	}
	if t.again = in / 2; t.again < t.horizon/10 {
		t.again = 0
	}
	return Event{
		Time: now, Kind: Forecasted, Signal: t.signal, Value: r.level, Forecast: *t.forecast,
		Message: fmt.Sprintf("%s is %s, and will reach its limit of %s in %s",
			t.signal, t.signal.format(r.level), t.signal.format(t.limit), roughly(in, soonest, latest)),
	}, true
}

func (t *trend) end(now time.Time, why string) (Event, bool) {
	if t.forecast == nil {
		return Event{}, false
	}
	t.forecast = nil
	return Event{
		Time: now, Kind: ForecastEnded, Signal: t.signal, Message: fmt.Sprint(t.signal, " ", why, " ",
			t.signal.format(t.limit)),
	}, true
}
