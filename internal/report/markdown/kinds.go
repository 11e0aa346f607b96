package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

// Kinds writes the manual's page on findings. Its text is ours and already Markdown, so it is not escaped.
func Kinds(w io.Writer, kinds []report.Kind, cutoffs []report.Cutoff) error {
	var p page
	p.block("# Findings")
	p.block("<!-- Made from the text in internal/diagnose/rules, by: " +
		"go test ./internal/cli -run TestFindingsPage -update -->")
	p.block("`schedscope explain KIND` prints the same text.")
	rows := []string{"| kind | what is wrong |", "|---|---|"}
	for _, kind := range kinds {
		rows = append(rows, fmt.Sprintf("| [`%s`](#%[1]s) | %s |", kind.Name, kind.Problem))
	}
	p.block(strings.Join(rows, "\n"))

	p.block("## Severity")
	p.block("`high` is worth changing the code for today, `medium` is worth an experiment, and `low` is for information. " +
		"It follows from the cost, and is lowered where the evidence is weak. Findings sort by severity, " +
		"and then by how far past its cut-off they are.")
	rows = []string{"| metric | low from | medium from | high from |", "|---|---|---|---|"}
	for _, c := range cutoffs {
		cost := func(value float64) report.Cost { return report.Cost{Metric: c.Metric, Value: value} }
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |", c.Metric, cost(c.Low), cost(c.Medium), cost(c.High)))
	}
	p.block(strings.Join(rows, "\n"))

	for _, kind := range kinds {
		p.block("## " + kind.Name)
		p.block(kind.Problem)
		p.block("**How it is detected.** " + kind.Detection)
		p.block("**Not reported.** " + kind.NotReported)
		p.block("**Fix.** " + kind.Fix)
		if kind.Before != "" {
			p.block("```go\n// Before\n" + kind.Before + "\n\n// After\n" + kind.After + "\n```")
		}
	}
	return p.writeTo(w)
}
