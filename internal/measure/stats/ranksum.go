package stats

import (
	"cmp"
	"math"
	"sort"
	"sync"

	"github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"
)

// rankSum is the Mann-Whitney test, as benchstat does it, with the Hodges-Lehmann estimate and Moses's interval.
func rankSum(before, after []float64, threshold float64) estimate {
	scale, x, y := rescaled(before, after)
	differences := make([]float64, 0, len(x)*len(y))
	for _, a := range x {
		for _, b := range y {
			differences = append(differences, b-a)
		}
	}
	found := estimate{scale: scale, p: rankSumP(before, after), noise: math.Sqrt(stats.Variance(x) + stats.Variance(y))}
	found.hodgesLehmann(differences, rankSumCritical(len(x), len(y), threshold))
	return found
}

// rankSumP puts the lower sample first. The library always doubles the first's lower tail, as if the
// two were alike, which with ties and unequal counts they are not: its p can then be ten times too small.
func rankSumP(x, y []float64) float64 {
	lead := 0
	for _, a := range x {
		for _, b := range y {
			lead += cmp.Compare(a, b)
		}
	}
	if lead > 0 {
		x, y = y, x
	}
	return min(1, benchmath.AssumeNothing.Compare(sorted(x), sorted(y)).P)
}

type rankSumCase struct {
	m, n      int
	threshold float64
}

// rankSumCriticals saves a file of many benchmarks from counting out one distribution for each.
var rankSumCriticals sync.Map

// rankSumCritical is the largest U that is significant for samples of m and n, or negative if none is.
func rankSumCritical(m, n int, threshold float64) int {
	if max(m, n) > stats.MannWhitneyExactLimit {
		return normalCritical(float64(m*n)/2, float64(m*n)*float64(m+n+1)/12, threshold)
	}
	key := rankSumCase{m, n, threshold}
	if known, ok := rankSumCriticals.Load(key); ok {
		return known.(int)
	}
	critical := sort.Search(m*n/2, func(u int) bool { return 2*stats.UDist{N1: m, N2: n}.CDF(float64(u)) > threshold }) - 1
	rankSumCriticals.Store(key, critical)
	return critical
}
