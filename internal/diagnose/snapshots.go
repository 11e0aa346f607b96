package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/diagnose/profiles"
	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/waitgraph"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/target"
)

// onlySnapshots reports whether the recording is of goroutine dumps and profiles, with no events.
func (r *Recording) onlySnapshots() bool {
	return r.Run == nil && r.Log == nil && len(r.Dumps)+len(r.Profiles) > 0
}

// combine joins the dumps and profiles of each process into one recording.
func combine(recordings []*Recording) (combined []*Recording) {
	for _, r := range recordings {
		i := slices.IndexFunc(combined, func(other *Recording) bool {
			return len(r.Dumps) == 0 || len(other.Dumps) == 0 || dump.SameProcess(other.Dumps[len(other.Dumps)-1], r.Dumps[0])
		})
		if i < 0 {
			combined = append(combined, r)
			continue
		}
		first := combined[i]
		first.Name += ", " + r.Name
		first.Dumps, first.Profiles = append(first.Dumps, r.Dumps...), append(first.Profiles, r.Profiles...)
		first.Notes = append(first.Notes, r.Notes...)
	}
	return combined
}

// addSnapshots adds what the recording's dumps and profiles show to what its trace did, if it has one.
func addSnapshots(d *report.Diagnosis, outcome *rules.Outcome, r *Recording, options AnalyzeOptions) error {
	if len(r.Dumps)+len(r.Profiles) == 0 {
		return nil
	}
	root, err := options.sourceRoot(r)
	if err != nil {
		return err
	}
	dumps := ofLastProcess(r.Dumps)
	var stacks []callstack.Stack
	for _, one := range dumps {
		stacks = append(stacks, one.Stacks()...)
	}
	for _, one := range r.Profiles {
		stacks = append(stacks, one.Stacks()...)
	}
	for _, one := range r.Dumps {
		d.Totals.Dumped += one.Count()
	}
	tree := source.ForStacks(stacks, root, options.SourceDir != "")
	tree.Overlay = options.Overlay
	program := held.ForStacks(stacks, tree, root)
	d.Root = target.RepositoryRoot(root)

	var found waitgraph.Outcome
	if len(dumps) > 0 {
		found = waitgraph.Analyze(dumps, tree, program)
	}
	if !r.onlySnapshots() {
		if addStalls(outcome, found.Findings) {
			d.Dump = found.Dump
		}
		return nil
	}
	d.Dump = found.Dump
	if others := len(r.Dumps) - len(dumps); others > 0 {
		found.Notes = append(found.Notes,
			fmt.Sprintf("It also has %s of other processes. The report is on the last process.",
				units.Plural(others, "dump")))
	}
	profiled := profiles.Analyze(r.Profiles, tree, program)
	d.Time = profiled.Time
	if d.WholeProfile = profiled.Profile; d.WholeProfile != nil {
		d.Profile = d.WholeProfile.Pruned(maxCalls)
	}
	*outcome = snapshotOutcome(found, profiled)
	outcome.Notes = append(outcome.Notes, tree.Notes()...)
	return nil
}

// ofLastProcess returns, from the earliest to the latest, the dumps of the process that the last one is of.
// A panic's single goroutine, or a dump that was cut short, gives way to a whole dump.
func ofLastProcess(all []*dump.Dump) []*dump.Dump {
	whole := slices.DeleteFunc(slices.Clone(all), func(d *dump.Dump) bool { return d.Count() <= 1 })
	if len(whole) == 0 {
		return all[max(0, len(all)-1):]
	}
	last := whole[len(whole)-1]
	dumps := slices.DeleteFunc(whole, func(d *dump.Dump) bool { return d != last && !dump.SameProcess(d, last) })
	dump.InOrder(dumps)
	return dumps
}

// maxCalls bounds the flame graph of a saved report.
const maxCalls = 4000

func snapshotOutcome(found waitgraph.Outcome, profiled profiles.Outcome) rules.Outcome {
	outcome := rules.Outcome{Notes: slices.Concat(found.Notes, profiled.Notes)}
	for _, f := range found.Findings {
		outcome.Findings = append(outcome.Findings, f.Finding)
	}
	for _, f := range profiled.Findings {
		i := slices.IndexFunc(outcome.Findings, func(other report.Finding) bool { return other.ID == f.ID })
		if i < 0 {
			outcome.Findings = append(outcome.Findings, f)
			continue
		}
		both := &outcome.Findings[i]
		both.Evidence = slices.Concat(both.Evidence, []string{f.Summary}, f.Evidence)
		if f.Severity.Rank() > both.Severity.Rank() {
			both.Severity = f.Severity
		}
	}
	slices.SortStableFunc(outcome.Findings, worstFirst)
	for _, kind := range rules.Kinds() {
		switch {
		case slices.ContainsFunc(outcome.Findings, func(f report.Finding) bool { return f.Kind == kind.Name }):
		case slices.Contains(found.Fine, kind.Name), slices.Contains(profiled.Fine, kind.Name):
			outcome.Fine = append(outcome.Fine, kind.Name)
		default:
			outcome.Unchecked = append(outcome.Unchecked, kind.Name)
		}
	}
	if !slices.ContainsFunc(outcome.Findings, func(f report.Finding) bool { return f.Severity.Serious() }) {
		outcome.Notes = slices.Insert(outcome.Notes, 0, nothingFound(found.Dump != nil, outcome.Fine))
	}
	return outcome
}

func nothingFound(dumped bool, fine []string) string {
	note := "No cause stands out in the profiles"
	if dumped {
		note = "No goroutine is seen to be stuck"
	}
	if len(fine) > 0 {
		note += ", which rules out " + strings.Join(fine, " and ")
	}
	return note + ". That does not show that the program is well. If it is slow, let schedscope trace it: " +
		"name its URL or its package."
}

func worstFirst(a, b report.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) }

// addStalls adds the roots that dumps show to have lasted to a trace's findings, and reports whether there were any.
// A trace sees only the goroutines that ran, so it takes the victims of a hang for faults of their own.
func addStalls(outcome *rules.Outcome, roots []waitgraph.Finding) (added bool) {
	for _, root := range slices.Backward(roots) {
		if !root.Lasting || !root.Severity.Serious() {
			continue
		}
		overlaps := func(f report.Finding) bool {
			return f.ID == root.ID ||
				slices.ContainsFunc(
					root.Waits,
					func(at report.Location) bool { return at.File == f.Location.File && at.Line == f.Location.Line },
				)
		}
		stalls := func(f report.Finding) bool { return f.Kind == waitgraph.Deadlock || f.Kind == waitgraph.GoroutineLeak }
		// Where goroutines still move, the trace has measured what the dumps can only count.
		measured := slices.ContainsFunc(outcome.Findings, func(f report.Finding) bool {
			return f.Severity.Serious() && !f.Linked && (f.Kind == root.Kind || overlaps(f) && !stalls(f))
		})
		if measured && root.Kind != waitgraph.Deadlock {
			continue
		}
		outcome.Findings = slices.DeleteFunc(outcome.Findings, func(f report.Finding) bool {
			return !f.Linked && (overlaps(f) || f.Kind == waitgraph.Deadlock && root.Kind == waitgraph.Deadlock)
		})
		outcome.Findings = slices.Insert(outcome.Findings, 0, root.Finding)
		isRoots := func(kind string) bool { return kind == root.Kind }
		outcome.Fine = slices.DeleteFunc(outcome.Fine, isRoots)
		outcome.Unchecked = slices.DeleteFunc(outcome.Unchecked, isRoots)
		if root.Kind == waitgraph.Deadlock { // the work that would have shown them did not run
			outcome.Unchecked = slices.Sorted(slices.Values(slices.Concat(outcome.Fine, outcome.Unchecked)))
			outcome.Fine = nil
		}
		added = true
	}
	slices.SortStableFunc(outcome.Findings, worstFirst)
	return added
}
