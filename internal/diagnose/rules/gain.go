package rules

import (
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/replay"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// accuracy says how far the estimate of a fix's gain can be trusted. docs/budgets.md has the method.
type accuracy uint8

const (
	// unknown is for a fix that also saves time which the trace puts elsewhere.
	unknown accuracy = iota
	// bound is for a wait that the fix only shortens, or whose next bottleneck the trace does not show.
	bound
	// rough is for CPU that is saved. Samples are noisy, and tracing slows what is saved more than the rest.
	rough
	// precise is for a wait that goes away.
	precise
)

// The time that remains after a fix may be longer or shorter than estimated by a factor of margin. A rough estimate
// errs on the low side, since the fix also saves cache misses and wake-ups that no sample is charged with.
const margin, roughMargin = 1.1, 1.2

// gain estimates what a fix would save, or returns nil if no number is honest. For the run it covers both what the
// path shows and what a replay does.
func (a *analysis) gain(f *finding, c *claim, onPath float64) *report.Gain {
	switch {
	case c.accuracy == unknown:
		return nil
	case f.series != nil &&
		(f.series.Site != nil || f.series.Count < report.MinRequestsForP99 || f.delay.p99Gain < lowSaving):
		return nil
	case f.series != nil:
		return &report.Gain{Of: report.OfP99, High: f.delay.p99Gain}
	case f.basis == ofCPU && (onPath < f.Cost.Value/2 || a.Subject != report.RunSubject):
		noise := 2 * a.CPU.Error(f.Cost.Value)
		return &report.Gain{Of: report.OfCPU, Low: new(max(f.Cost.Value-noise, 0)), High: min(f.Cost.Value+noise, 1)}
	}
	replayed := onPath
	if c.change != nil || len(c.cpu) > 0 {
		replayed = a.Saving(func(s *replay.Scenario) {
			a.removeCPU(s, c.cpu)
			if c.change != nil {
				c.change(s)
			}
		})
	}
	low, high := min(onPath, replayed), max(onPath, replayed)
	if c.accuracy == bound {
		return &report.Gain{Of: report.OfWall, High: high}
	}
	// Some work always remains that the wait hid, so the low end leaves a few points.
	if low = 1 - (1-low)*margin - lowSaving/2; low <= 0 {
		return nil // it would read as a bound, and is none
	}
	if c.accuracy == rough {
		high = max(high, min(c.cpu.Share(), 2*high, 1))
		return &report.Gain{Of: report.OfWall, Low: &low, High: 1 - (1-high)/roughMargin}
	}
	return &report.Gain{Of: report.OfWall, Low: &low, High: 1 - (1-high)/margin}
}

// removeCPU takes some of the profile out of a scenario: from the running of its groups, and from their switches.
func (a *analysis) removeCPU(s *replay.Scenario, cpu model.CPU) {
	var byGroup tally.Sums[*summary.Group]
	for _, one := range cpu {
		if site := a.SwitchSite(one); site != nil {
			s.NoSwitch[site.ID] = s.NoSwitch[site.ID] || one.Share > a.WholeShare(one)/2
		} else if one.Group != nil {
			byGroup.Add(one.Group, one.Share)
		}
	}
	for _, group := range byGroup.Keys {
		s.Work[group.Start.ID] *= max(1-byGroup.Weight[group]/a.Of(group).Share(), 0)
	}
}
