package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/measure/abtest"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
)

const (
	// confirmingWeight is the confirmation's rounds for each of the sweep's. It gets more because it alone can recommend.
	confirmingWeight = 2
	// loneRounds show what the default takes when there is nothing to compare it with.
	loneRounds = 3
)

// search is the two trials of a tuning. The best of many noisy results is
// flattered by its luck, so the sweep only nominates, and confirmation runs decide.
type search struct {
	source  abtest.Source
	plan    trial.Plan
	started time.Time
	warmed  bool
	step    func(string)
}

// run fills in the document, whose variants are already listed.
func (s search) run(ctx context.Context, document *report.Tune) error {
	sweep, err := s.sweep(ctx, document)
	if err != nil {
		return err
	}
	addNote(document, sweep.Shortfall())
	best := mostPromising(document)
	switch {
	case len(document.Variants) == 1:
		document.Summary = "Keep the default: there is no other setting to try. --env and --cpus add some."
	case document.Method.Stopped == report.Interrupted:
		document.Summary = "No recommendation: the sweep was interrupted, so nothing was confirmed."
	case best == nil && sweep.Shortfall() != "":
		document.Summary = "Keep the default: no setting looked better, though the rounds were too few to be sure."
	case best == nil:
		document.Summary = "Keep the default: no setting beat it."
	default:
		return s.confirm(ctx, document, best.Setting, sweep.RunTime())
	}
	return nil
}

// remaining is the plan with what is left of the budget.
func (s search) remaining() trial.Plan {
	plan := s.plan
	if plan.Budget > 0 {
		plan.Budget = max(plan.Budget-time.Since(s.started), 1)
	}
	return plan
}

func (s search) confirmingRounds() int {
	return stats.Test{Config: s.plan.Config, Paired: true, Comparisons: 1}.MinRuns()
}

func (s search) sweep(ctx context.Context, document *report.Tune) (*trial.Trial, error) {
	rows := []*report.Variant{defaultOf(document)}
	variants := []trial.Variant{s.source("the "+abtest.DefaultName, nil)}
	for i := range document.Variants {
		if row := &document.Variants[i]; !row.Default {
			rows, variants = append(rows, row), append(variants, s.source(row.Name, row.Setting))
		}
	}
	plan := s.remaining()
	plan.Take = func(soFar *trial.Trial, affordable int) int {
		minRuns := soFar.Test.MinRuns()
		rounds := sweepRounds(affordable, minRuns, len(rows), s.confirmingRounds())
		if soFar.Rounds < minRuns && !anyAhead(soFar, len(rows)) {
			return max(rounds, minRuns) // with nothing to confirm, its time goes to reaching verdicts
		}
		return rounds
	}
	if s.warmed {
		plan.Warmup = max(plan.Warmup-1, 0)
	}
	if len(rows) == 1 && plan.Runs == 0 {
		plan.Runs = loneRounds
	}
	s.step("Sweeping " + units.Plural(len(rows), "setting"))
	sweep, err := trial.Run(ctx, variants, plan)
	if err != nil {
		return nil, err
	}
	document.Method = sweep.Method()
	document.Method.Warmup += s.plan.Warmup - plan.Warmup
	for i, row := range rows {
		document.Score = fill(row, sweep, i)
	}
	return sweep, nil
}

// sweepRounds divides the affordable rounds. The confirmation's least comes first, then the sweep's.
func sweepRounds(affordable, minRuns, variants, confirming int) int {
	runs := affordable * variants
	maxRounds := (runs - 2*(confirming+1)) / variants // a round to spare, since runs vary
	if maxRounds < 1 {
		return affordable // nothing can be confirmed, so the table gets it all
	}
	return min(maxRounds, max(minRuns, runs/(variants+2*confirmingWeight)))
}

func anyAhead(soFar *trial.Trial, variants int) bool {
	for variant := 1; variant < variants; variant++ {
		scored, _ := soFar.Results(variant)
		for _, result := range scored {
			if likely, _ := gain(&result.Judgement, result.Quantity); likely > soFar.Test.MinChange {
				return true
			}
		}
	}
	return false
}

// fill gives a row its measures, and returns the quantity that was scored.
func fill(row *report.Variant, sweep *trial.Trial, variant int) (score report.Quantity) {
	judgements := map[report.Quantity]*report.Judgement{}
	if !row.Default {
		for _, result := range slices.Concat(sweep.Results(variant)) {
			judgements[result.Quantity] = &result.Judgement
		}
	}
	row.Secondary = []report.NamedMeasure{}
	for _, series := range sweep.Series(variant) {
		measure := report.Measure{Sample: stats.Summarize(series.Values), Judgement: judgements[series.Quantity]}
		if series.Scored {
			score, row.Measure = series.Quantity, measure
		} else {
			row.Secondary = append(row.Secondary, report.NamedMeasure{Quantity: series.Quantity, Measure: measure})
		}
	}
	return score
}

func defaultOf(document *report.Tune) *report.Variant {
	return &document.Variants[slices.IndexFunc(document.Variants, func(v report.Variant) bool { return v.Default })]
}

// mostPromising is the variant with the largest gain, of those whose gain the sweep
// did not rule out. One that changes less wins unless the other is clearly ahead.
func mostPromising(document *report.Tune) (best *report.Variant) {
	margin := document.Method.MinChange
	merit := func(v *report.Variant) float64 {
		likely, _ := gain(v.Judgement, document.Score)
		return likely - margin*float64(len(v.Setting))
	}
	for i := range document.Variants {
		v := &document.Variants[i]
		if v.Default {
			continue
		}
		_, maxGain := gain(v.Judgement, document.Score)
		if (v.Verdict == report.Better || v.Verdict == report.Unsure && maxGain > margin) &&
			(best == nil || merit(v) > merit(best)) {
			best = v
		}
	}
	return best
}

// gain is a change with its sign turned so that more is better, and the most that its interval allows.
func gain(j *report.Judgement, score report.Quantity) (likely, maxGain float64) {
	sign := -1.0
	if score.HigherIsBetter {
		sign = 1
	}
	switch {
	case j.Change == nil && j.Verdict == report.Better: // from zero
		return 1, 1
	case j.Change == nil:
		return 0, 0
	case j.Interval == nil:
		return sign * *j.Change, sign * *j.Change
	}
	return sign * *j.Change, max(sign*j.Interval.Low, sign*j.Interval.High)
}

func (s search) confirm(ctx context.Context, document *report.Tune, setting report.Setting, runTime time.Duration) error {
	plan, minRuns := s.remaining(), s.confirmingRounds()
	plan.Warmup = 0
	needed := 2 * time.Duration(minRuns) * runTime
	if plan.Runs > 0 && plan.Runs < minRuns || plan.Budget > 0 && plan.Budget < needed {
		document.Summary = fmt.Sprintf("No recommendation: %v was the most promising, "+
			"but confirming it takes %d more rounds, and there were too few. Use --runs %d.",
			setting, minRuns, max(minRuns, document.Method.MinRuns))
		return nil
	}
	s.step(fmt.Sprintf("Confirming %v", setting))
	experiments, measured, err := abtest.Run(ctx, s.source, []report.Setting{setting}, defaultOf(document).GOMAXPROCS, plan)
	if errors.Is(err, interrupt.ErrInterrupted) && ctx.Err() == nil {
		document.Summary = fmt.Sprintf("No recommendation: %v was the most promising, "+
			"but its confirmation was interrupted.", setting)
		return nil
	}
	if err != nil {
		return err
	}
	document.Confirmation = &experiments[0]
	document.Summary = fmt.Sprintf("Keep the default: %v was the most promising, "+
		"but further runs did not confirm a gain.", setting)
	if document.Confirmation.Verdict == report.Better {
		document.Recommended = setting
		document.Summary = fmt.Sprintf("Use %v: it beat the default in confirmation runs.", setting)
	}
	addNote(document, measured.Shortfall())
	return nil
}
