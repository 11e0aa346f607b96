package diagnose

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedscope/schedscope/internal/accounts"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/rules"
	"github.com/schedscope/schedscope/internal/source"
)

// evidence is all that was learned of a run, however it was recorded.
type evidence struct {
	run        *accounts.Run // nil if nothing was recorded
	dir        string        // the program's package; "" if it was not built here
	deadlocked bool
	notes      []string
	// unrepeatable says why the run can't be timed again, reading on from "because". It is empty if it can.
	unrepeatable string
}

func (e *evidence) judge(options Options) (*report.Diagnosis, error) {
	d := &report.Diagnosis{
		Header: report.Header{Schema: report.Schema, Document: report.DiagnosisDocument},
		Target: options.Target, Verdict: report.Inconclusive,
		Findings: []report.Finding{}, Fine: []string{}, Unchecked: []string{}, Notes: append([]string{}, e.notes...),
	}
	if e.run == nil {
		return d, nil
	}
	root, err := filepath.Abs(cmp.Or(options.Source, e.dir, "."))
	if err != nil {
		return nil, err
	}
	if options.Source == "" {
		root = source.Root(root)
	}
	tree := source.New(e.run, root, options.Source != "")
	outcome := rules.Apply(rules.Input{Run: e.run, Source: tree, Deadlocked: e.deadlocked})

	d.Totals, d.CPU, d.Groups = totals(e.run), outcome.CPU, outcome.Groups
	d.Fine, d.Unchecked = append(d.Fine, outcome.Fine...), append(d.Unchecked, outcome.Unchecked...)
	d.Notes = slices.Concat(d.Notes, outcome.Notes, tree.Notes(), unmatched(options.Ignore, outcome.Findings))
	for _, finding := range outcome.Findings {
		if slices.ContainsFunc(options.Ignore, finding.Matches) {
			d.Ignored = append(d.Ignored, finding)
		} else {
			d.Findings = append(d.Findings, finding)
		}
	}
	if d.Notes == nil {
		d.Notes = []string{}
	}
	switch {
	case d.Reaches(report.Medium):
		d.Verdict = report.HasFindings
	case outcome.Conclusive:
		d.Verdict = report.Healthy
	}
	return d, nil
}

func totals(run *accounts.Run) report.Totals {
	t := report.Totals{Seconds: run.Duration.Seconds(), GOMAXPROCS: run.Procs, Switches: &run.Switches, Threads: run.Threads}
	if run.Duration > 0 {
		t.BusyProcs = new(min(float64(run.Busy)/float64(run.Duration), float64(run.Procs)))
	}
	for _, group := range run.Groups {
		if !group.System {
			t.Goroutines += group.Count
		}
	}
	return t
}

func unmatched(ignores []string, findings []report.Finding) (notes []string) {
	for _, name := range ignores {
		if !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Matches(name) }) {
			notes = append(notes, fmt.Sprintf("--ignore %s matched no finding. Check its spelling, or remove it.", name))
		}
	}
	return notes
}
