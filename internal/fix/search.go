package fix

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/fix/printed"
	"github.com/schedscope/schedscope/internal/fix/rewrite"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

const (
	// nearlyAll is the part of the best gain that a smaller change must get, to be chosen in its place.
	nearlyAll = 0.95
	// leastGain is about the least that a few runs can show. A curve that rises by less has flattened.
	leastGain = 0.02
	// clearGain is beyond what noise makes of one run.
	clearGain = 0.15
	// mostSlowdown is the wall time that may be given up to save CPU.
	mostSlowdown = 0.05
	// The rounds that draw the curve: at most mostCurveRounds, and more than leastCurveRounds only within curveTime.
	leastCurveRounds, mostCurveRounds = 2, 6
	curveTime                         = 8 * time.Second
)

// candidate is one option of a change.
type candidate struct {
	measured
	option   rewrite.Option
	edits    patch.Patch
	rejected *rejection
	output   printed.Comparison // of its last run
	tests    report.Check
}

func (c *candidate) reject(check, reason string) error {
	c.rejected = &rejection{check, reason}
	return c.rejected
}

// search finds the option of one change that is worth confirming. The best of several noisy results is
// flattered by its luck, so these runs only choose.
type search struct {
	*session
	finding report.Finding
	change  rewrite.Change
	score   report.Quantity
	// candidates has nil for an option that was not tried.
	candidates []*candidate
}

// scoreFor is what the finding costs. A metric or a benchmark is scored whatever the finding.
func (s *session) scoreFor(finding report.Finding, change rewrite.Change) report.Quantity {
	costsCPU := change.SavesCPU || finding.Gain != nil && finding.Gain.Of == report.OfCPU
	if s.score == report.WallTime && costsCPU {
		return report.CPUTime
	}
	if s.score == report.WallTime && finding.Gain != nil && finding.Gain.Of == report.OfP99 {
		s.note(
			"A finding about latency was scored by wall time. " +
				"To score the latency, have --metric find it in the load's output.",
		)
	}
	return s.score
}

func scoredAt(readings []trial.Reading) int {
	return slices.IndexFunc(readings, func(r trial.Reading) bool { return r.Scored })
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return stats.Summarize(values).Median
}

// gain is the share of the score that a candidate saves, or adds where more is better.
func (s *search) gain(c *candidate) float64 {
	before, after := s.current.median(s.score), c.median(s.score)
	if s.score.HigherIsBetter {
		before, after = -before, -after
	}
	if before == after {
		return 0
	}
	return (before - after) / max(math.Abs(before), math.Abs(after))
}

// viable lists the candidates that have passed every check so far, the smallest change first.
func (s *search) viable() (viable []*candidate) {
	for _, c := range s.candidates {
		switch {
		case c == nil:
		case c.rejected == nil && len(c.readings) > 0:
			viable = append(viable, c)
		case s.change.Numeric:
			return viable
		}
	}
	return viable
}

// slower reports whether a candidate buys CPU with wall time, by more than the margin.
func (s *search) slower(c *candidate, margin float64) bool {
	return s.score == report.CPUTime && c.median(report.WallTime) > (1+margin)*s.current.median(report.WallTime)
}

// best returns the candidate with the largest gain, or nil if there is none.
func (s *search) best() (best *candidate) {
	viable := s.viable()
	fast := slices.DeleteFunc(slices.Clone(viable), func(c *candidate) bool { return s.slower(c, mostSlowdown) })
	if len(fast) > 0 {
		viable = fast
	}
	for _, c := range viable {
		if best == nil || s.gain(c) > s.gain(best) {
			best = c
		}
	}
	return best
}

// choice is the smallest change that gets nearly all of the best one's gain, or that can't be told from it.
func (s *search) choice() *candidate {
	best := s.best()
	if best == nil || s.gain(best) <= 0 {
		return best
	}
	values := best.values(s.score)
	noise := (slices.Max(values) - slices.Min(values)) / 2 / max(math.Abs(s.current.median(s.score)),
		math.Abs(median(values)))
	enough := s.gain(best) - max((1-nearlyAll)*s.gain(best), min(noise, 2*(1-nearlyAll)*s.gain(best)))
	good := slices.DeleteFunc(s.viable(), func(c *candidate) bool {
		return c != best && (s.gain(c) < enough || s.slower(c, mostSlowdown))
	})
	if s.change.Sort == report.ChangeSetting { // the smallest is the one that takes the least memory
		return slices.MinFunc(good, func(a, b *candidate) int {
			return cmp.Compare(a.median(report.PeakMemory), b.median(report.PeakMemory))
		})
	}
	return good[0]
}

func (s *search) promising() bool {
	best := s.best()
	return best != nil && s.gain(best) > max(leastGain, s.Plan.MinChange)
}

// spare is the time that the search may still take, with enough kept to confirm its choice.
func (s *search) spare() time.Duration {
	round := 2 * s.current.runTime()
	if s.promising() {
		round = s.current.runTime() + s.choice().runTime()
	}
	return s.left() - time.Duration(s.leastRounds()+1)*round
}

// explore runs enough of the options to see whether any may help.
func (s *search) explore(ctx context.Context) error {
	for s.checks.runs < leastOriginalRuns || len(s.current.readings) < 2 {
		s.Progress.Detail("running it as it is")
		if _, err := s.runCurrent(ctx); err != nil {
			return err
		}
	}
	if err := s.climb(ctx); err != nil {
		return err
	}
	if best := s.best(); best != nil && !s.promising() { // one unlucky run must not decide
		if _, err := s.runChecked(ctx, best); err != nil && !isRejection(err) {
			return err
		}
	}
	return nil
}

// doubtful reports whether the best gain so far may be luck, which takes many rounds to rule out.
func (s *search) doubtful() bool { return s.promising() && s.gain(s.best()) < clearGain }

// refine draws the curve around the option that looks best.
func (s *search) refine(ctx context.Context) error {
	if !s.promising() {
		return nil
	}
	if at := slices.Index(s.candidates, s.choice()); at > 0 && s.spare() > 0 {
		if err := s.scout(ctx, at-1); err != nil {
			return err
		}
	}
	return s.interleave(ctx)
}

// climb goes up through the options, so that nothing gets more load than it takes to see the curve flatten.
// Of a long series of numbers it takes every other one.
func (s *search) climb(ctx context.Context) error {
	last, stride := len(s.candidates)-1, 1
	if s.change.Numeric && last > 2 {
		stride = 2
	}
	for at, before := stride-1, 0.0; ; at = min(at+stride, last) {
		if err := s.scout(ctx, at); err != nil {
			return err
		}
		switch c := s.candidates[at]; {
		case !s.change.Numeric:
		case c.rejected != nil && at > 0:
			return s.scout(ctx, at-1)
		case c.rejected != nil, s.gain(c) < -2*clearGain, s.slower(c, 2*clearGain):
			return nil
		case before > clearGain && s.gain(c) < before+leastGain: // flat
			return nil
		default:
			before = max(before, s.gain(c))
		}
		// Until something has helped, a larger value may still make the confirmation cheap enough.
		if at == last || s.left() <= 0 || s.spare() <= 0 && s.promising() && s.left() < 4*s.current.runTime() {
			return nil
		}
	}
}

// scout builds an option and runs it once, unless that has been done.
func (s *search) scout(ctx context.Context, at int) (err error) {
	if s.candidates[at] != nil {
		return nil
	}
	c := &candidate{option: s.change.Options[at]}
	s.Progress.Detail("trying " + c.option.Label)
	if c.edits, err = patch.New(c.option.Edits); err == nil {
		c.version = s.current.with(c.edits, c.option.Setting)
		c.run, err = s.subject.build(ctx, c.version)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		err = c.reject(buildCheck, "does not build: "+brief(err))
	} else {
		_, err = s.runChecked(ctx, c)
	}
	if err != nil && !isRejection(err) {
		return err
	}
	s.candidates[at] = c
	return nil
}

// interleave runs the candidates and the program as it is in shuffled rounds, so that what drifts falls on all alike.
func (s *search) interleave(ctx context.Context) error {
	started := time.Now()
	for round := range mostCurveRounds {
		viable := s.viable()
		cost := s.current.runTime()
		for _, c := range viable {
			cost += c.runTime()
		}
		if len(viable) < 2 || cost > s.spare() || round >= leastCurveRounds && time.Since(started)+cost > curveTime {
			return nil
		}
		s.Progress.Detail(fmt.Sprintf("comparing %d values, round %d", len(viable), round+1))
		for _, i := range rand.Perm(len(viable) + 1) {
			var err error
			if i == len(viable) {
				_, err = s.runCurrent(ctx)
			} else {
				_, err = s.runChecked(ctx, viable[i])
			}
			if err != nil && !isRejection(err) {
				return err
			}
		}
	}
	return nil
}

// curve has the program as it is, and then each option that was tried.
func (s *search) curve() []report.CurvePoint {
	point := func(label string, m *measured) report.CurvePoint {
		p := report.CurvePoint{Value: label, PeakBytes: m.median(report.PeakMemory)}
		if values := m.values(s.score); len(values) > 0 {
			p.Sample = stats.Summarize(values)
		}
		return p
	}
	points := []report.CurvePoint{point(s.change.Original, s.current)}
	for _, c := range s.candidates {
		switch {
		case c == nil:
		case c.rejected != nil:
			points = append(points, report.CurvePoint{Value: c.option.Label, Rejected: c.rejected.Error()})
		default:
			points = append(points, point(c.option.Label, &c.measured))
		}
	}
	return points
}
