// Package rules turns accounts into findings. Each kind of finding is one
// file, with its thresholds, its advice and its page of the manual.
package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// all lists causes before their effects.
var all = []*rule{
	deadlock,
	cpuQuota,
	spin,
	lockedThread,
	tinyGoroutines,
	timerChurn,
	goroutineLeak,
	syscallThreads,
	lockContention,
	serialStage,
	pingPong,
	ioWait,
	runQueue,
	gcPressure,
	idleProcs,
}

// shortestRun is ten time slices. Less shows only how a program starts.
const shortestRun = 100 * time.Millisecond

type rule struct {
	report.Kind
	// Each is nil if the kind can't be told from that input.
	find      func(*study) []*finding
	findInLog func(*logStudy) []*finding
	// needsLimit is set if there is nothing to check without a container's CPU limit.
	needsLimit bool
	// explains lists the rules whose findings on the same goroutines are effects of this one's.
	explains []*rule
	// needsSamples is set if a busy program can hide the fault from a trace that has no CPU samples.
	needsSamples bool
	// needsCores is set if other processes can hide the fault, by making Ps look busy.
	needsCores bool
}

// Input is a recording and what else is known of the run.
type Input struct {
	Run    *summary.Run
	Facts  summary.Facts
	Source *source.Tree
	// Deadlocked is set if the runtime itself found that no goroutine could run again.
	Deadlocked bool
	Limit      *summary.Limit // nil if none is known
	// CPUTime is what the system gave the process in all its life, so no less than the recording had. It is zero if unknown.
	CPUTime time.Duration
	// Endpoint selects the requests to judge, by name. It is nil if the user gave none.
	Endpoint *regexp.Regexp
}

// Outcome is what the rules make of an Input.
type Outcome struct {
	Findings              []report.Finding // the worst first
	Fine, Unchecked       []string
	Notes                 []string
	CPU                   *report.CPU
	Timeline              []report.Series
	Groups                []report.Group
	GroupsDropped         int
	Profile, WholeProfile *report.Profile
	// Conclusive is set if the absence of a finding means that the program is healthy.
	Conclusive bool
}

// Kinds describes every kind of finding, by name.
func Kinds() (kinds []report.Kind) {
	for _, r := range all {
		kinds = append(kinds, r.Kind)
	}
	slices.SortFunc(kinds, func(a, b report.Kind) int { return cmp.Compare(a.Name, b.Name) })
	return kinds
}

// Apply runs every rule.
func Apply(input Input) Outcome {
	s := newStudy(input)
	out := Outcome{CPU: s.breakDownCPU(), Timeline: s.timeline(), WholeProfile: s.profileStacks(), Conclusive: s.Run.Duration >= shortestRun}
	out.Groups, out.GroupsDropped = s.listGroups()
	out.Profile = out.WholeProfile.Pruned(mostCalls)
	blind := s.cpu.blind
	var kept []*finding
	for _, r := range all {
		if r.find == nil || r.needsLimit && input.Limit == nil {
			continue
		}
		found := r.find(s)
		for _, f := range found {
			f.rule = r
			if !out.Conclusive && !f.certain {
				f.atMost(report.Low)
			}
			if !f.foldInto(kept) {
				kept = append(kept, f)
			}
		}
		switch {
		case len(found) > 0:
		case !out.Conclusive, blind && r.needsSamples, r.needsCores && s.servedOnCores() < barelyServed:
			out.Unchecked = append(out.Unchecked, r.Name)
		default:
			out.Fine = append(out.Fine, r.Name)
		}
	}
	slices.Sort(out.Fine)
	slices.Sort(out.Unchecked)
	out.Findings, out.Notes = rank(kept), s.machineNotes()

	switch {
	case !out.Conclusive:
		out.Notes = append(out.Notes, fmt.Sprintf("The recording covers only %s, which is too short to judge. Give the program a second or more of work.",
			units.Duration(s.Run.Duration)))
	case s.cpu.idle && len(out.Findings) == 0:
		out.Notes = append(out.Notes, "The program was nearly idle, so this says little about it at work. If it is slow under load, record it under that load.")
	case blind && len(s.Run.Samples) > 0:
		out.Notes = append(out.Notes, "There are too few CPU samples to rely on, so shares of CPU are estimated from events. A longer run gives more.")
	case blind:
		out.Notes = append(out.Notes, "The trace has no CPU samples, so shares of CPU are estimated from events, and CPU spent on timers or spinning for a lock can't be seen. "+
			"Run the CPU profiler while tracing, or name the package and let schedscope record it.")
	}
	return out
}

// rank sorts findings, and keeps the worst of those that share an ID.
func rank(findings []*finding) (ranked []report.Finding) {
	slices.SortStableFunc(findings, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(excess(b.Cost, b.Severity), excess(a.Cost, a.Severity)))
	})
	for _, f := range findings {
		f.Kind = f.rule.Name
		f.ID = f.Kind + ":" + closureSuffix.ReplaceAllString(cmp.Or(f.Location.Function, "process"), "")
		if i := slices.IndexFunc(ranked, func(r report.Finding) bool { return r.ID == f.ID }); i >= 0 {
			ranked[i].Related = append(ranked[i].Related, report.Related{Role: "also at", Location: f.Location})
			ranked[i].Evidence = append(ranked[i].Evidence, fmt.Sprintf("At line %d too: %s", f.Location.Line, f.Summary))
			continue
		}
		ranked = append(ranked, f.Finding)
	}
	return ranked
}

// closureSuffix matches the compiler's numbering, which changes when a closure is added above.
var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+|-fm|\[\.\.\.\])+$`)
