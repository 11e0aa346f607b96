package watch

import (
	"cmp"
	"math"
	"time"
)

// Adaptive makes a [Rule]'s threshold a multiple of the signal's own average.
// A field left at zero takes its default.
//
// The signal is smoothed over a fifth of [Rule.For] before it is compared, so
// that noise neither starts an alert nor interrupts one. Time in an incident
// stays out of the average: a lasting rise keeps the rule firing until a restart.
// An incident during the warm-up does count. The average is not kept across restarts.
type Adaptive struct {
	// Multiple is above 1. The default, 1.3, suits a daily cycle of up to ±20%.
	// A wider cycle needs a larger one.
	Multiple float64
	// Window is how much healthy time is averaged. The default is 24 hours.
	Window time.Duration
	// WarmUp is how long the signal must have been known before the rule can
	// fire. The default is an hour, or Window if that is shorter.
	WarmUp time.Duration
}

// floors are levels below which a rise is not worth anyone's attention.
var floors = map[Signal]float64{CPU: 0.25, RunQueueP99: 0.002, Goroutines: 1000, Threads: 100, GCShare: 0.05, GCPause: 0.002}

func (a Adaptive) completed(f *configErrors, field string) *Adaptive {
	a.Multiple = cmp.Or(a.Multiple, 1.3)
	a.Window = cmp.Or(a.Window, 24*time.Hour)
	a.WarmUp = cmp.Or(a.WarmUp, min(time.Hour, a.Window))
	f.check(finite(a.Multiple) && a.Multiple > 1, field+".Multiple", a.Multiple, "above 1")
	f.check(a.Window >= time.Second, field+".Window", a.Window, "at least 1s")
	f.check(a.WarmUp >= time.Millisecond, field+".WarmUp", a.WarmUp, "at least 1ms")
	return &a
}

// parts is how many pieces a baseline's window has. The oldest leaves as a whole.
const parts = 96

// An area is a signal summed over time.
type area struct {
	sum  float64
	time time.Duration
}

func (a *area) add(b area) { a.sum += b.sum; a.time += b.time }

// A baseline is a signal's average over its latest healthy time.
type baseline struct {
	Adaptive
	smoothing time.Duration
	smoothed  float64
	last      time.Time

	full    []area // the oldest first
	fullSum area
	filling area
	// held is a spell above the threshold. It is an incident if the rule comes to
	// fire. If not it counts, or a signal with regular peaks would lower its own threshold.
	held    area
	learned time.Duration
}

// average is NaN during the warm-up.
func (b *baseline) average() float64 {
	if b.learned < b.WarmUp {
		return unknown
	}
	return (b.fullSum.sum + b.filling.sum) / (b.fullSum.time + b.filling.time).Seconds()
}

// observe learns from a value, and returns it smoothed.
func (b *baseline) observe(now time.Time, value, threshold float64, firing bool) float64 {
	elapsed := now.Sub(cmp.Or(b.last, now))
	b.last = now
	switch {
	case math.IsNaN(value):
		b.smoothed, b.held = unknown, area{}
		return unknown
	case math.IsNaN(b.smoothed):
		b.smoothed = value
	default:
		b.smoothed += (value - b.smoothed) * -math.Expm1(-elapsed.Seconds()/b.smoothing.Seconds())
	}
	b.held.add(area{value * elapsed.Seconds(), elapsed})
	switch {
	case firing:
		b.held = area{}
	case b.smoothed > threshold:
	default:
		b.learn(b.held)
		b.held = area{}
	}
	return b.smoothed
}

func (b *baseline) learn(healthy area) {
	b.learned += healthy.time
	if b.filling.add(healthy); b.filling.time < b.Window/parts {
		return
	}
	b.full, b.filling, b.fullSum = append(b.full, b.filling), area{}, area{}
	for i := len(b.full) - 1; i >= 0; i-- {
		if b.fullSum.add(b.full[i]); b.fullSum.time >= b.Window {
			b.full = b.full[i:]
			return
		}
	}
}
