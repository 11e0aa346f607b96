package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/verify"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/target"
)

// several diagnoses recordings one by one, and keeps the worst of each finding.
func several(ctx context.Context, options Options) (*report.Diagnosis, error) {
	for _, name := range options.Targets {
		info, err := os.Stat(name)
		if name != target.Stdin && (err != nil || info.IsDir() || target.IsExecutable(name)) || options.Tests.Any() || len(options.Headers) > 0 {
			return nil, fmt.Errorf("only saved recordings can be diagnosed together, and target %d is none. A program's own arguments go after --",
				slices.Index(options.Targets, name)+1)
		}
	}
	all := newDiagnosis(units.Plural(len(options.Targets), "recording"))
	conclusive := true
	for i, name := range options.Targets {
		seen, err := readSaved(ctx, name, options)
		if err != nil {
			return nil, err
		}
		one, err := seen.judge(options)
		if err != nil {
			return nil, err
		}
		input := report.Input{Target: one.Target, Health: one.Health, Totals: one.Totals, Findings: []string{}}
		for _, finding := range one.Findings {
			input.Findings = append(input.Findings, finding.ID)
		}
		for _, finding := range one.Ignored {
			input.Ignored = append(input.Ignored, finding.ID)
		}
		all.Inputs, conclusive = append(all.Inputs, input), conclusive && one.Health != report.Inconclusive
		all.Findings, all.Ignored = mergeFindings(all.Findings, one.Findings), mergeFindings(all.Ignored, one.Ignored)
		all.Root = cmp.Or(all.Root, one.Root)
		if i == 0 {
			all.Fine = one.Fine
		}
		all.Fine = slices.DeleteFunc(all.Fine, func(kind string) bool { return !slices.Contains(one.Fine, kind) })
		all.Unchecked = append(all.Unchecked, one.Unchecked...)
		// The first notes are about this file. The rest are alike in most, and are given once.
		for j, note := range one.Notes {
			if j < len(seen.notes) {
				note = one.Target + ": " + note
			}
			if !slices.Contains(all.Notes, note) {
				all.Notes = append(all.Notes, note)
			}
		}
	}
	slices.Sort(all.Unchecked)
	all.Unchecked = slices.Compact(all.Unchecked)
	slices.SortStableFunc(all.Findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(b.SeenIn, a.SeenIn))
	})
	all.Health, all.Notes = verdict(all, conclusive), append(all.Notes, unmatched(options.Ignore, all.Ignored)...)
	if options.Verify != nil {
		verify.Skip(all, "saved traces can't be run again. Name the program's package instead")
	}
	return all, nil
}

func mergeFindings(known, more []report.Finding) []report.Finding {
	for _, finding := range more {
		i := slices.IndexFunc(known, func(f report.Finding) bool { return f.ID == finding.ID })
		if i < 0 {
			i, known = len(known), append(known, finding)
		}
		old := known[i]
		costlier := finding.Cost.Metric == old.Cost.Metric && finding.Cost.Value > old.Cost.Value
		if order := cmp.Compare(finding.Severity.Rank(), old.Severity.Rank()); order > 0 || order == 0 && costlier {
			known[i] = finding
		}
		known[i].SeenIn = old.SeenIn + 1
	}
	return known
}
