package workload

import (
	"context"
	"io"
	"time"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
)

// Watchers take what a run prints: the program's standard output and error, and both of its load's.
type Watchers struct{ Stdout, Stderr, Load io.Writer }

// Observation is one run, and how it ended.
type Observation struct {
	Readings []trial.Reading
	// Exit is the status of a program that ended by itself. Failure is set if that is not 0.
	Exit    int
	Failure error
}

// Observe is one run of Variant, for a caller that checks behavior too. It fails after the time limit.
// A program's exit status is no error, but that of tests or of a server is.
func (w *Workload) Observe(
	ctx context.Context, setting report.Setting, limit time.Duration, to Watchers,
) (Observation, error) {
	watched := *w
	watched.Timeout = limit
	watched.command.Stdout, watched.command.Stderr = to.Stdout, to.Stderr
	result, err := watched.run(ctx, setting)
	var seen Observation
	if err != nil {
		isProgram := w.Program != nil && w.Load == nil
		if !isProgram || ctx.Err() != nil || result.State == nil || result.State.ExitCode() <= 0 || result.Wall >= limit {
			return seen, err
		}
		seen.Exit, seen.Failure = result.State.ExitCode(), err
	}
	if _, err := to.Load.Write(result.loadOutput); err != nil {
		return seen, err
	}
	if seen.Readings, err = watched.read(result, setting); err != nil && seen.Failure != nil {
		return seen, seen.Failure
	}
	return seen, err
}
