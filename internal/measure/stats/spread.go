package stats

import (
	"math"

	"github.com/aclements/go-moremath/stats"
)

const (
	// A spread from ten runs is rough, so anything short of a doubling is not worth a mention.
	widerSpread = 2
	// minSpread keeps a mention from samples that are both as good as constant.
	minSpread = 0.01
)

// Widened reports whether the second sample is clearly more scattered than the
// first. A spread is the mean distance from the median, as a share of the median.
func (r Config) Widened(before, after []float64) (from, to float64, ok bool) {
	x, y := deviations(before), deviations(after)
	from, to = stats.Mean(x), stats.Mean(y)
	return from, to, finite(from+to) && to >= max(widerSpread*from, minSpread) && rankSumP(x, y) <= r.Alpha
}

func deviations(values []float64) []float64 {
	middle := median(values)
	distances := make([]float64, len(values))
	for i, value := range values {
		distances[i] = math.Abs(value/middle - 1)
	}
	return distances
}
