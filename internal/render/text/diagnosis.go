package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/figure"
	"github.com/schedscope/schedscope/internal/report"
)

// Diagnosis writes the verdict, the findings, where the CPU went, and what was and was not checked.
func Diagnosis(w io.Writer, d *report.Diagnosis) error {
	var p page
	p.verdict(d)
	for i, finding := range d.Findings {
		p.line()
		p.finding(i+1, finding)
	}
	if d.CPU != nil {
		p.line()
		p.cpu(d.CPU)
	}
	p.line()
	var ignored []string
	for _, finding := range d.Ignored {
		ignored = append(ignored, finding.ID)
	}
	p.list("Fine: ", d.Fine)
	if len(d.Fine) > 0 { // if nothing could be checked, the verdict has said so
		p.list("Not checked: ", d.Unchecked)
	}
	p.list("Ignored: ", ignored)
	for _, note := range d.Notes {
		p.paragraph(paint(warning, "Note: "), plain, note)
	}
	return p.writeTo(w)
}

func (p *page) verdict(d *report.Diagnosis) {
	var verdict styled
	switch d.Verdict {
	case report.Healthy:
		verdict = paint(good, "Healthy.")
	case report.Inconclusive:
		verdict = paint(warning, "Inconclusive.")
	default:
		verdict = paint(strong, figure.Of(len(d.Findings), "finding")+".")
	}
	p.paragraph(verdict+" ", plain, totals(d.Totals))
}

func totals(t report.Totals) string {
	var parts []string
	if t.Seconds > 0 {
		parts = append(parts, figure.Seconds(t.Seconds)+" traced")
	}
	if t.BusyProcs != nil {
		parts = append(parts, fmt.Sprintf("%.1f of %s busy", *t.BusyProcs, figure.Of(t.GOMAXPROCS, "P")))
	}
	if t.Goroutines > 0 {
		parts = append(parts, figure.Of(t.Goroutines, "goroutine"))
	}
	if t.Switches != nil {
		parts = append(parts, figure.Count(*t.Switches)+" switches")
	}
	return strings.Join(parts, ", ")
}

func (p *page) list(label string, items []string) {
	if len(items) > 0 {
		p.paragraph(paint(strong, label), plain, strings.Join(items, ", ")+".")
	}
}

func (p *page) cpu(cpu *report.CPU) {
	const barWidth, mostNameWidth = 20, 28
	p.line(paint(strong, "Where the CPU went"), paint(faint, " ("+figure.Of(cpu.Samples, "sample")+", without the tracer's)"))
	width := 0
	for _, class := range cpu.Classes {
		width = max(width, len(class.Name))
	}
	for _, pkg := range cpu.Packages {
		width = max(width, min(len(pkg.Path), mostNameWidth))
	}
	row := func(name string, share float64) {
		p.line(indent, paint(plain, keepEnd(name, width)).padded(width), paint(plain, fmt.Sprintf(" %4s ", figure.Percent(share))), paint(accent, figure.Bar(share, barWidth)))
	}
	for _, class := range cpu.Classes {
		if class.Share >= 0.02 {
			row(class.Name, class.Share)
		}
	}
	if len(cpu.Packages) > 0 {
		p.line(paint(strong, "By package"), paint(faint, " (a library counts with all that it calls)"))
	}
	for _, pkg := range cpu.Packages {
		row(pkg.Path, pkg.Share)
		if origin := packageOrigin(pkg); origin != "" {
			p.paragraph(indent+"  ", faint, origin)
		}
	}
}

func packageOrigin(pkg report.CPUPackage) string {
	var parts []string
	switch {
	case pkg.Caller == nil:
	case pkg.Own:
		parts = append(parts, "your code, most of all "+position(*pkg.Caller))
	default:
		parts = append(parts, "from "+position(*pkg.Caller))
	}
	if pkg.Through != "" {
		parts = append(parts, "through "+pkg.Through)
	}
	return strings.Join(parts, ", ")
}
