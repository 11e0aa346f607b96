package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// notes say what the trace could not show.
func (a *analysis) notes(findings []report.Finding) (notes []string) {
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if a.Cores() < a.Run.Procs && a.Limit == nil {
		note("GOMAXPROCS is %d on %s. A goroutine then waits for a core where the trace can't see it, and only idle cores "+
			"count as lost time. `schedscope tune` finds the best setting.", a.Run.Procs, units.Plural(a.Cores(), "core"))
	}
	if share := a.Availability(); share < 1 {
		note("The program got only %s of the CPU time that it asked for, probably because of other processes. "+
			"That stretches every time here, so delays are graded lower, and a problem can hide. "+
			"Run it again on a quieter machine.", units.Percent(share))
	}
	if site := a.hang(); site != nil && a.deadlocked == nil {
		note("%s", a.hangNote(site))
	}
	if a.Endpoint != nil && len(a.Endpoints) == 0 {
		note("%s", a.noEndpointNote())
	}
	switch ended := a.Facts.Caveat != "" || a.Facts.CutShort; {
	case a.Run.Duration < minRun && !ended:
		note("The recording covers only %s, which is too short to judge. Give the program a second or more of work.",
			units.Duration(a.Run.Duration))
	case a.Run.Duration < minRun:
	case len(findings) == 0 && !ended && a.hadNoWork():
		note("No request or job reached the program while it was recorded. " +
			"If it is slow under load, record it under that load.")
	case a.lacksSamples() && len(a.Run.Samples) > 0:
		note("There are too few CPU samples to rely on, so shares of CPU are estimated from events. A longer run gives more.")
	case a.lacksSamples():
		note("The trace has no CPU samples, so shares of CPU are estimated from events, and CPU spent on timers or " +
			"on spinning can't be seen. Run the CPU profiler while tracing, or name the package and let schedscope " +
			"record it.")
	}
	if a.CPU.Corrected {
		note("The CPU samples put more time in the scheduler or in syscalls than the events allow, as they do on macOS and " +
			"Windows. Those shares were scaled down to fit.")
	}
	if a.lacksSource() {
		note("The source of a line that sleeps is not at hand, so a poll can't be told from pacing. Name it with --source.")
	}
	return notes
}

// hangNote also names a line that keeps a core busy, since an endless loop there may be what is waited for.
func (a *analysis) hangNote(site *summary.Site) string {
	note := fmt.Sprintf("The program may hang. It has waited at %s, in %s, for the last %s, "+
		"and the trace does not show who should end that wait.",
		model.Position(a.LineOf(site)), model.Name(model.Caller(site.Stack)), units.Duration(site.Stuck.For.Max))
	var functions tally.Sums[string]
	for _, one := range a.CPU.All {
		functions.Add(model.Caller(one.Stack).Function, one.Share*a.UsedCores())
	}
	if busiest := functions.Top(); busiest != "" && functions.Weight[busiest] > 0.5 {
		note += fmt.Sprintf(" Meanwhile %s keeps a core busy: look there for a loop that does not end.",
			units.Function(busiest))
	}
	return note
}

func (a *analysis) noEndpointNote() string {
	var names []string
	for _, endpoint := range a.Latency.Endpoints[:min(len(a.Latency.Endpoints), maxRelated)] {
		names = append(names, strconv.Quote(endpoint.Name))
	}
	if len(names) == 0 {
		return "--endpoint matched nothing, since the trace has no requests. " +
			"Record the server under load, or leave the flag out."
	}
	return "--endpoint matched nothing. The busiest endpoints are " + strings.Join(names, ", ") + "."
}

// hadNoWork reports whether a program that was still running used next to no CPU, and waited only for work.
func (a *analysis) hadNoWork() bool {
	busy := slices.ContainsFunc(a.Sites, func(site *summary.Site) bool {
		role := a.Role(site)
		return (role.Queues() || role == model.Remote) && a.OfRun(site.Queue.Total) >= lowSaving
	})
	return !a.Facts.Finished && a.MainOnlyWaits && !busy && len(a.Latency.Endpoints) == 0 && a.UsedCores() < negligibleCores
}
