package workload

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strconv"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

var (
	schedulerRecord = regexp.MustCompile(`SCHED \d+ms: gomaxprocs=(\d+) `)
	wholeRecord     = regexp.MustCompile(`SCHED \d+ms: (?:[a-z]+=[-\d \[\]]*)*\n?`)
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
		failure.Output = wholeRecord.ReplaceAll(failure.Output, nil) // our log would bury the program's last words
	}
	records := schedulerRecord.FindAllSubmatch(result.Output, -1)
	if err != nil || len(records) == 0 {
		return Procs{}, err
	}
	last, err := strconv.Atoi(string(records[len(records)-1][1]))
	return Procs{Last: last, Records: len(records)}, err
}
