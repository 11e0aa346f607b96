package diagnose

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/target"
)

// evidence is all that was learned of a run, however it was recorded.
type evidence struct {
	target string // as the report names it
	// Both are nil if nothing was recorded.
	run *summary.Run
	log *summary.Log

	limit      *summary.Limit
	cpuTime    time.Duration // zero unless it ran here
	deadlocked bool
	doubtful   bool // the run may not show what the user meant it to, so it can't be called healthy
	notes      []string
	unsaved    error // why --save failed

	dir     string          // the package's; "" if it was not built here
	program *target.Program // nil unless it was a main package
	// unrepeatable says why the run can't be measured again, reading on from "because".
	unrepeatable string
}

func newDiagnosis(name string) *report.Diagnosis {
	return &report.Diagnosis{
		Header: report.Header{Schema: report.Schema, Document: report.DiagnosisDocument},
		Target: name, Findings: []report.Finding{}, Fine: []string{}, Unchecked: []string{}, Notes: []string{},
	}
}

func (e *evidence) judge(options Options) (*report.Diagnosis, error) {
	d, limit := newDiagnosis(e.target), e.limit
	if options.CPULimit > 0 && (limit == nil || limit.Cores != options.CPULimit) {
		limit = &summary.Limit{Cores: options.CPULimit}
	}
	var outcome rules.Outcome
	switch {
	case e.run != nil:
		root, err := filepath.Abs(cmp.Or(options.Source, e.dir, "."))
		if err != nil {
			return nil, err
		}
		if options.Source == "" {
			root = target.ModuleRoot(root)
		}
		d.Root = target.RepositoryRoot(root)
		tree := source.New(e.run, root, options.Source != "")
		outcome = rules.Apply(rules.Input{Run: e.run, Source: tree, Deadlocked: e.deadlocked, Limit: limit, CPUTime: e.cpuTime})
		d.Totals, outcome.Notes = totals(e.run), append(outcome.Notes, tree.Notes()...)
	case e.log != nil:
		outcome = rules.ApplyToLog(*e.log, limit)
		d.Totals = report.Totals{Seconds: e.log.Duration().Seconds(), GOMAXPROCS: e.log.Procs(), Samples: e.log.Read}
	}
	if limit != nil {
		d.Totals.CPULimit = limit.Cores
	}
	d.CPU, d.Groups, d.Timeline = outcome.CPU, outcome.Groups, outcome.Timeline
	d.GroupsDropped, d.Profile, d.WholeProfile = outcome.GroupsDropped, outcome.Profile, outcome.WholeProfile
	d.Fine, d.Unchecked = append(d.Fine, outcome.Fine...), append(d.Unchecked, outcome.Unchecked...)
	d.Notes = append(append(d.Notes, e.notes...), outcome.Notes...)
	for _, finding := range outcome.Findings {
		if slices.ContainsFunc(options.Ignore, finding.Matches) {
			d.Ignored = append(d.Ignored, finding)
		} else {
			d.Findings = append(d.Findings, finding)
		}
	}
	d.Health = verdict(d, outcome.Conclusive && !e.doubtful)
	return d, nil
}

func verdict(d *report.Diagnosis, conclusive bool) report.Health {
	switch {
	case d.Reaches(report.Medium):
		return report.HasFindings
	case conclusive:
		return report.Healthy
	}
	return report.Inconclusive
}

func totals(run *summary.Run) report.Totals {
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
