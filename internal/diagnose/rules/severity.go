package rules

import (
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// Severity follows from the share that a fix could save: of the run, of the CPU, or of a request's latency.
const (
	// Below this, a second's samples can't tell a cost from noise.
	lowSaving = 0.07
	// This is about the least that a few untraced runs can prove.
	mediumSaving = 0.15
	// From here the fix more than doubles the speed. It is clear of a half, which is what a second core often saves.
	highSaving = 0.55

	// noticeableDelay counts half as much as a long one does. It is two time slices, which is what a busy
	// machine adds to any request now and then.
	noticeableDelay = 20 * time.Millisecond
	// Under negligibleCores, CPU that is only burnt counts for less, whatever its share.
	negligibleCores = 0.05
)

// countCutoffs are for the problems that are not time.
var countCutoffs = []report.Cutoff{
	// Pools of up to 32 are usually bounded on purpose.
	{Metric: report.Threads, Low: 20, Medium: 40, High: 150},
	// Growth has no bound, so the count only has to show that it is no accident.
	{Metric: report.Goroutines, Low: 10, Medium: 20, High: 200},
}

// Cutoffs returns the costs at which severity changes. Those for a delay hold if it is all of a request's time.
func Cutoffs() []report.Cutoff {
	delay := func(saving float64) float64 { return noticeableDelay.Seconds() * saving / (1 - saving) }
	return append([]report.Cutoff{
		{Metric: report.WallShare, Low: lowSaving, Medium: mediumSaving, High: highSaving},
		{Metric: report.CPUShare, Low: lowSaving, Medium: mediumSaving, High: highSaving},
		{Metric: report.P99Seconds, Low: delay(lowSaving), Medium: delay(mediumSaving), High: delay(highSaving)},
	}, countCutoffs...)
}

func cutoff(metric report.Metric) report.Cutoff {
	cutoffs := Cutoffs()
	return cutoffs[slices.IndexFunc(cutoffs, func(c report.Cutoff) bool { return c.Metric == metric })]
}

// severity is "" for a value that is not worth a mention.
func severity(value float64, c report.Cutoff) report.Severity {
	switch {
	case value >= c.High:
		return report.High
	case value >= c.Medium:
		return report.Medium
	case value >= c.Low:
		return report.Low
	}
	return ""
}

// saturating rises smoothly from 0 towards 1, and is a half where x is half.
func saturating[N ~int | ~int64 | ~float64](x, half N) float64 { return tally.Ratio(x, x+half) }

func wallShare(share float64) report.Cost {
	return report.Cost{Metric: report.WallShare, Value: min(share, 1)}
}
