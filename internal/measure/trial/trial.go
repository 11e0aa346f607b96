// Package trial runs variants against each other: once each in every round, in a
// shuffled order, so that what drifts on the machine falls on all of them alike.
package trial

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
)

// Reading is one value from one run. It is finite.
type Reading struct {
	report.Quantity
	Value float64
	// Scored readings are what the trial is about. Only they count as comparisons, and decide when it stops.
	Scored bool
}

// Variant is one of the things compared.
type Variant struct {
	Name string
	// Run measures it once. An error is written to follow the name, as in "failed (exit status 1)".
	Run func(context.Context) ([]Reading, error)
}

// Plan says how long a trial goes on. At least one of Runs and Budget is set.
type Plan struct {
	stats.Config
	Warmup int
	// Runs fixes the number of rounds. Without it, the trial also stops once every verdict is in.
	Runs int
	// Budget covers the warm-up too. No round starts that is expected to overrun it, except the first.
	Budget time.Duration
	// Take, if set, says how many of the rounds that the budget affords this trial may have.
	// It may go by the results only while they are too few to be significant.
	Take func(soFar *Trial, affordable int) int
	// Progress, if set, is told the round and the time left before each run. It
	// gets no results, so that an impatient user can't stop at a lucky moment.
	Progress func(string)
	// Random, if set, decides the orders.
	Random *rand.Rand
}

// Run compares each variant with the first. Ctrl-C gives the rounds that were completed, if any were.
func Run(ctx context.Context, variants []Variant, plan Plan) (*Trial, error) {
	running, restore := interrupt.Divert(ctx)
	defer restore()
	if plan.Random == nil {
		plan.Random = rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	}
	t := &Trial{
		Test: stats.Test{Config: plan.Config, Paired: true},
		plan: plan, variants: variants, samples: make([]samples, len(variants)), started: time.Now(),
	}
	for t.stopped == "" {
		round, err := t.runRound(running)
		switch {
		case err != nil && running.Err() != nil && ctx.Err() == nil && t.Rounds > 0:
			t.stopped = report.Interrupted
		case err != nil && running.Err() != nil:
			return nil, context.Cause(running)
		case err != nil:
			return nil, err
		case t.warmingUp():
			t.warmups++
		default:
			if err := t.record(round); err != nil {
				return nil, err
			}
			t.stopped = t.reasonToStop()
		}
	}
	t.elapsed = time.Since(t.started)
	return t, nil
}

func (t *Trial) runRound(ctx context.Context) ([][]Reading, error) {
	round := make([][]Reading, len(t.variants))
	for _, i := range t.plan.Random.Perm(len(t.variants)) {
		if t.plan.Progress != nil {
			t.plan.Progress(t.status())
		}
		readings, err := t.variants[i].Run(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s %w", t.variants[i].Name, err)
		}
		round[i] = readings
		t.runs++
	}
	return round, nil
}
