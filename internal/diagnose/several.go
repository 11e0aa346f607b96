package diagnose

import (
	"cmp"
	"context"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/verify"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// several diagnoses recordings one by one, and keeps the worst of each finding.
func (j Job) several(ctx context.Context, inputs []Input) (*report.Diagnosis, error) {
	all := newDiagnosis(units.Plural(len(inputs), "recording"))
	var snapshots []*Recording
	for _, input := range inputs {
		recording, err := input.Record(ctx, j.recordOptions())
		if err != nil {
			return nil, err
		}
		if recording.onlySnapshots() {
			recording.Close()
			snapshots = append(snapshots, recording)
			continue
		}
		one, err := Analyze(ctx, recording, j.Analysis)
		recording.Close()
		if err != nil {
			return nil, err
		}
		merge(all, one, recording.Notes)
	}
	processes := combine(snapshots)
	for _, recording := range processes {
		one, err := Analyze(ctx, recording, j.Analysis)
		if err != nil {
			return nil, err
		}
		if len(processes) == 1 && len(snapshots) == len(inputs) {
			one.Notes = append(one.Notes, unmatched(j.Analysis.Ignore, one.Ignored)...)
			return one, j.verify(ctx, inputs[0], recording, one)
		}
		merge(all, one, recording.Notes)
		all.Totals.Dumped += one.Totals.Dumped
	}
	if len(processes) > 1 {
		all.Notes = append(all.Notes, "The dumps are of different processes, so each was diagnosed by itself.")
	}
	slices.Sort(all.Unchecked)
	all.Unchecked = slices.Compact(all.Unchecked)
	slices.SortStableFunc(all.Findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(b.SeenIn, a.SeenIn))
	})
	inconclusive := slices.ContainsFunc(all.Inputs, func(in report.Input) bool { return in.Health == report.Inconclusive })
	all.Health = health(all, !inconclusive)
	all.Notes = append(all.Notes, unmatched(j.Analysis.Ignore, all.Ignored)...)
	if j.Verify != nil {
		verify.Skip(all, "saved traces can't be run again. Name the program's package instead")
	}
	return all, nil
}

// merge adds one recording's diagnosis to all. The notes on its file get its name. The rest are alike in most
// recordings, and are given once.
func merge(all, one *report.Diagnosis, fileNotes []string) {
	if len(all.Inputs) == 0 {
		all.Fine = one.Fine
	}
	all.Inputs = append(all.Inputs, report.Input{
		Target: one.Target, Health: one.Health, Totals: one.Totals, Findings: ids(one.Findings), Ignored: ids(one.Ignored),
	})
	all.Findings = mergeFindings(all.Findings, one.Findings)
	all.Ignored = mergeFindings(all.Ignored, one.Ignored)
	all.Root = cmp.Or(all.Root, one.Root)
	all.Fine = slices.DeleteFunc(all.Fine, func(kind string) bool { return !slices.Contains(one.Fine, kind) })
	all.Unchecked = append(all.Unchecked, one.Unchecked...)
	for _, note := range one.Notes {
		if slices.Contains(fileNotes, note) {
			note = one.Target + ": " + note
		}
		if !slices.Contains(all.Notes, note) {
			all.Notes = append(all.Notes, note)
		}
	}
}

func ids(findings []report.Finding) []string {
	list := []string{}
	for _, finding := range findings {
		list = append(list, finding.ID)
	}
	return list
}

func mergeFindings(known, more []report.Finding) []report.Finding {
	for _, finding := range more {
		i := slices.IndexFunc(known, func(f report.Finding) bool { return f.ID == finding.ID })
		if i < 0 {
			i = len(known)
			known = append(known, finding)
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
