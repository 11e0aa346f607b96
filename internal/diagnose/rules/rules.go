// Package rules names the large parts of a model's budgets. Each kind of finding is one file, with its advice and
// its page of the manual.
//
// A rule recognises a shape and claims the time that it causes. It sets no severity: each instant goes to the
// first rule that claims it, and one function turns what a fix could save into a severity.
package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/report"
)

// all lists causes before their effects, since the first to claim some time gets it.
var all = []*rule{
	deadlock,
	cpuQuota,
	goroutineLeak,
	syscallThreads,
	stopTheWorld,
	spin,
	lockedThread,
	thunderingHerd,
	tinyGoroutines,
	timerChurn,
	lockContention,
	connChurn,
	timerWait,
	tinySyscalls,
	poolLimit,
	serialStage,
	straggler,
	ioWait,
	pingPong,
	runQueue,
	gcPressure,
	idleProcs,
}

// minRun is ten time slices. Less shows only how a program starts.
const minRun = 100 * time.Millisecond

type rule struct {
	report.Kind
	// claim finds the causes of lost time, and check the problems that are on no path. Either may be nil.
	claim func(*analysis) []*cause
	check func(*analysis) []*finding
	// checkLog is nil if a scheduler log can't show the kind.
	checkLog func(*logAnalysis) []*finding
	// needsLimit is set if there is nothing to check without a container's CPU limit.
	needsLimit bool
	// hidden reports whether the trace could hide the problem. It may be nil.
	hidden func(*analysis) bool
}

// Outcome is what the rules make of a recording.
type Outcome struct {
	Findings        []report.Finding // the worst first
	Fine, Unchecked []string
	Notes           []string
	// Polling is the CPU that went on waiting in a loop.
	Polling model.CPU
	// Timeline is set for a scheduler log.
	Timeline []report.Series
	// Conclusive is set if the absence of a finding means that no problem was there to find.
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
func Apply(m *model.Model) Outcome {
	a := newAnalysis(m)
	out := Outcome{Conclusive: m.Run.Duration >= minRun && (m.Endpoint == nil || len(m.Endpoints) > 0) && a.hang() == nil}
	for _, r := range all {
		if r.claim == nil && r.check == nil || r.needsLimit && m.Limit == nil {
			continue
		}
		found := a.apply(r)
		for _, f := range found {
			if m.Run.Duration < minRun && !f.certain {
				f.atMost(report.Low)
			}
		}
		switch {
		case len(found) > 0:
		case !out.Conclusive, a.deadlocked != nil, r.hidden != nil && r.hidden(a):
			out.Unchecked = append(out.Unchecked, r.Name)
		default:
			out.Fine = append(out.Fine, r.Name)
		}
	}
	slices.Sort(out.Fine)
	slices.Sort(out.Unchecked)
	out.Findings = rank(a.findings, m.Subject == report.RequestsSubject)
	out.Notes = a.notes(out.Findings)
	out.Polling = a.polling
	return out
}

func (a *analysis) apply(r *rule) (found []*finding) {
	if r.claim != nil {
		for _, c := range r.claim(a) {
			if c != nil {
				found = append(found, a.price(c))
			}
		}
	}
	if r.check != nil && !slices.ContainsFunc(found, func(f *finding) bool { return f != nil && f.Severity.Serious() }) {
		found = append(found, r.check(a)...)
	}
	found = slices.DeleteFunc(found, func(f *finding) bool { return f == nil })
	for _, f := range found {
		f.Kind = r.Name
	}
	a.findings = append(a.findings, found...)
	return found
}

// rank sorts findings, and keeps the worst of those that share an ID.
func rank(findings []*finding, byLatency bool) (ranked []report.Finding) {
	slices.SortStableFunc(findings, func(a, b *finding) int {
		order := cmp.Or(
			cmp.Compare(share(b.flagged), share(a.flagged)),
			cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
			cmp.Compare(a.basis.precedence(), b.basis.precedence()),
		)
		if byLatency {
			order = cmp.Or(order, cmp.Compare(b.lostLatency, a.lostLatency))
		}
		return cmp.Or(order, cmp.Compare(b.saving, a.saving))
	})
	for _, f := range findings {
		f.ID = report.FindingID(f.Kind, f.Location.Function)
		f.FormerIDs = slices.DeleteFunc(slices.Compact(f.FormerIDs), func(id string) bool { return id == f.ID })
		i := slices.IndexFunc(ranked, func(r report.Finding) bool { return r.ID == f.ID })
		switch {
		case i < 0:
			ranked = append(ranked, f.Finding)
		case ranked[i].Location != f.Location:
			ranked[i].Related = append(ranked[i].Related, report.Related{Role: "also at", Location: f.Location})
			ranked[i].Evidence = append(ranked[i].Evidence, fmt.Sprintf("At line %d too: %s", f.Location.Line, f.Summary))
		}
	}
	return ranked
}

// each makes at most one result of each candidate.
func each[Candidate, Result any](candidates []Candidate, judge func(Candidate) *Result) (results []*Result) {
	for _, candidate := range candidates {
		if result := judge(candidate); result != nil {
			results = append(results, result)
		}
	}
	return results
}
