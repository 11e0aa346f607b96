package workload

import (
	"context"
	"errors"
	"maps"
	"strconv"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target/schedrecord"
)

// Procs is what a run's own runtime said of its GOMAXPROCS.
type Procs struct {
	Last    int // 0 if it said nothing
	Records int
}

// ObserveProcs does one unmeasured run with the scheduler's log on. Unlike a search of
// the source, that sees a container's limit, a dependency's call, and inside a binary.
func (w *Workload) ObserveProcs(ctx context.Context, setting report.Setting) (Procs, error) {
	logged := report.Setting{"GODEBUG": w.command.DebugWith("schedtrace=1")}
	maps.Copy(logged, setting)
	result, err := w.run(ctx, logged)
	if failure, ok := errors.AsType[*proc.Failure](err); ok {
		failure.Output = schedrecord.Strip(failure.Output) // our log would bury the program's last words
	}
	if err != nil {
		return Procs{}, err
	}
	last, records := schedrecord.LastProcs(result.Output)
	return Procs{Last: last, Records: records}, nil
}

// ExportedProcs is the GOMAXPROCS in the workload's environment, or 0 if the runtime would find none.
// The runtime keeps to it however few CPUs the process is pinned to.
func (w *Workload) ExportedProcs() int {
	procs, _ := strconv.Atoi(w.command.Getenv("GOMAXPROCS"))
	return max(procs, 0)
}
