package html

import (
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

const maxParts = 6

// budget is a list of the large parts of some time.
type budget struct {
	Title, Scope string
	Parts        []partRow
}

type partRow struct {
	report.Part
	Activity, Where string
}

func newBudget(paths table.Paths, title, scope string, parts []report.Part) budget {
	b := budget{Title: title, Scope: scope}
	for _, part := range table.Largest(parts, maxParts) {
		b.Parts = append(b.Parts, partRow{part, table.Activity(part), paths.Where(part)})
	}
	return b
}

// timeBudget returns nil for a diagnosis that has none.
func timeBudget(paths table.Paths, t *report.Time) *budget {
	if t == nil {
		return nil
	}
	title, scope := table.TimeTitle(t)
	return new(newBudget(paths, title, scope, t.Parts))
}

// largestPart is a sentence on what the time was mostly spent on, or "" if that is unknown.
func largestPart(paths table.Paths, t *report.Time) string {
	if t == nil {
		return ""
	}
	parts := table.Largest(t.Parts, 1)
	if len(parts) == 0 || parts[0].State == report.OtherState {
		return ""
	}
	return "The largest part of the time, " + units.Percent(parts[0].Share) + ", was spent " + paths.Spent(parts[0]) + "."
}
