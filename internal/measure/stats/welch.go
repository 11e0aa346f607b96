package stats

import (
	"cmp"
	"math"

	"github.com/aclements/go-moremath/stats"
	"github.com/aclements/go-moremath/vec"
)

// welch is Welch's t-test on the means. It takes no account of a pairing.
func welch(before, after []float64, threshold float64) estimate {
	found := estimate{
		scale: linear(stats.Mean(before)), p: 1,
		shift: stats.Mean(after) - stats.Mean(before), low: math.Inf(-1), high: math.Inf(1),
	}
	if min(len(before), len(after)) < 2 {
		return found
	}
	found.noise = math.Sqrt(stats.Variance(before) + stats.Variance(after))
	if !finite(found.noise) {
		return found
	}
	// The test squares the variances, which must neither underflow nor overflow.
	unit := cmp.Or(found.noise, 1)
	// benchmath wraps this test, but drops the degrees of freedom that the interval needs.
	test, err := stats.TwoSampleWelchTTest(inUnits(before, unit), inUnits(after, unit), stats.LocationDiffers)
	if err != nil { // neither sample varies, as with a count of allocations
		found.low, found.high = found.shift, found.shift
		if found.shift != 0 {
			found.p = 0
		}
		return found
	}
	standardError := math.Sqrt(stats.Variance(before)/float64(len(before)) + stats.Variance(after)/float64(len(after)))
	margin := standardError * stats.InvCDF(stats.TDist{V: test.DoF})(1-threshold/2)
	found.p, found.low, found.high = test.P, found.shift-margin, found.shift+margin
	return found
}

func inUnits(values []float64, unit float64) stats.Sample {
	return stats.Sample{Xs: vec.Map(func(value float64) float64 { return value / unit }, values)}
}
