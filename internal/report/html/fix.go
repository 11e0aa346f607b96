package html

import (
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// changeView is an attempt, or a finding that is left.
type changeView struct {
	Title, Badge, Tone string
	Path               string
	Entries            []table.Entry
	Plots              []plot
	Rejected           []report.CurvePoint
}

// Fix shows the patch, and for each change its curve and the runs that confirmed it.
func Fix(w io.Writer, f *report.Fix) error {
	head := heading{Command: "fix", Target: f.Target, Verdict: "No patch", Lead: f.Summary}
	if gains := table.Gains(f); len(gains) > 0 {
		head.Verdict, head.Tone = f.Summary, "good"
		head.Lead = strings.Join(gains, " ")
	}
	var changes []changeView
	for _, attempt := range table.ProvedFirst(f) {
		changes = append(changes, attemptView(f.Root, attempt))
	}
	for _, left := range f.Remaining {
		changes = append(changes, changeView{
			Title: "Left: " + left.Kind, Badge: string(left.Severity), Tone: string(left.Severity),
			Path: table.PathFrom(f.Root, left.Location), Entries: table.UnfixedEntries(left),
		})
	}
	return write(w, head, "fix", struct {
		Notes, Steps []string
		Diff         []table.DiffLine
		Changes      []changeView
		Method       string
	}{f.Notes, table.FixNextSteps(f), table.DiffLines(f.Patch), changes, table.FixMethod(f)})
}

func attemptView(root string, a report.Attempt) changeView {
	view := changeView{
		Title:   a.Summary,
		Badge:   table.Outcome(a),
		Path:    table.PathFrom(root, a.Location),
		Entries: table.AttemptEntries(a),
	}
	if a.Outcome == report.Proved {
		view.Tone = "good"
	}
	var rows []namedSample
	for _, point := range a.Curve {
		switch {
		case point.Rejected != "":
			view.Rejected = append(view.Rejected, point)
		case point.Chosen:
			rows = append(rows, namedSample{point.Value + " (chosen)", &point.Sample})
		default:
			rows = append(rows, namedSample{point.Value, &point.Sample})
		}
	}
	if len(rows) > 2 || len(rows) == 2 && a.Result == nil {
		view.Plots = append(view.Plots, runsPlot("The search: "+quantityTitle(a.Score), a.Score.Unit, rows))
	}
	if a.Result != nil && len(a.Result.Old.Runs) > 0 {
		fresh := beforeAndAfter(*a.Result, "before", "after")
		fresh.Title = "Fresh runs: " + fresh.Title
		view.Plots = append(view.Plots, fresh)
	}
	return view
}
