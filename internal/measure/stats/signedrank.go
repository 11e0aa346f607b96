package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// exactPairs is the most pairs whose distribution is counted out, at a cost that grows with the cube.
const exactPairs = 100

// signedRank is Wilcoxon's test on the pairs, with the Hodges-Lehmann estimate and Tukey's interval.
func signedRank(before, after []float64, threshold float64) estimate {
	scale, x, y := rescaled(before, after)
	differences := make([]float64, len(x))
	for i := range x {
		differences[i] = y[i] - x[i]
	}
	var walsh []float64
	for i, a := range differences {
		for _, b := range differences[i:] {
			walsh = append(walsh, (a+b)/2)
		}
	}
	found := estimate{scale: scale, p: signedRankP(differences), noise: stats.StdDev(differences)}
	found.hodgesLehmann(walsh, signedRankCritical(len(differences), threshold))
	return found
}

// signedRankP is two-sided. Zeros are dropped, and ties share the mean of their ranks.
func signedRankP(differences []float64) float64 {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	slices.SortFunc(differences, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })

	// Ranks are doubled, so that the mean of a tie is whole.
	var ranks []int
	var positive, total, squares int
	for first := 0; first < len(differences); {
		end := first
		for end < len(differences) && math.Abs(differences[end]) == math.Abs(differences[first]) {
			end++
		}
		rank := first + 1 + end
		for _, d := range differences[first:end] {
			ranks, total, squares = append(ranks, rank), total+rank, squares+rank*rank
			if d > 0 {
				positive += rank
			}
		}
		first = end
	}

	smaller := min(positive, total-positive)
	if len(ranks) > exactPairs {
		return min(1, 2*stats.StdNormal.CDF(float64(2*smaller+2-total)/math.Sqrt(float64(squares))))
	}
	return min(1, 2*stats.Sample{Xs: sumChances(ranks, smaller)}.Sum())
}

// signedRankCritical is the largest sum of ranks that is significant for n pairs, or negative if none is.
func signedRankCritical(n int, threshold float64) int {
	total := n * (n + 1) / 2
	if n > exactPairs {
		return normalCritical(float64(total)/2, float64(total)*float64(2*n+1)/12, threshold)
	}
	ranks := make([]int, n)
	for i := range ranks {
		ranks[i] = i + 1
	}
	tail := 0.0
	for sum, chance := range sumChances(ranks, total/2) {
		if tail += chance; 2*tail > threshold {
			return sum - 1
		}
	}
	return total / 2
}

// sumChances gives the chance of each sum up to limit, when a coin decides whether each rank counts.
func sumChances(ranks []int, limit int) []float64 {
	chances := make([]float64, limit+1)
	chances[0] = math.Ldexp(1, -len(ranks))
	for _, rank := range ranks {
		for sum := limit; sum >= rank; sum-- {
			chances[sum] += chances[sum-rank]
		}
	}
	return chances
}
