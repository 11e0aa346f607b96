package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/overview"
	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/target"
)

// AnalyzeOptions are what the user adds to a recording.
type AnalyzeOptions struct {
	SourceDir string  // the root of their code; "" for the enclosing module
	CPULimit  float64 // in cores; zero if they gave none
	Ignore    []string
	// Endpoint selects the requests to judge, by name. It is nil if they gave none.
	Endpoint *regexp.Regexp
	// Overlay is the edits that the program was built with.
	Overlay target.Overlay
}

// Check refuses wrong options, so that it need not be done after a long recording.
func (o AnalyzeOptions) Check() error {
	if o.CPULimit < 0 || math.IsNaN(o.CPULimit) || o.CPULimit > math.MaxInt16 {
		return errors.New("--cpu-limit takes a number of cores, as in --cpu-limit 1.5")
	}
	if o.SourceDir == "" {
		return nil
	}
	if info, err := os.Stat(o.SourceDir); err != nil || !info.IsDir() {
		return fmt.Errorf("--source %s is not a directory. Name the root of the program's code", o.SourceDir)
	}
	return nil
}

// sourceRoot returns the absolute directory of the user's code.
func (o AnalyzeOptions) sourceRoot(r *Recording) (string, error) {
	root, err := filepath.Abs(cmp.Or(o.SourceDir, r.PackageDir, "."))
	if err != nil || o.SourceDir != "" {
		return root, err
	}
	return target.ModuleRoot(root), nil
}

// Analyze applies the rules to a recording.
func Analyze(_ context.Context, r *Recording, options AnalyzeOptions) (*report.Diagnosis, error) {
	d := newDiagnosis(r.Name)
	d.Caveat = r.Caveat
	d.Notes = append(d.Notes, r.Notes...)
	limit := r.Limit
	if options.CPULimit > 0 && (limit == nil || limit.Cores != options.CPULimit) {
		limit = &summary.Limit{Cores: options.CPULimit}
	}
	var outcome rules.Outcome
	switch {
	case r.Run != nil:
		root, err := options.sourceRoot(r)
		if err != nil {
			return nil, err
		}
		tree := source.New(r.Run, root, options.SourceDir != "")
		tree.Overlay = options.Overlay
		m := model.New(model.Input{
			Run: r.Run, Graphs: r.Graphs, Latency: r.Latency, Facts: r.Facts, Source: tree, Endpoint: options.Endpoint,
			Deadlocked: r.Deadlocked, Limit: limit, CPUTime: r.CPUTime,
		})
		outcome = rules.Apply(m)
		overview.Fill(d, m, outcome.Polling)
		outcome.Notes = append(outcome.Notes, tree.Notes()...)
		d.Root = target.RepositoryRoot(root)
	case r.Log != nil:
		outcome = rules.ApplyToLog(*r.Log, limit)
		d.Timeline = outcome.Timeline
		d.Totals = report.Totals{Seconds: r.Log.Duration().Seconds(), GOMAXPROCS: r.Log.Procs(), Samples: r.Log.Read}
	}
	if err := addSnapshots(d, &outcome, r, options); err != nil {
		return nil, err
	}
	if limit != nil {
		d.Totals.CPULimit = limit.Cores
	}
	addOutcome(d, outcome, options.Ignore)
	d.Notes = append(d.Notes, namingNotes(d.Requests, r.NoRoutes)...)
	return d, nil
}

func newDiagnosis(name string) *report.Diagnosis {
	return &report.Diagnosis{
		Header: report.Header{Schema: report.Schema, Document: report.DiagnosisDocument},
		Target: name, Findings: []report.Finding{}, Fine: []string{}, Unchecked: []string{}, Notes: []string{},
	}
}

// addOutcome copies what the rules found into d, and sets its health.
func addOutcome(d *report.Diagnosis, outcome rules.Outcome, ignore []string) {
	d.Notes = append(d.Notes, outcome.Notes...)
	d.Unchecked = append(d.Unchecked, outcome.Unchecked...)
	if d.Caveat == "" {
		d.Fine = append(d.Fine, outcome.Fine...)
	} else { // the work that would have shown them may never have run
		d.Unchecked = append(d.Unchecked, outcome.Fine...)
		slices.Sort(d.Unchecked)
	}
	for _, finding := range outcome.Findings {
		if slices.ContainsFunc(ignore, finding.Matches) {
			d.Ignored = append(d.Ignored, finding)
		} else {
			d.Findings = append(d.Findings, finding)
		}
	}
	d.Health = health(d, outcome.Conclusive && d.Caveat == "")
}

func health(d *report.Diagnosis, conclusive bool) report.Health {
	switch {
	case d.Reaches(report.Medium):
		return report.HasFindings
	case conclusive:
		return report.Healthy
	}
	return report.Inconclusive
}

// unmatched returns a note for each --ignore that matches none of the findings.
func unmatched(ignores []string, findings []report.Finding) (notes []string) {
	for _, name := range ignores {
		if !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Matches(name) }) {
			notes = append(notes, fmt.Sprintf("--ignore %s matched no finding. Check its spelling, or remove it.", name))
		}
	}
	return notes
}
