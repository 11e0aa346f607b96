package text

import (
	"fmt"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// minShare is the share under which a class is noise, and stays in the JSON.
const minShare = 0.02

// cpu writes the CPU samples by package, and by class too unless the cores' budget has shown that.
func (p *page) cpu(cpu *report.CPU, byClass bool) {
	const barWidth, maxNameWidth = 20, 28
	width := 0
	for _, class := range cpu.Classes {
		width = max(width, len(class.Name))
	}
	for _, pkg := range cpu.Packages {
		width = max(width, min(len(pkg.Path), maxNameWidth))
	}
	row := func(name string, share float64) {
		p.line(indent, paint(plain, units.KeepEnd(name, width)).padded(width),
			paint(plain, fmt.Sprintf(" %4s ", units.Percent(share))), paint(accent, units.Bar(share, barWidth)))
	}
	if byClass {
		p.line()
		p.line(paint(strong, "Where the CPU went"),
			paint(faint, " ("+units.Plural(cpu.Samples, "sample")+", without the tracer's)"))
		for _, class := range cpu.Classes {
			if class.Share >= minShare {
				row(class.Name, class.Share)
			}
		}
	}
	if len(cpu.Packages) > 0 {
		p.line()
		p.line(paint(strong, "CPU by package"), paint(faint, " (a library counts with all that it calls)"))
	}
	for _, pkg := range cpu.Packages {
		row(pkg.Path, pkg.Share)
		if origin := p.paths().PackageOrigin(pkg); origin != "" {
			p.paragraph(indent+"  ", faint, origin)
		}
	}
}

// running stands in for cpu when there are too few samples.
func (p *page) running(groups []report.Group) {
	const maxRows = 4
	total := 0.0
	for _, group := range groups {
		total += group.RunningSeconds
	}
	p.line(paint(strong, "Where the CPU went"),
		paint(faint, " (by goroutine, of "+units.Seconds(total)+" that the program's own ran)"))
	for _, group := range groups[:min(len(groups), maxRows)] {
		if group.RunningSeconds <= minShare*total {
			break
		}
		origin := "in " + p.paths().Describe(group.Location)
		if group.File != "" {
			origin = "from " + p.paths().Describe(group.Location)
		}
		share := paint(plain, fmt.Sprintf("%4s ", units.Percent(group.RunningSeconds/total)))
		p.paragraph(indent+share, plain, units.Plural(group.Count, "goroutine")+" "+origin)
	}
}
