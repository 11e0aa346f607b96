// Package compare says how a new version differs from an old one: from saved
// benchmarks, diagnoses or lab documents, or by running the two against each other.
package compare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/sys/scratch"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// Options say what to compare.
type Options struct {
	Old, New workload.Subject
	// Base, in place of Old, is the git revision of New to compare it with.
	Base     string
	Workload workload.Options
	Setting  report.Setting
	Plan     trial.Plan
	// RunFlag names a flag that the user gave and that means nothing unless programs are run.
	RunFlag  string
	Progress *progress.Line
	// DiagnoseDumps, if set, gives no diagnoses and no error unless both files are goroutine dumps.
	DiagnoseDumps func(ctx context.Context, first, second []byte) (before, after *report.Diagnosis, err error)
}

// Run gives a document even when it is inconclusive.
func Run(ctx context.Context, options Options) (*report.Comparison, error) {
	document := &report.Comparison{
		Header: report.Header{Schema: report.Schema, Document: report.CompareDocument},
		Old:    options.Old.String(), New: options.New.String(), Results: []report.Result{}, Notes: []string{},
	}
	if options.Base != "" || !isSaved(options.Old) && !isSaved(options.New) {
		return scratch.With(func(temp string) (*report.Comparison, error) {
			return document, comparePrograms(ctx, document, options, temp)
		})
	}
	if options.Old.Target == "-" && options.New.Target == "-" {
		return nil, errors.New("only one side can come from standard input")
	}
	before, errOld := load(ctx, options.Old.String(), options.Workload.Stdin)
	after, errNew := load(ctx, options.New.String(), options.Workload.Stdin)
	if before.other != nil && after.other != nil && options.DiagnoseDumps != nil {
		var err error
		if before.diagnosis, after.diagnosis, err = options.DiagnoseDumps(ctx, before.other, after.other); err != nil {
			return nil, err
		}
		if before.diagnosis != nil {
			errOld, errNew = nil, nil
		}
	}
	switch {
	case errOld != nil || errNew != nil:
		return nil, errors.Join(errOld, errNew)
	case options.RunFlag != "":
		return nil, fmt.Errorf("%s applies to programs that compare runs, and these are saved results. "+
			"Leave it out, or name two programs", options.RunFlag)
	case before.benchmarks != nil && after.benchmarks != nil:
		return document, compareFiles(document, before.benchmarks, after.benchmarks, options)
	case before.diagnosis != nil && after.diagnosis != nil:
		compareDiagnoses(document, before.diagnosis, after.diagnosis)
		return document, nil
	case before.lab != nil && after.lab != nil:
		return document, compareLabs(document, before.lab, after.lab, options.Plan.Config)
	}
	return nil, fmt.Errorf("%s is %s, and %s is %s. Name two of one kind", document.Old, before.kind(), document.New,
		after.kind())
}

// dataExtensions mark a missing name as a file of results, and not a package for the go command to look for.
var dataExtensions = []string{".txt", ".json", ".out", ".log", ".bench"}

// isSaved tells results from a program.
func isSaved(subject workload.Subject) bool {
	name, extension := subject.Target, filepath.Ext(subject.Target)
	info, err := os.Stat(name)
	if err != nil {
		return name == "-" || slices.Contains(dataExtensions, extension)
	}
	return !info.IsDir() && extension != ".go" && !detect.IsExecutable(name)
}
