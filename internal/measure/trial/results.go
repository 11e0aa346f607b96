package trial

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// ErrNothingInCommon says that no variant scores anything that the first does.
var ErrNothingInCommon = errors.New("the variants measure nothing in common")

// Trial holds what was measured. Variants are numbered as they were given, so 0 is the baseline.
type Trial struct {
	Rounds int
	// Test is corrected for this trial's comparisons, and for the checks that it took.
	Test stats.Test

	plan     Plan
	variants []Variant
	samples  []samples
	started  time.Time
	elapsed  time.Duration
	runs     int // warm-up included
	warmups  int
	checks   int
	stopped  report.Stop
}

// Series is one quantity in every round.
type Series struct {
	report.Quantity
	Scored bool
	Values []float64
}

type samples []Series

func (s samples) find(quantity report.Quantity) int {
	return slices.IndexFunc(s, func(series Series) bool { return series.Quantity == quantity })
}

// record adds a round. The first says what each variant measures, and what a later one lacks is dropped.
func (t *Trial) record(round [][]Reading) error {
	for i, readings := range round {
		for _, reading := range readings {
			at := t.samples[i].find(reading.Quantity)
			if at < 0 && t.Rounds == 0 {
				t.samples[i] = append(t.samples[i], Series{reading.Quantity, reading.Scored, []float64{reading.Value}})
			} else if at >= 0 && len(t.samples[i][at].Values) == t.Rounds {
				t.samples[i][at].Values = append(t.samples[i][at].Values, reading.Value)
			}
		}
		missing := func(series Series) bool { return len(series.Values) == t.Rounds }
		for _, series := range t.samples[i] {
			if series.Scored && missing(series) {
				return fmt.Errorf("%s reported %s in round 1, but not in round %d. "+
					"Every run must report the same things", t.variants[i].Name, series.Name, t.Rounds+1)
			}
		}
		t.samples[i] = slices.DeleteFunc(t.samples[i], missing)
	}
	if t.Rounds++; t.Rounds == 1 {
		t.Test.Comparisons = len(t.scored(t.Test))
	}
	if t.Test.Comparisons == 0 && len(t.variants) > 1 {
		return ErrNothingInCommon
	}
	return nil
}

// Series returns all that a variant measured.
func (t *Trial) Series(variant int) []Series { return t.samples[variant] }

// Results compares a variant with the baseline on each quantity that both measured.
func (t *Trial) Results(variant int) (scored, secondary []report.Result) {
	return t.compare(t.Test, variant, true), t.compare(t.Test, variant, false)
}

func (t *Trial) compare(test stats.Test, variant int, scored bool) (results []report.Result) {
	for _, baseline := range t.samples[0] {
		if at := t.samples[variant].find(baseline.Quantity); at >= 0 && baseline.Scored == scored {
			results = append(results, test.Compare(baseline.Quantity, baseline.Values, t.samples[variant][at].Values))
		}
	}
	return results
}

func (t *Trial) scored(test stats.Test) (results []report.Result) {
	for variant := 1; variant < len(t.variants); variant++ {
		results = append(results, t.compare(test, variant, true)...)
	}
	return results
}

// Method describes the trial for a document.
func (t *Trial) Method() report.Method {
	method := t.Test.Method()
	method.Rounds, method.Warmup, method.Seconds, method.Stopped = t.Rounds, t.warmups, t.elapsed.Seconds(), t.stopped
	return method
}

// Shortfall says what to do if the rounds were too few for anything to be significant, and is empty otherwise.
func (t *Trial) Shortfall() string {
	minRuns := t.Test.MinRuns()
	if t.Rounds >= minRuns || t.Test.Comparisons == 0 {
		return ""
	}
	had := units.Plural(t.Rounds, "round")
	needs := fmt.Sprintf("nothing can be significant in fewer than %d for %s", minRuns,
		units.Plural(t.Test.Comparisons, "comparison"))
	switch t.stopped {
	case report.Interrupted:
		return fmt.Sprintf("Interrupted after %s, and %s.", had, needs)
	case report.OutOfBudget:
		wanted := (t.RunTime() * time.Duration(len(t.variants)*(minRuns+t.plan.Warmup))).Round(time.Second) + time.Second
		return fmt.Sprintf("The budget allowed %s, and %s. Use --runs %d, which takes about %v.", had, needs,
			minRuns, wanted)
	}
	return fmt.Sprintf("Too few runs: this had %s, and %s. Use --runs %d or more.", had, needs, minRuns)
}

// RunTime is the mean time that a run took, with all that surrounds it.
func (t *Trial) RunTime() time.Duration {
	elapsed := t.elapsed
	if t.stopped == "" {
		elapsed = time.Since(t.started)
	}
	return max(elapsed/time.Duration(max(t.runs, 1)), 1)
}
