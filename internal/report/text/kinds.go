package text

import (
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

// Kinds lists the kinds of finding, and the costs that decide a severity.
func Kinds(w io.Writer, kinds []report.Kind, cutoffs []report.Cutoff) error {
	const nameWidth, costWidth = 18, 20
	var p page
	for _, kind := range kinds {
		p.paragraph(paint(strong, kind.Name).padded(nameWidth), plain, kind.Problem)
	}
	p.line()
	p.line(paint(strong, "Severity, from").padded(nameWidth), paint(strong, "low").padded(costWidth),
		paint(warning, "medium").padded(costWidth), paint(bad, "high"))
	for _, cutoff := range cutoffs {
		row := []styled{paint(plain, string(cutoff.Metric)).padded(nameWidth)}
		for _, value := range []float64{cutoff.Low, cutoff.Medium, cutoff.High} {
			row = append(row, paint(plain, report.Cost{Metric: cutoff.Metric, Value: value}.String()).padded(costWidth))
		}
		p.line(row...)
	}
	p.line()
	p.line(paint(faint, "`schedscope explain KIND` says more."))
	return p.writeTo(w)
}

// Kind explains one kind of finding.
func Kind(w io.Writer, kind report.Kind) error {
	var p page
	p.paragraph(paint(strong, kind.Name+": "), plain, kind.Problem)
	for _, section := range [][2]string{
		{"How it is detected", kind.Detection}, {"Not reported", kind.NotReported}, {"Fix", kind.Fix},
	} {
		p.line()
		p.line(paint(strong, section[0]))
		p.paragraph("  ", plain, section[1])
	}
	for _, section := range [][2]string{{"Before", kind.Before}, {"After", kind.After}} {
		if section[1] == "" {
			continue
		}
		p.line()
		p.line(paint(strong, section[0]))
		for line := range strings.SplitSeq(section[1], "\n") {
			p.line("  ", paint(accent, strings.ReplaceAll(line, "\t", "    ")))
		}
	}
	return p.writeTo(w)
}
