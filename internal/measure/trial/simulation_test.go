package trial

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
)

var simulations = flag.Int("simulations", 400, "trials to simulate for each case")

// scenario is a trial on a machine with 3% noise, whose speed drifts by 15% from the first run to the last.
type scenario struct {
	variants, benchmarks int
	rounds               int
	byBudget             bool // so that it may stop early
}

func (s scenario) String() string {
	return fmt.Sprintf("%d variants x %d scores, %d rounds, may stop early: %v", s.variants, s.benchmarks,
		s.rounds, s.byBudget)
}

// run slows the first score of the second variant by change, and returns every scored result, that one first.
func (s scenario) run(t *testing.T, random *rand.Rand, change float64) []report.Result {
	runs, total := 0, s.variants*s.rounds
	variants := make([]Variant, s.variants)
	for v := range variants {
		variants[v].Run = func(context.Context) ([]Reading, error) {
			time.Sleep(time.Second)
			runs++
			readings := make([]Reading, s.benchmarks)
			for b := range readings {
				value := (1 + 0.15*float64(runs)/float64(total)) * math.Exp(0.03*random.NormFloat64())
				if v == 1 && b == 0 {
					value *= 1 + change
				}
				readings[b] = Reading{Quantity: report.Quantity{Name: string(rune('A' + b))}, Value: value, Scored: true}
			}
			return readings, nil
		}
	}
	plan := Plan{Config: stats.Defaults, Runs: s.rounds, Random: random}
	if s.byBudget {
		plan.Runs, plan.Budget = 0, time.Duration(total)*time.Second
	}
	trial := mustRun(t, variants, plan)
	return trial.scored(trial.Test)
}

// rate is the share of simulated trials whose results satisfy hit.
func (s scenario) rate(t *testing.T, change float64, hit func([]report.Result) bool) (share float64) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, uint64(s.variants*s.rounds)))
		for range *simulations {
			if hit(s.run(t, random, change)) {
				share += 1 / float64(*simulations)
			}
		}
	})
	t.Logf("%v: %.1f%%", s, 100*share)
	return share
}

func TestIdenticalVariantsSeldomDiffer(t *testing.T) {
	// The true rate is just under alpha, so a sample of trials is allowed two standard errors.
	limit := 0.05 + 2*math.Sqrt(0.05*0.95/float64(*simulations))
	for _, s := range []scenario{
		{2, 1, 10, false}, {9, 1, 10, false}, {2, 30, 12, false}, {2, 1, 40, true}, {9, 1, 30, true},
	} {
		wrong := s.rate(t, 0, func(results []report.Result) bool {
			for _, result := range results {
				if result.Verdict != report.Same && result.Verdict != report.Unsure {
					return true
				}
			}
			return false
		})
		if wrong > limit {
			t.Errorf("%v: a false verdict in %.1f%% of trials", s, 100*wrong)
		}
	}
}

func TestATenPercentChangeIsFound(t *testing.T) {
	for _, s := range []scenario{
		{2, 1, 10, false}, {9, 1, 10, false}, {2, 30, 12, false}, {2, 1, 10, true}, {9, 1, 10, true}, {2, 30, 12, true},
	} {
		if found := s.rate(t, 0.1,
			func(results []report.Result) bool { return results[0].Verdict == report.Worse }); found < 0.95 {
			t.Errorf("%v: found in only %.1f%% of trials", s, 100*found)
		}
	}
}
