package stats

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// estimate is what a test found, on its scale. The interval is infinite if the runs are too few.
type estimate struct {
	scale
	p                float64
	shift, low, high float64
	noise            float64 // the standard deviation of the difference between one run of each
}

// scale is where shifts are measured. Logarithms suit times, whose noise and
// drift multiply; a sample with a zero or less in it needs plain differences.
type scale struct {
	logarithmic bool
	base        float64 // what a plain difference is a fraction of
}

func linear(base float64) scale { return scale{base: math.Abs(base)} }

// rescaled returns both samples on the scale that suits them.
func rescaled(before, after []float64) (s scale, x, y []float64) {
	if min(slices.Min(before), slices.Min(after)) <= 0 {
		return linear(median(before)), before, after
	}
	return scale{logarithmic: true}, logarithms(before), logarithms(after)
}

func logarithms(values []float64) []float64 {
	logs := make([]float64, len(values))
	for i, value := range values {
		logs[i] = math.Log(value)
	}
	return logs
}

// fraction turns a shift into a change. Any change from zero is infinite.
func (s scale) fraction(shift float64) float64 {
	switch {
	case shift == 0 || math.IsInf(shift, 0):
		return shift
	case s.logarithmic:
		// Without the rounding, the logarithms' error could put a change of exactly 1% below 1%.
		return math.Round(math.Expm1(shift)*1e12) / 1e12
	}
	return shift / s.base
}

func (s scale) fromFraction(change float64) float64 {
	if s.logarithmic {
		return math.Log1p(change)
	}
	return change * s.base
}

// hodgesLehmann fills in the median of the pairwise values, and the interval
// that is left when the critical number of them are cut from each end.
func (e *estimate) hodgesLehmann(pairwise []float64, critical int) {
	slices.Sort(pairwise)
	last := len(pairwise) - 1
	e.shift, e.low, e.high = (pairwise[last/2]+pairwise[(last+1)/2])/2, math.Inf(-1), math.Inf(1)
	if critical >= 0 {
		e.low, e.high = pairwise[critical], pairwise[last-critical]
	}
}

func median(values []float64) float64 { return stats.Sample{Xs: values}.Quantile(0.5) }

// normalCritical is the largest statistic that is significant by the normal
// approximation with a continuity correction, or a negative number if none is.
func normalCritical(mean, variance, threshold float64) int {
	return int(math.Floor(mean - 0.5 + stats.StdNormal.InvCDF(threshold/2)*math.Sqrt(variance)))
}
