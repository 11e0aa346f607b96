package tune

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/schedscope/schedscope/internal/measure/abtest"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
)

// fewRecords may all have been written before main began.
const fewRecords = 3

// procsCheck is how a program takes GOMAXPROCS.
type procsCheck struct {
	usual   int  // what it runs with by default, or 0 if that is unknown
	ignored bool // it sets its own
	runs    int
	note    string
}

// checkProcs runs the default, and one value of the sweep that differs from it.
func checkProcs(ctx context.Context, work *workload.Workload, sweep []int) (procsCheck, error) {
	seen, err := work.ObserveProcs(ctx, nil)
	if err != nil {
		return procsCheck{}, fmt.Errorf("the %s %w", abtest.DefaultName, err)
	}
	check, call := procsCheck{usual: seen.Last, runs: 1}, ""
	if work.Program != nil {
		call = work.Program.ProcsCall()
	}
	if seen.Records < fewRecords && call != "" {
		check.note = fmt.Sprintf("The program may set GOMAXPROCS itself, at %s. If it does, "+
			"the rows for GOMAXPROCS measure nothing.", call)
	} else if seen.Records == 0 && work.Program == nil {
		check.note = "No Go runtime made itself known on the command's standard error. If it is not a Go program, " +
			"GOMAXPROCS means nothing to it."
	}
	other := slices.IndexFunc(sweep, func(n int) bool { return n != seen.Last })
	if seen.Records == 0 || other < 0 {
		return check, nil
	}

	setting := report.Setting{procsKey: strconv.Itoa(sweep[other])}
	if seen, err = work.ObserveProcs(ctx, setting); err != nil {
		return check, fmt.Errorf("%v %w", setting, err)
	}
	check.runs++
	if seen.Records > 0 && seen.Last != sweep[other] {
		if call != "" {
			call = ", at " + call
		}
		check.ignored = true
		check.note = fmt.Sprintf("The program sets GOMAXPROCS itself%s: given %v, it ran with %d. "+
			"A sweep of it would measure nothing, so it was left out. Remove the call, "+
			"or make it only when the variable is unset.", call, setting, seen.Last)
	}
	return check, nil
}
