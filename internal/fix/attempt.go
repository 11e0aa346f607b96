package fix

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/fix/rewrite"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	// mostConfirmingRounds is for a gain that noise could hide. It leaves time for other changes.
	mostConfirmingRounds = 24
	// leastCost is the smallest loss in memory or time that is worth a mention.
	leastCost = 0.05
)

// leastRounds is the fewest that can be significant.
func (s *session) leastRounds() int {
	return stats.Test{Config: s.Plan.Config, Paired: true, Comparisons: 1}.MinRuns()
}

// explore starts the search for one change.
func (s *session) explore(ctx context.Context, finding report.Finding, change rewrite.Change) (*search, error) {
	s.Progress.Step(fmt.Sprintf("Trying %s, for %s", change.Subject, finding.Kind))
	search := &search{
		session: s, finding: finding, change: change, score: s.scoreFor(finding, change),
		candidates: make([]*candidate, len(change.Options)),
	}
	return search, search.explore(ctx)
}

// conclude takes a search to an outcome, and makes its change part of the current version if that is Proved.
func (s *session) conclude(ctx context.Context, search *search) (proved bool, err error) {
	finding, change := search.finding, search.change
	if err := search.refine(ctx); err != nil {
		return false, err
	}
	attempt := report.Attempt{
		Finding: causeOf(finding), Sort: change.Sort, Location: change.At, Score: search.score, Judge: change.Judge,
		Costs: []string{}, Caveats: append([]string{}, change.Caveats...),
	}
	var chosen *candidate
	for attempt.Outcome == "" && search.promising() { // if a check fails late, a smaller change may still pass
		chosen, attempt.Curve = search.choice(), search.curve()
		if err := search.prove(ctx, chosen, &attempt); err != nil && !isRejection(err) {
			return false, err
		}
	}
	if attempt.Outcome == "" {
		attempt.Curve = search.curve()
		chosen = search.explain(&attempt)
	}
	attempt.Summary, attempt.Setting = chosen.option.Summary, chosen.option.Setting
	attempt.Diff, attempt.Checks = chosen.edits.Diff(s.document.Root), s.checks.report(chosen)
	for i := range attempt.Curve {
		attempt.Curve[i].Chosen = i > 0 && attempt.Outcome == report.Proved && attempt.Curve[i].Value == chosen.option.Label
	}
	s.document.Attempts = append(s.document.Attempts, attempt)
	s.tried[change.ID] = attempt
	if attempt.Outcome == report.Proved {
		s.current = &chosen.measured
		// This cause may have hidden the gain of another change for the same kind of finding.
		maps.DeleteFunc(s.tried, func(_ string, earlier report.Attempt) bool {
			return earlier.Outcome == report.NoGain && earlier.Finding.Kind == finding.Kind
		})
	}
	return attempt.Outcome == report.Proved, nil
}

// explain gives the outcome of a search that has nothing to confirm, and returns the candidate that shows why.
func (s *search) explain(attempt *report.Attempt) *candidate {
	for _, c := range s.candidates {
		if c != nil && c.rejected != nil {
			attempt.Outcome, attempt.Reason = report.Rejected, sentence(c.rejected.Error())
			return c
		}
	}
	best := s.best()
	attempt.Outcome = report.NoGain
	attempt.Reason = fmt.Sprintf("At best it took %s from %s to %s.", s.score.Name,
		units.Measured(s.current.median(s.score), s.score.Unit), units.Measured(best.median(s.score), s.score.Unit))
	return best
}

// prove runs the tests, and then fresh rounds of a candidate and the program as it is. Unless it fails, it sets the outcome.
func (s *search) prove(ctx context.Context, c *candidate, attempt *report.Attempt) error {
	round := s.current.runTime() + c.runTime()
	if needed := time.Duration(s.leastRounds()) * round; s.left() < needed {
		s.document.Stopped = report.OutOfBudget
		attempt.Outcome = report.Unconfirmed
		attempt.Reason = fmt.Sprintf("It looked better, but the budget has no room for the %d rounds that would confirm it. "+
			"Use --budget %v.",
			s.leastRounds(), (time.Since(s.budgetStarted) + 2*needed + time.Minute).Truncate(time.Minute))
		return nil
	}
	s.Progress.Step("Checking and confirming: " + c.option.Summary)
	s.Progress.Detail("running the tests")
	if err := s.runTests(ctx, c); err != nil {
		return err
	}
	rounds, err := trial.Run(ctx, []trial.Variant{
		s.variant("before the change:", s.runCurrent),
		s.variant("after the change:", func(ctx context.Context) (*run, error) { return s.runChecked(ctx, c) }),
	}, s.confirmingPlan(c, round))
	if err != nil {
		return err
	}
	scored, secondary := rounds.Results(1)
	result := scored[0]
	result.Secondary = secondary
	attempt.Result, attempt.Method = &result, new(rounds.Method())
	attempt.Outcome, attempt.Reason = outcome(result, rounds.Shortfall())
	attempt.Costs = costs(result, c.option.Setting)
	return nil
}

func (s *search) variant(name string, once func(context.Context) (*run, error)) trial.Variant {
	return trial.Variant{Name: name, Run: func(ctx context.Context) ([]trial.Reading, error) {
		result, err := once(ctx)
		if err != nil {
			return nil, err
		}
		readings := slices.Clone(result.readings)
		for i := range readings {
			readings[i].Scored = readings[i].Quantity == s.score
		}
		return readings, nil
	}}
}

// confirmingPlan fixes the rounds beforehand for a gain that stood clear of the noise in the search. A smaller one gets
// a trial that stops when it can tell. Either way the choice rests on earlier runs, and so biases nothing.
func (s *search) confirmingPlan(c *candidate, round time.Duration) trial.Plan {
	plan := s.Plan
	plan.Warmup, plan.Progress = 0, s.Progress.Detail
	if plan.Budget > 0 { // the tests may have used what was kept for this
		plan.Budget = max(s.left(), time.Duration(s.leastRounds()+2)*round)
	}
	before, after := s.current.values(s.score), c.values(s.score)
	apart := slices.Max(after) < slices.Min(before) || slices.Min(after) > slices.Max(before)
	switch {
	case plan.Runs > 0:
	case apart && s.gain(c) > 2*clearGain:
		plan.Runs = max(s.leastRounds(), 6) + 1
	default:
		plan.Take = func(*trial.Trial, int) int { return max(mostConfirmingRounds, s.leastRounds()) }
	}
	return plan
}

func outcome(result report.Result, shortfall string) (_ report.FixOutcome, reason string) {
	wall := slices.IndexFunc(result.Secondary, func(r report.Result) bool { return r.Quantity == report.WallTime })
	switch {
	case result.Verdict == report.Unsure && shortfall != "":
		return report.Unconfirmed, shortfall
	case result.Verdict == report.Unsure:
		return report.Unconfirmed, fmt.Sprintf("It looked better, but fresh runs could not tell: they took %s. "+
			"About %s would.",
			fromTo(result), units.Plural(result.RunsNeeded, "round"))
	case result.Verdict != report.Better:
		return report.NoGain, fmt.Sprintf("Fresh runs took %s.", fromTo(result))
	case result.Quantity == report.CPUTime && wall >= 0 && worseBy(result.Secondary[wall], mostSlowdown):
		return report.NoGain, fmt.Sprintf("It saves CPU, but takes %s.", fromTo(result.Secondary[wall]))
	}
	return report.Proved, ""
}

func worseBy(r report.Result, share float64) bool {
	return r.Verdict == report.Worse && (r.Change == nil || max(*r.Change, -*r.Change) > share)
}

func fromTo(r report.Result) string {
	return fmt.Sprintf("%s from %s to %s", r.Name, units.Measured(r.Old.Median, r.Unit), units.Measured(r.New.Median, r.Unit))
}

// costs always has the memory of a setting of the collector. Switches between threads are a cause, and not a cost.
func costs(result report.Result, setting report.Setting) []string {
	costs := []string{}
	for _, r := range result.Secondary {
		tradesMemory := r.Quantity == report.PeakMemory && setting["GOGC"] != ""
		if tradesMemory || worseBy(r, leastCost) && r.Unit != report.VoluntarySwitches.Unit {
			costs = append(costs, "It takes "+fromTo(r)+".")
		}
	}
	return costs
}
