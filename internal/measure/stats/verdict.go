// Package stats says whether two samples differ, by how much, and how sure that is.
package stats

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"

	"github.com/schedscope/schedscope/internal/report"
)

// MaxRuns bounds a sample, since an interval sorts every pair of values.
const MaxRuns = 2000

// Config are the user's choices.
type Config struct {
	Stat      report.Stat
	Alpha     float64 // the chance of any false verdict among all comparisons
	MinChange float64 // the smallest change that matters, as a fraction
}

// Defaults are the rules when the user chooses none.
var Defaults = Config{Stat: report.Rank, Alpha: 0.05, MinChange: 0.01}

// Test is the rules applied to one family of comparisons.
type Test struct {
	Config
	Paired      bool
	Comparisons int
	// AlphaReserved is the part of alpha that is kept for other looks at the same data, from 0 to 1.
	AlphaReserved float64
}

// Threshold is Bonferroni's correction. Holm's would be a little more
// powerful, but has no intervals that agree with its verdicts.
func (t Test) Threshold() float64 {
	return t.Alpha * (1 - t.AlphaReserved) / float64(max(t.Comparisons, 1))
}

// CanReject reports whether any data of these sizes could be significant.
func (t Test) CanReject(oldRuns, newRuns int) bool {
	switch {
	case t.Stat == report.Welch:
		return min(oldRuns, newRuns) >= 2
	case t.Paired:
		return math.Ldexp(2, -oldRuns) <= t.Threshold()
	}
	return rankSumCritical(oldRuns, newRuns, t.Threshold()) >= 0
}

// MinRuns is the smallest sample for which CanReject holds.
func (t Test) MinRuns() int {
	runs := 2
	for runs < MaxRuns && !t.CanReject(runs, runs) {
		runs++
	}
	return runs
}

// Method describes the test for a document.
func (t Test) Method() report.Method {
	return report.Method{
		Stat: t.Stat, Paired: t.Paired, Alpha: t.Alpha, MinChange: t.MinChange,
		Comparisons: t.Comparisons, Threshold: t.Threshold(), MinRuns: t.MinRuns(),
	}
}

// Compare judges two samples of finite values. Neither is empty, and paired ones are of one size.
func (t Test) Compare(quantity report.Quantity, before, after []float64) report.Result {
	var found estimate
	switch {
	case t.Stat == report.Welch:
		found = welch(before, after, t.Threshold())
	case t.Paired:
		found = signedRank(before, after, t.Threshold())
	default:
		found = rankSum(before, after, t.Threshold())
	}
	judgement := t.judge(found, quantity)
	if judgement.Verdict == report.Unsure {
		judgement.RunsNeeded = t.runsNeeded(found, min(len(before), len(after)))
	}
	return report.Result{Quantity: quantity, Judgement: judgement, Old: Summarize(before), New: Summarize(after)}
}

// Exact judges a quantity that has no noise, such as a binary's size, so that one run of each decides.
func (t Test) Exact(quantity report.Quantity, before, after []float64) report.Result {
	result := report.Result{Quantity: quantity, Old: Summarize(before), New: Summarize(after)}
	shift := result.New.Median - result.Old.Median
	found := estimate{scale: linear(result.Old.Median), shift: shift, low: shift, high: shift}
	if shift == 0 {
		found.p = 1
	}
	result.Judgement = t.judge(found, quantity)
	return result
}

func (t Test) judge(found estimate, quantity report.Quantity) report.Judgement {
	change, low, high := found.fraction(found.shift), found.fraction(found.low), found.fraction(found.high)
	judgement := report.Judgement{P: &found.p, Threshold: t.Threshold()}
	if finite(change) {
		judgement.Change = &change
	}
	if finite(low) && finite(high) {
		judgement.Interval = &report.Interval{Low: low, High: high}
	}
	matters := func(change float64) bool { return change != 0 && math.Abs(change) >= t.MinChange }
	switch significant := found.p <= t.Threshold(); {
	case significant && !matters(change):
		judgement.Verdict = report.Negligible
	case significant && (change > 0) == quantity.HigherIsBetter:
		judgement.Verdict = report.Better
	case significant:
		judgement.Verdict = report.Worse
	case matters(low) || matters(high):
		judgement.Verdict = report.Unsure
	default:
		judgement.Verdict = report.Same
	}
	return judgement
}

// runsNeeded is the size at which, four times in five, the interval would either
// leave out zero or fit inside the smallest change that matters, if the estimate is right.
func (t Test) runsNeeded(found estimate, runs int) int {
	const power, rankEfficiency = 0.8, 0.955
	size := math.Abs(found.shift)
	gap := max(size, found.fromFraction(t.MinChange)-size)
	z := stats.StdNormal.InvCDF(1-t.Threshold()/2) + stats.StdNormal.InvCDF(power)
	root := z * found.noise / gap
	needed := root * root / rankEfficiency
	if !finite(needed) {
		needed = 0
	}
	needed = math.Ceil(min(max(needed, float64(runs+1), float64(t.MinRuns())), 1e9))
	step := math.Pow(10, max(math.Floor(math.Log10(needed))-1, 0))
	return int(math.Ceil(needed/step) * step)
}

// Summarize describes a sample that is not empty.
func Summarize(values []float64) report.Sample {
	summary := benchmath.AssumeNothing.Summary(sorted(values), 0.95)
	sample := report.Sample{Median: summary.Center, Mean: stats.Mean(values), Runs: slices.Clone(values)}
	if finite(summary.Lo) && finite(summary.Hi) {
		sample.Interval = &report.Interval{Low: summary.Lo, High: summary.Hi}
	}
	return sample
}

// sorted copies the values, because benchmath sorts them in place and that would undo a pairing.
func sorted(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

func finite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }
