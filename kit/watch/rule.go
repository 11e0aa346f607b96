package watch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"
)

// A Rule fires when its signal has been above a threshold for some time. It
// recovers when the signal has been 10% below the threshold (5% for an adaptive
// rule) for as long again, and for at least a second. A rule on RunQueueP99 also
// needs a new slow sample when it fires, so that one hiccup can't fire it.
type Rule struct {
	// Name tells the rule from the others. The default is the signal's name,
	// with "_adaptive" added for an adaptive rule.
	Name   string
	Signal Signal
	// Above is the threshold, in the signal's unit. For an adaptive rule it is
	// the floor: the threshold is never lower, so that an idle service stays quiet.
	// There it defaults to 0.25 for CPU, 0.002 for RunQueueP99 and GCPause, 1,000 for
	// Goroutines, 100 for Threads and 0.05 for GCShare. A gauge has no default.
	Above float64
	// For is how long the signal must stay above the threshold. At 0 a fixed
	// rule fires at once, and an adaptive one after 5 minutes. Make it longer than regular peaks last.
	For time.Duration
	// Adaptive, if set, makes the threshold follow the signal's own average.
	Adaptive *Adaptive
}

// DefaultRules returns the rules "cpu", for CPU use above 85% for 2 s, and
// "run_queue_p99", for a p99 run-queue delay above 5 ms for 2 s.
// A batch job that is meant to use every core fires both: give it other rules.
func DefaultRules() []Rule {
	return []Rule{
		{Name: string(CPU), Signal: CPU, Above: 0.85, For: 2 * time.Second},
		{Name: string(RunQueueP99), Signal: RunQueueP99, Above: 0.005, For: 2 * time.Second},
	}
}

func (r *Rule) complete(f *configErrors, field string, signals []Signal) {
	f.check(slices.Contains(signals, r.Signal), field+".Signal", fmt.Sprintf("%q", r.Signal),
		fmt.Sprintf("one of %q", signals))
	f.check(r.For == 0 || r.For >= time.Millisecond, field+".For", r.For, "0, or at least 1ms")
	f.check(finite(r.Above), field+".Above", r.Above, "a finite number")
	if r.Signal == CPU || r.Signal == GCShare {
		f.check(r.Above <= 1, field+".Above", r.Above, "a share up to 1, such as 0.85")
	}
	if r.Adaptive == nil {
		r.Name = cmp.Or(r.Name, string(r.Signal))
		return
	}
	r.Name = cmp.Or(r.Name, string(r.Signal)+"_adaptive")
	r.For = cmp.Or(r.For, 5*time.Minute)
	r.Above = cmp.Or(r.Above, floors[r.Signal])
	f.check(r.Above > 0, field+".Above", r.Above, "above 0, since it is the adaptive threshold's floor")
	r.Adaptive = r.Adaptive.completed(f, field+".Adaptive")
}

const (
	fixedMargin = 0.10
	// An adaptive threshold is close to the daily peak, where it must still be able to recover.
	adaptiveMargin = 0.05
	minRecovery    = time.Second
)

// An alert is a rule at work.
type alert struct {
	Rule
	baseline     *baseline // nil for a fixed rule
	pendingSince time.Time // since when the signal has been across the threshold, if it is
	firedAt      time.Time
	fired        int64
	firing       atomic.Bool
}

func newAlert(rule Rule) *alert {
	a := &alert{Rule: rule}
	if rule.Adaptive != nil {
		a.baseline = &baseline{Adaptive: *rule.Adaptive, smoothing: rule.For / 5, smoothed: unknown}
	}
	return a
}

// threshold is NaN during the warm-up, so that nothing is above it.
func (a *alert) threshold() float64 {
	if a.baseline == nil {
		return a.Above
	}
	return max(a.Above, a.baseline.Multiple*a.baseline.average())
}

func (a *alert) observe(now time.Time, r reading) (Event, bool) {
	threshold, firing, margin := a.threshold(), a.firing.Load(), fixedMargin
	if a.baseline != nil {
		r.value, margin = a.baseline.observe(now, r.value, threshold, firing), adaptiveMargin
	}
	crossed, wait := r.value > threshold, a.For
	if firing {
		// A percentile can be unknown because hardly anything waits any more.
		low := threshold - margin*math.Abs(threshold)
		crossed, wait = r.value <= low || math.IsNaN(r.value) && r.fresh <= low, max(a.For, minRecovery)
	}
	if !crossed {
		a.pendingSince = time.Time{}
		return Event{}, false
	}
	if a.pendingSince.IsZero() {
		a.pendingSince = now
	}
	// One hiccup can hold a percentile up for a long while, so firing takes fresh evidence too.
	if now.Sub(a.pendingSince) < wait || !firing && r.fresh <= threshold {
		return Event{}, false
	}
	a.pendingSince = time.Time{}
	a.firing.Store(!firing)

	event := Event{Time: now, Kind: Fired, Rule: a.Name, Signal: a.Signal}
	if firing {
		event.Kind = Recovered
		event.Message = fmt.Sprintf("%s has recovered after %v", a.Signal, now.Sub(a.firedAt).Round(time.Second))
		return event, true
	}
	a.firedAt = now
	a.fired++
	event.Value, event.Threshold = r.value, threshold
	event.Message = fmt.Sprintf("%s is %s, above %s", a.Signal, a.Signal.format(r.value), a.Signal.format(threshold))
	if a.For > 0 {
		event.Message += " for " + a.For.String()
	}
	if a.baseline != nil {
		event.Message += "; its average is " + a.Signal.format(a.baseline.average())
	}
	return event, true
}
