package text

import (
	"fmt"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Smaller shares are noise, and stay in the JSON.
const leastShare = 0.02

func (p *page) cpu(cpu *report.CPU) {
	const barWidth, mostNameWidth = 20, 28
	p.line(paint(strong, "Where the CPU went"), paint(faint, " ("+units.Plural(cpu.Samples, "sample")+", without the tracer's)"))
	width := 0
	for _, class := range cpu.Classes {
		width = max(width, len(class.Name))
	}
	for _, pkg := range cpu.Packages {
		width = max(width, min(len(pkg.Path), mostNameWidth))
	}
	row := func(name string, share float64) {
		p.line(indent, paint(plain, units.KeepEnd(name, width)).padded(width), paint(plain, fmt.Sprintf(" %4s ", units.Percent(share))), paint(accent, units.Bar(share, barWidth)))
	}
	for _, class := range cpu.Classes {
		if class.Share >= leastShare {
			row(class.Name, class.Share)
		}
	}
	if len(cpu.Packages) > 0 {
		p.line(paint(strong, "By package"), paint(faint, " (a library counts with all that it calls)"))
	}
	for _, pkg := range cpu.Packages {
		row(pkg.Path, pkg.Share)
		if origin := table.PackageOrigin(pkg); origin != "" {
			p.paragraph(indent+"  ", faint, origin)
		}
	}
}

// running stands in for cpu when there are too few samples.
func (p *page) running(groups []report.Group) {
	const mostRows = 4
	total := 0.0
	for _, group := range groups {
		total += group.RunningSeconds
	}
	p.line(paint(strong, "Where the CPU went"), paint(faint, " (by goroutine, of "+units.Seconds(total)+" that the program's own ran)"))
	for _, group := range groups[:min(len(groups), mostRows)] {
		if group.RunningSeconds <= leastShare*total {
			break
		}
		origin := "in " + table.Describe(group.Location)
		if group.File != "" {
			origin = "from " + table.Describe(group.Location)
		}
		p.paragraph(indent+paint(plain, fmt.Sprintf("%4s ", units.Percent(group.RunningSeconds/total))), plain, units.Plural(group.Count, "goroutine")+" "+origin)
	}
}
