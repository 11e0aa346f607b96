package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
)

func timed(seconds float64) []Reading {
	return []Reading{{Quantity: report.WallTime, Value: seconds, Scored: true}}
}

// sleepers take a second a run, and report what value gives.
func sleepers(count int, value func(variant int) float64) (variants []Variant) {
	for i := range count {
		variants = append(variants, Variant{fmt.Sprint("v", i), func(context.Context) ([]Reading, error) {
			time.Sleep(time.Second)
			return timed(value(i)), nil
		}})
	}
	return variants
}

func mustRun(t *testing.T, variants []Variant, plan Plan) *Trial {
	t.Helper()
	if plan.Alpha == 0 {
		plan.Config = stats.Defaults
	}
	trial, err := Run(t.Context(), variants, plan)
	if err != nil {
		t.Fatal(err)
	}
	return trial
}

func TestRoundsAreShuffledAndWarmupIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []int
		trial := mustRun(t, sleepers(3, func(variant int) float64 {
			order = append(order, variant)
			return float64((len(order) - 1) / 3)
		}), Plan{Warmup: 2, Runs: 30, Random: rand.New(rand.NewPCG(1, 1))})
		orders := map[string]bool{}
		for round := range slices.Chunk(order, 3) {
			orders[fmt.Sprint(round)] = true
			if slices.Sort(round); !slices.Equal(round, []int{0, 1, 2}) {
				t.Fatalf("a round ran %v", round)
			}
		}
		if values := trial.Series(2)[0].Values; len(orders) != 6 || len(values) != 30 || values[0] != 2 ||
			values[29] != 31 {
			t.Errorf("%d orders, and the values %v", len(orders), values)
		}
	})
}

func TestBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		noisy := sleepers(2, func(int) float64 { return 1 + random.Float64() })
		var said []string
		trial := mustRun(t, noisy, Plan{
			Warmup: 1, Budget: 41 * time.Second, Random: random, Progress: func(s string) { said = append(said, s) },
		})
		if method := trial.Method(); method.Rounds != 19 || method.Seconds != 40 ||
			method.Stopped != report.OutOfBudget || trial.Shortfall() != "" {
			t.Errorf("got %+v", method)
		}
		if want := []string{
			"warming up", "warming up, at most 39s left", "round 1 of 19, at most 38s left",
		}; !slices.Equal(said[:3], want) {
			t.Errorf("progress began %q", said[:3])
		}

		short := mustRun(t, noisy, Plan{Warmup: 1, Budget: 9 * time.Second}).Shortfall()
		if !strings.Contains(short, "allowed 3 rounds") || !strings.Contains(short, "--runs 6, which takes about 15s") {
			t.Errorf("a short budget gave %q", short)
		}
		if trial := mustRun(t, noisy, Plan{Warmup: 5, Budget: time.Millisecond}); trial.Rounds != 1 ||
			trial.Method().Seconds != 2 {
			t.Errorf("no budget to speak of gave %+v", trial.Method())
		}
	})
}

func TestAClearResultStopsEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trial := mustRun(t, sleepers(2, func(variant int) float64 { return 2 - float64(variant) }), Plan{Budget: time.Hour})
		scored, _ := trial.Results(1)
		if method := trial.Method(); method.Rounds != 9 || method.Stopped != report.Decided ||
			math.Abs(method.Threshold-0.005) > 1e-9 || scored[0].Verdict != report.Better {
			t.Errorf("%s by %+v", scored[0].Verdict, method)
		}
	})
}

func TestAFailureNamesItsVariant(t *testing.T) {
	runs := 0
	steady := Variant{"steady", func(context.Context) ([]Reading, error) { return timed(1), nil }}
	for want, third := range map[string]func() ([]Reading, error){
		"flaky failed":             func() ([]Reading, error) { return timed(0), errors.New("failed") },
		"flaky reported wall time": func() ([]Reading, error) { return nil, nil },
	} {
		flaky := Variant{"flaky", func(context.Context) ([]Reading, error) {
			if runs++; runs%3 == 0 {
				return third()
			}
			return timed(1), nil
		}}
		if _, err := Run(t.Context(), []Variant{steady, flaky}, Plan{Config: stats.Defaults, Runs: 6}); err == nil ||
			!strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyScoredQuantitiesAreComparisons(t *testing.T) {
	runs := 0
	variant := Variant{"v", func(context.Context) ([]Reading, error) {
		readings := append(timed(1), Reading{Quantity: report.CPUTime, Value: 1})
		if runs++; runs != 7 {
			readings = append(readings, Reading{Quantity: report.PeakMemory, Value: 1})
		}
		return readings, nil
	}}
	trial := mustRun(t, []Variant{variant, variant}, Plan{Runs: 6})
	if _, beside := trial.Results(1); trial.Test.Comparisons != 1 || len(beside) != 1 ||
		beside[0].Quantity != report.CPUTime {
		t.Errorf("%d comparisons, beside %+v", trial.Test.Comparisons, beside)
	}
}
