package stats

import (
	"cmp"
	"encoding/json"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

var (
	paired   = Test{Config: Defaults, Paired: true, Comparisons: 1}
	unpaired = Test{Config: Defaults, Comparisons: 1}
	byWelch  = Test{Config: Config{Stat: report.Welch, Alpha: 0.05, MinChange: 0.01}, Comparisons: 1}
)

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-6*math.Abs(want) }

func TestAgreesWithSciPy(t *testing.T) {
	var reference struct {
		Cases []struct {
			Test, Call string
			Old, New   []float64
			P          float64
			Interval   *report.Interval
		}
	}
	data, err := os.ReadFile("testdata/scipy.json")
	if err == nil {
		err = json.Unmarshal(data, &reference)
	}
	if err != nil || len(reference.Cases) == 0 {
		t.Fatal("no reference values:", err)
	}
	tests := map[string]Test{"signed-rank": paired, "rank-sum": unpaired, "welch": byWelch}
	for _, c := range reference.Cases {
		got := tests[c.Test].Compare(report.WallTime, c.Old, c.New)
		if !near(*got.P, c.P) {
			t.Errorf("%s on %d runs: p = %g, want %g", c.Call, len(c.Old), *got.P, c.P)
		}
		if c.Interval != nil && (!near(got.Interval.Low, c.Interval.Low) || !near(got.Interval.High, c.Interval.High)) {
			t.Errorf("%s: interval %v, want %v", c.Call, got.Interval, c.Interval)
		}
	}
}

// everySign is the signed-rank p found by trying every assignment of signs.
func everySign(x, y []float64) float64 {
	ranks := make([]int, len(x))
	var observed uint
	for i := range x {
		for j := range x {
			if math.Abs(math.Log(y[j]/x[j])) <= math.Abs(math.Log(y[i]/x[i])) {
				ranks[i]++
			}
		}
		if y[i] > x[i] {
			observed |= 1 << i
		}
	}
	return twoSided(ranks, observed, func(uint) bool { return true })
}

// everySplit is the rank-sum p found by trying every division of the values into two samples.
func everySplit(x, y []float64) float64 {
	all := append(append([]float64{}, x...), y...)
	ranks := make([]int, len(all))
	for i := range all {
		for _, other := range all {
			ranks[i] += 1 + cmp.Compare(all[i], other) // doubled, so that ties share a rank
		}
	}
	return twoSided(ranks, 1<<len(x)-1, func(subset uint) bool { return bits.OnesCount(subset) == len(x) })
}

func twoSided(ranks []int, observed uint, possible func(subset uint) bool) float64 {
	sum := func(subset uint) (total int) {
		for i, rank := range ranks {
			total += rank * int(subset>>i&1)
		}
		return total
	}
	var below, above, all float64
	for subset := range uint(1) << len(ranks) {
		if !possible(subset) {
			continue
		}
		all++
		if sum(subset) <= sum(observed) {
			below++
		}
		if sum(subset) >= sum(observed) {
			above++
		}
	}
	return min(1, 2*min(below, above)/all)
}

// An interval is the changes that the test would not reject, and the estimate is the one that it likes best.
func TestIntervalsAgreeWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) (values []float64) {
		for range n {
			values = append(values, math.Exp(random.NormFloat64()/10))
		}
		return values
	}
	for i := range 40 {
		test, bruteP, x, y := paired, everySign, draw(8+i%5), draw(8+i%5)
		if i%2 == 1 {
			test, bruteP, x, y = unpaired, everySplit, draw(5+i%3), draw(6+i%4/2)
		}
		test.Comparisons = 1 + i%3*2
		pWithout := func(change float64) float64 {
			undone := make([]float64, len(y))
			for i := range y {
				undone[i] = y[i] / (1 + change)
			}
			return bruteP(x, undone)
		}
		const step = 1e-9
		got, limit := test.Compare(report.WallTime, x, y), test.Threshold()
		low, high := got.Interval.Low, got.Interval.High
		if pWithout(low-step) > limit || pWithout(low+step) <= limit || pWithout(high-step) <= limit ||
			pWithout(high+step) > limit {
			t.Errorf("case %d: the test does not change its mind at the ends of %v", i, got.Interval)
		}
		if pWithout(*got.Change+step) != 1 || !near(*got.P, pWithout(0)) {
			t.Errorf("case %d: change %g with p %g, but brute force gives p %g", i, *got.Change, *got.P, pWithout(0))
		}
	}
}

// Counts, such as allocations, are mostly ties. Where nothing is significant, the library's p may be too large.
func TestTiesMakeNothingSignificant(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(levels int) (values []float64) {
		for range 2 + random.IntN(6) {
			values = append(values, float64(5+random.IntN(levels)*random.IntN(2)))
		}
		return values
	}
	for i := range 1000 {
		x, y := draw(2+i%4), draw(2+i%4)
		for j := range y {
			y[j] += float64(i%3 - 1)
		}
		if got, want := rankSumP(x, y), everySplit(x, y); !near(got, want) && (got < want || want <= 0.05) {
			t.Errorf("%v against %v: p = %.4f, want %.4f", x, y, got, want)
		}
	}
}

func TestApproximateIntervalsFollowOnFromExactOnes(t *testing.T) {
	// One more run raises the critical value by about half the new pairs.
	if step := signedRankCritical(exactPairs+1, 0.05) - signedRankCritical(exactPairs, 0.05); step < 38 || step > 46 {
		t.Errorf("the signed-rank critical value steps by %d", step)
	}
	if step := rankSumCritical(51, 20, 0.05) - rankSumCritical(50, 20, 0.05); step < 6 || step > 9 {
		t.Errorf("the rank-sum critical value steps by %d", step)
	}
}
