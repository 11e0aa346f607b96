package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/schedscope/schedscope/internal/report"
	_ "github.com/schedscope/schedscope/internal/repotest/seeded"
)

// around is ten values that straddle the middle evenly.
func around(middle, spread float64) (values []float64) {
	for _, offset := range []float64{0.1, -0.9, 0.5, -0.3, 1, -0.6, 0.8, -0.2, 0.4, -0.7} {
		values = append(values, middle+spread*offset)
	}
	return values
}

func backwards(values []float64) []float64 {
	slices.Reverse(values)
	return values
}

func TestFiveVerdicts(t *testing.T) {
	rate := report.Quantity{HigherIsBetter: true}
	for _, c := range []struct {
		name          string
		quantity      report.Quantity
		before, after []float64
		want          report.Verdict
	}{
		{"less time", report.WallTime, around(100, 1), around(90, 1), report.Better},
		{"more time", report.WallTime, around(100, 1), around(110, 1), report.Worse},
		{"a higher rate", rate, around(100, 1), around(110, 1), report.Better},
		{"a lower rate", rate, around(100, 1), around(90, 1), report.Worse},
		{"tiny but sure", report.WallTime, around(100, 0.1), around(100.5, 0.1), report.Negligible},
		{"tight", report.WallTime, around(100, 0.1), backwards(around(100, 0.1)), report.Same},
		{"noisy", report.WallTime, around(100, 10), backwards(around(101, 10)), report.Unsure},
		{"exactly the least change", report.WallTime, around(100, 0), around(101, 0), report.Worse},
		{"always zero", report.WallTime, around(0, 0), around(0, 0), report.Same},
		{"up from zero", report.WallTime, around(0, 0), around(2, 0), report.Worse},
		{"down to zero", report.WallTime, around(2, 0), around(0, 0), report.Better},
		{"further below zero", report.WallTime, around(-100, 1), around(-110, 1), report.Better},
	} {
		for _, test := range []Test{paired, unpaired, byWelch} {
			got := test.Compare(c.quantity, c.before, c.after)
			if got.Verdict != c.want || (got.RunsNeeded > 10) != (c.want == report.Unsure) {
				t.Errorf("%s, %+v: %s, needing %d runs; want %s", c.name, test, got.Verdict, got.RunsNeeded, c.want)
			}
		}
	}
}

func TestLeastRuns(t *testing.T) {
	for _, c := range []struct {
		test              Test
		comparisons, want int
	}{{paired, 1, 6}, {paired, 8, 9}, {paired, 30, 11}, {unpaired, 1, 4}, {unpaired, 30, 7}} {
		c.test.Comparisons = c.comparisons
		before, after := append(around(100, 1), 100), append(around(200, 1), 200)
		enough := c.test.Compare(report.WallTime, before[:c.want], after[:c.want])
		short := c.test.Compare(report.WallTime, before[:c.want-1], after[:c.want-1])
		if got := c.test.MinRuns(); got != c.want || enough.Verdict != report.Worse || short.Verdict != report.Unsure ||
			short.RunsNeeded != c.want {
			t.Errorf("%+v needs %d runs, want %d; those give %s, and one fewer %+v", c.test, got, c.want,
				enough.Verdict, short.Judgement)
		}
	}
}

func TestRunsNeededWouldTell(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	measure := func(runs int) report.Result {
		var before, after []float64
		for range runs {
			before, after = append(before, math.Exp(0.05*random.NormFloat64())), append(after,
				1.03*math.Exp(0.05*random.NormFloat64()))
		}
		return paired.Compare(report.WallTime, before, after)
	}
	var unsure, told int
	for unsure < 100 {
		if first := measure(10); first.Verdict == report.Unsure {
			unsure++
			if measure(min(first.RunsNeeded, 200)).Verdict != report.Unsure {
				told++
			}
		}
	}
	if told < 70 {
		t.Errorf("the runs asked for decided only %d of %d unsure verdicts", told, unsure)
	}
}

func TestAnyValuesGiveAConsistentResult(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-1e9, 1e9), rapid.SampledFrom([]float64{0, 1, 2}), rapid.Float64Range(1, 2))
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SliceOfN(value, 1, 15).Draw(t, "before")
		after := rapid.SliceOfN(value, len(before), len(before)).Draw(t, "after")
		order := slices.Clone(before)
		got := rapid.SampledFrom([]Test{paired, unpaired, byWelch}).Draw(t, "test").Compare(report.WallTime, before, after)
		if _, err := json.Marshal(got); err != nil || *got.P < 0 || *got.P > 1 || !slices.Equal(before, order) {
			t.Fatalf("%+v, %v", got, err)
		}
		if got.Interval != nil && (*got.Change < got.Interval.Low || *got.Change > got.Interval.High) {
			t.Fatalf("the change %g is outside %v", *got.Change, got.Interval)
		}
	})
}

func TestWelchIsTheSameAtAnyScale(t *testing.T) {
	want := *byWelch.Compare(report.WallTime, around(100, 5), around(103, 5)).P
	for _, scale := range []float64{1e-140, 1e-82, 1e82, 1e140} {
		got := *byWelch.Compare(report.WallTime, around(100*scale, 5*scale), around(103*scale, 5*scale)).P
		if !(math.Abs(got-want) < 1e-9) {
			t.Errorf("at a scale of %g, p is %g and not %g", scale, got, want)
		}
	}
	if got := byWelch.Compare(report.WallTime, around(1e200, 1e199), around(2e200, 1e199)); got.Verdict != report.Unsure {
		t.Errorf("a variance too large to hold gave %v", got.Verdict)
	}
}

func TestWidened(t *testing.T) {
	if from, to, ok := Defaults.Widened(around(100, 1), around(120, 30)); !ok || to < 20*from {
		t.Errorf("a thirtyfold spread gave %g to %g, %v", from, to, ok)
	}
	if _, _, ok := Defaults.Widened(around(100, 5), around(300, 15)); ok {
		t.Error("a spread that grew with its median was called wider")
	}
}
