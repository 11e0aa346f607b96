package lab

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
)

func builtRow(name string, runs ...float64) report.LabRow {
	sample := stats.Summarize(runs)
	return report.LabRow{Name: name, Sample: &sample}
}

// about gives ten runs within 5% of a value.
func about(value float64) (runs []float64) {
	for i := range 10 {
		runs = append(runs, value*(0.955+0.01*float64(i)))
	}
	return runs
}

func constant(value float64) []float64 { return slices.Repeat([]float64{value}, 10) }

func TestJudge(t *testing.T) {
	a, b := cell{row: "a"}, cell{row: "b"}
	for _, test := range []struct {
		name  string
		claim claim
		a, b  []float64
		want  report.ClaimStatus
		value float64
	}{
		{"above a floor", claim{of: a, over: b, atLeast: 20}, about(300), constant(10), report.ClaimHolds, 30},
		{"below a floor", claim{of: a, over: b, atLeast: 20}, about(150), constant(10), report.ClaimDoesNotHold, 15},
		{"astride a floor", claim{of: a, over: b, atLeast: 20}, about(202), constant(10), report.ClaimInconclusive, 20.2},
		{"below a ceiling", claim{of: a, over: b, atMost: 3}, about(20), constant(10), report.ClaimHolds, 2},
		{"above a ceiling", claim{of: a, over: b, atMost: 3}, about(40), constant(10), report.ClaimDoesNotHold, 4},
		{"astride a ceiling", claim{of: a, over: b, atMost: 3}, about(30), constant(10), report.ClaimInconclusive, 3},
		{"too few rounds", claim{of: a, over: b, atLeast: 2}, about(900)[:7], about(1)[:7], report.ClaimInconclusive, 900},
		{"a count of none", claim{of: a, atMost: 0.5}, constant(0), constant(1), report.ClaimHolds, 0},
		{"a count of three", claim{of: a, atMost: 0.5}, constant(3), constant(1), report.ClaimDoesNotHold, 3},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, evidence, reason := test.claim.judge(results{
				[]report.LabRow{builtRow("a", test.a...), builtRow("b", test.b...)}, pairedTest(0.01),
			})
			if got != test.want || math.Abs(evidence.Value-test.value) > 0.01*test.value {
				t.Errorf("%s on %v, want %s on %v", got, evidence.Value, test.want, test.value)
			}
			if (reason != "") != (got == report.ClaimInconclusive) {
				t.Errorf("%s with the reason %q", got, reason)
			}
		})
	}
}

func TestRatioToZeroDecidesNothing(t *testing.T) {
	c := claim{of: cell{row: "a"}, over: cell{row: "b"}, atLeast: 2}
	for _, above := range []float64{0, 5} {
		got, evidence, _ := c.judge(results{
			[]report.LabRow{builtRow("a", constant(above)...), builtRow("b", constant(0)...)}, pairedTest(0.01),
		})
		if got != report.ClaimInconclusive || evidence != nil {
			t.Errorf("%v over 0 is %s, with %v", above, got, evidence)
		}
	}
}

func TestATruthOnTheBoundIsSeldomDecided(t *testing.T) {
	const labs = 2000
	random, decided := rand.New(rand.NewPCG(1, 2)), 0
	c := claim{of: cell{row: "a"}, over: cell{row: "b"}, atLeast: 2}
	for range labs {
		var a, b []float64
		for range fullPace.rounds {
			drift := math.Exp(random.NormFloat64())
			a, b = append(a, 2*drift*math.Exp(0.2*random.NormFloat64())), append(b,
				drift*math.Exp(0.2*random.NormFloat64()))
		}
		rows := []report.LabRow{{Name: "a", Sample: &report.Sample{Runs: a}}, {Name: "b", Sample: &report.Sample{Runs: b}}}
		if got, _, _ := c.judge(results{rows, pairedTest(fullPace.alpha)}); got != report.ClaimInconclusive {
			decided++
		}
	}
	if decided > 1.5*labs*0.01 {
		t.Errorf("%d of %d were decided, and alpha is 0.01", decided, labs)
	}
}

func TestBreakEven(t *testing.T) {
	for want, ratios := range map[string][]float64{
		"from about 950 ns an item.":      {20, 2, 0.5, 0.5},
		"from about 9.5 µs an item.":      {20, 0.5, 2, 0.5}, // a dip below is not where it starts to pay
		"even at 30 ns an item.":          {0.9, 0.5, 0.5, 0.5},
		"at no size up to 30 µs an item.": {20, 5, 2, 1.1},
	} {
		r := results{test: pairedTest(0.01), rows: []report.LabRow{builtRow("rival", constant(1)...)}}
		for i, size := range itemSizes {
			r.rows = append(r.rows, builtRow(batch{size: size, each: true}.name(), constant(ratios[i])...))
		}
		if got := breakEven(r, false, func(batch) cell { return cell{row: "rival"} }, 1); got != want {
			t.Errorf("%v: got %q, want %q", ratios, got, want)
		}
	}
}

func TestLossModel(t *testing.T) {
	if got := lossModel(1, 10_000, 1000); got != 0 {
		t.Errorf("with more polls than sends, got %v", got)
	}
	if got := lossModel(8, 10_000, 160_000); got != 0.5 {
		t.Errorf("with room for half of the sends, got %v", got)
	}
}

func TestLoadWarning(t *testing.T) {
	if got := (&load{asked: 2, got: 1.95}).warning(); got != "" {
		t.Errorf("an idle machine gets %q", got)
	}
	if got := (&load{asked: 2, got: 1.4}).warning(); !strings.Contains(got, "70%") {
		t.Errorf("a busy machine gets %q", got)
	}
}
