package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Tally counts the verdicts, the worst first: "1 worse, 4 same".
func Tally(c *report.Comparison) string {
	if c.Method == nil && len(c.Results) == 0 {
		return "Neither diagnosis has a finding"
	}
	counts := map[string]int{}
	for _, result := range c.Results {
		if result.Finding != nil {
			counts[string(result.Finding.Status)]++
		} else {
			counts[string(result.Verdict)]++
		}
	}
	var parts []string
	for _, word := range []string{
		"worse", "better", "unsure", "negligible", "same", "new", "changed", "gone", "unchanged",
	} {
		if counts[word] > 0 {
			parts = append(parts, units.Count(counts[word])+" "+word)
		}
	}
	return strings.Join(parts, ", ")
}

// Comparison has a table for each unit of benchmarks, or one for a program, or those of findings and endpoints.
func Comparison(c *report.Comparison) (tables []Table) {
	if c.Method == nil {
		return slices.Concat(findingTables(c.Results), endpointTables(c.Endpoints), groupTables(c.Groups))
	}
	columns := []string{"old", "new", "change", "interval", "p"}
	secondary := Table{Title: "not scored", Columns: columns[:4]}
	for _, result := range c.Results {
		for _, other := range result.Secondary {
			figures := resultRow(other, *c.Method).Figures[:4]
			secondary.Rows = append(secondary.Rows, Row{Name: fullName(other.Quantity), Figures: figures})
		}
	}
	for _, result := range c.Results {
		title := result.Unit
		if len(secondary.Rows) > 0 {
			title = "scored"
		}
		if result.HigherIsBetter {
			title += " (higher is better)"
		}
		at := slices.IndexFunc(tables, func(t Table) bool { return t.Title == title })
		if at < 0 {
			at = len(tables)
			tables = append(tables, Table{Title: title, Columns: columns})
		}
		tables[at].Rows = append(tables[at].Rows, resultRow(result, *c.Method))
	}
	if len(secondary.Rows) > 0 {
		tables = append(tables, secondary)
	}
	return tables
}

// fullName adds the unit to a benchmark's name, which has several.
func fullName(q report.Quantity) string {
	if strings.Contains(q.Unit, "/") {
		return q.Name + " " + q.Unit
	}
	return q.Name
}

func resultRow(r report.Result, method report.Method) Row {
	change, interval, p := "from 0", noInterval(r.Judgement), "-"
	if r.Change != nil {
		change = units.Change(*r.Change)
	}
	if r.Interval != nil {
		interval = units.Change(r.Interval.Low) + " to " + units.Change(r.Interval.High)
	}
	if r.P != nil {
		p = fmt.Sprintf("%.3f", *r.P)
		if *r.P < 0.001 {
			p = "<0.001"
		}
	}
	return Row{
		Name: r.Name, Figures: []string{
			measured(r.Old, r.Unit, method), measured(r.New, r.Unit, method), change, interval, p,
		},
		Verdict: r.Verdict, RunsNeeded: r.RunsNeeded, Details: r.Causes,
	}
}

func findingTables(results []report.Result) (tables []Table) {
	cost := func(f *report.Finding) string {
		if f == nil {
			return "-"
		}
		return fmt.Sprintf("%s, %v", f.Severity, f.Cost)
	}
	for _, result := range results {
		change := result.Finding
		if change == nil {
			continue
		}
		if title := string(change.Status); len(tables) == 0 || tables[len(tables)-1].Title != title {
			tables = append(tables, Table{Title: title, Columns: []string{"before", "after"}})
		}
		row := Row{Name: result.Name, Figures: []string{cost(change.Old), cost(change.New)}, Verdict: result.Verdict}
		if change.Old == nil && change.New != nil {
			row.Details = []string{change.New.Summary}
		}
		if change.New == nil && result.Verdict == report.Unsure {
			row.Details = []string{"The later diagnosis could not check for it."}
		}
		last := &tables[len(tables)-1]
		last.Rows = append(last.Rows, row)
	}
	return tables
}

// endpointTables has a table of each endpoint's p99, if any has one, and one of its p50 and count.
func endpointTables(changes []report.EndpointChange) (tables []Table) {
	tail := Table{Title: "p99, in one trace each", Columns: []string{"before", "after", "change"}}
	median := Table{Title: "p50, in one trace each", Columns: []string{"before", "after", "change", "requests"}}
	figures := func(before, after float64) []string {
		change := "-"
		if before > 0 && after > 0 {
			change = units.Change(after/before - 1)
		}
		return []string{latency(before), latency(after), change}
	}
	for _, change := range changes {
		before, after := cmp.Or(change.Old, &report.Latency{}), cmp.Or(change.New, &report.Latency{})
		name := endpointName(change.Name, before.Partial || after.Partial)
		if before.P99Seconds > 0 || after.P99Seconds > 0 {
			tail.Rows = append(tail.Rows, Row{Name: name, Figures: figures(before.P99Seconds, after.P99Seconds)})
		}
		counts := units.Count(before.Count) + " → " + units.Count(after.Count)
		median.Rows = append(median.Rows, Row{
			Name: name, Figures: append(figures(before.P50Seconds, after.P50Seconds), counts),
		})
	}
	return slices.DeleteFunc([]Table{tail, median}, func(t Table) bool { return len(t.Rows) == 0 })
}
