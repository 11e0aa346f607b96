package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Entry is a label, and one or more sentences under it.
type Entry struct {
	Label string
	Lines []string
}

var outcomeWords = map[report.FixOutcome]string{
	report.Proved: "proved", report.NoGain: "no gain", report.Rejected: "turned down", report.Unconfirmed: "not confirmed",
}

// Outcome words what came of an attempt.
func Outcome(a report.Attempt) string {
	if words, known := outcomeWords[a.Outcome]; known {
		return words
	}
	return string(a.Outcome)
}

// ProvedFirst lists the attempts that helped, and then the others.
func ProvedFirst(f *report.Fix) []report.Attempt {
	others := slices.DeleteFunc(slices.Clone(f.Attempts), func(a report.Attempt) bool { return a.Outcome == report.Proved })
	return append(f.Proved(), others...)
}

// AttemptEntries say what an attempt was for and what came of it. One that failed gets only the reason.
func AttemptEntries(a report.Attempt) (entries []Entry) {
	add := func(label string, lines ...string) {
		if len(lines) > 0 && lines[0] != "" {
			entries = append(entries, Entry{label, lines})
		}
	}
	add("For", a.Finding.Kind+": "+a.Finding.Summary)
	if a.Outcome != report.Proved {
		add("Why not", a.Reason)
		return entries
	}
	add("Measured", MeasuredGain(*a.Result, *a.Method))
	if estimate := a.Finding.Estimate; estimate != nil {
		add("Estimate", "By the trace, a fix "+Saving(*estimate)+".")
	}
	add("Costs", a.Costs...)
	var passed, empty []string
	for _, check := range a.Checks {
		if check.Status == report.Passed {
			passed = append(passed, check.Name+": "+check.Detail)
		} else {
			empty = append(empty, check.Name+": "+check.Detail)
		}
	}
	add("Passed", passed...)
	add("Unchecked", empty...)
	add("Also", a.Caveats...)
	add("You judge", a.Judge)
	return entries
}

// MeasuredGain words a confirmed result: "wall time from 1.6 s to 219 ms, -86% (-87% to -84%), in 7 fresh rounds".
func MeasuredGain(r report.Result, method report.Method) string {
	text := fmt.Sprintf("%s from %s to %s", r.Name, measured(r.Old, r.Unit, method), measured(r.New, r.Unit, method))
	if r.Change != nil {
		text += ": " + units.Change(*r.Change)
	}
	if r.Interval != nil {
		text += fmt.Sprintf(" (%s to %s)", units.Change(r.Interval.Low), units.Change(r.Interval.High))
	}
	return text + ", in " + units.Plural(method.Rounds, "fresh round")
}

// Gains has a sentence on each change that helped.
func Gains(f *report.Fix) (sentences []string) {
	for _, a := range f.Proved() {
		sentences = append(sentences, a.Summary+": "+MeasuredGain(*a.Result, *a.Method)+".")
	}
	return sentences
}

// Curve has the score at each value that was tried. It has no rows if there was only one value to try.
func Curve(a report.Attempt) Table {
	curve := Table{Title: "value", Columns: []string{a.Score.Name, "runs"}}
	if len(a.Curve) <= 2 {
		return curve
	}
	showMemory := a.Sort == report.ChangeSetting || a.Sort == report.EnlargeBuffer
	if showMemory {
		curve.Columns = append(curve.Columns, "memory")
	}
	largest := 0.0
	for _, point := range a.Curve {
		largest = max(largest, point.Sample.Median)
	}
	for _, point := range a.Curve {
		row := Row{Name: point.Value, Figures: make([]string, len(curve.Columns))}
		if point.Chosen {
			row.Name += " (chosen)"
		}
		if point.Rejected != "" {
			row.Details = []string{"turned down: " + point.Rejected}
		} else {
			row.Figures[0] = units.Measured(point.Sample.Median, a.Score.Unit)
			row.Figures[1] = units.Count(len(point.Sample.Runs))
		}
		if showMemory && point.PeakBytes > 0 {
			row.Figures[2] = units.Bytes(point.PeakBytes)
		}
		if point.Sample.Median > 0 {
			row.Bar = point.Sample.Median / largest
		}
		curve.Rows = append(curve.Rows, row)
	}
	return curve
}

// UnfixedEntries say why a finding is left, and what to do.
func UnfixedEntries(u report.Unfixed) []Entry {
	return []Entry{{"Finding", []string{u.Summary}}, {"Why not", []string{u.Reason}}, {"Advice", []string{u.Advice}}}
}

// FixNextSteps say where the patch and the settings are, and how to use them.
func FixNextSteps(f *report.Fix) (steps []string) {
	switch {
	case f.Patch == "":
	case len(f.Written) > 0:
		steps = append(steps, fmt.Sprintf("The patch is applied, to %s.", units.Plural(len(f.Written), "file")))
	case f.Saved != "":
		steps = append(steps, fmt.Sprintf("The patch is in %s, for `git apply` in %s.", f.Saved, f.Root))
	default:
		steps = append(steps, "No file was changed. --write applies the patch, and --patch FILE saves it.")
	}
	if len(f.Settings) > 0 {
		steps = append(steps, fmt.Sprintf("Run the program with %v. Settings are no part of a patch.", f.Settings))
	}
	return steps
}

// FixMethod says how the gains were measured, and what no check covers. It is empty if nothing was proved.
func FixMethod(f *report.Fix) string {
	proved := f.Proved()
	if len(proved) == 0 {
		return ""
	}
	return "All runs that measure are untraced. " + Method(*proved[0].Method) +
		" Files and requests that the program writes are not compared."
}

// DiffLine is one line of a patch, safe to show but for its tabs.
type DiffLine struct {
	Text           string
	Added, Removed bool
}

// DiffLines splits a patch.
func DiffLines(patch string) (lines []DiffLine) {
	inHunk := false
	for line := range strings.Lines(patch) {
		inHunk = inHunk && !strings.HasPrefix(line, "diff ") || strings.HasPrefix(line, "@@")
		parts := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i := range parts {
			parts[i] = units.Printable(parts[i])
		}
		lines = append(lines, DiffLine{strings.Join(parts, "\t"), inHunk && line[0] == '+', inHunk && line[0] == '-'})
	}
	return lines
}
