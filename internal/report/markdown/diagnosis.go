package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Diagnosis writes the verdict, the findings, where the CPU went, and what was and was not checked.
func Diagnosis(w io.Writer, d *report.Diagnosis) error {
	var p page
	p.block("### " + escape(table.Headline(d)+": "+d.Target))
	var facts []string
	for _, fact := range table.Facts(d.Totals) {
		facts = append(facts, fact.Figure+" "+fact.Label)
	}
	p.sentence("", facts)
	for i, f := range d.Findings {
		p.block(fmt.Sprintf("#### %d. %s", i+1, escape(fmt.Sprintf("%s (%s): %s", f.Kind, f.Severity, f.Cost))))
		p.finding(d, f)
	}
	p.tables(table.Inputs(d))
	if d.CPU != nil {
		p.tables(cpuTables(d.CPU))
	}
	p.sentence("**Fine:** ", d.Fine)
	p.sentence("**Not checked:** ", d.Unchecked)
	p.sentence("**Ignored:** ", table.IgnoredIDs(d))
	p.notes(d.Notes)
	return p.writeTo(w)
}

func (p *page) finding(d *report.Diagnosis, f report.Finding) {
	p.fault(d.Root, f.Location, f.Summary)
	var list bullets
	list.add("Fix", f.Fix)
	if f.Verified != nil {
		list.add("Tried", strings.Join(append([]string{table.SettingSummary(f.Verified)}, f.Verified.Costs...), " "))
	} else if len(f.Try) > 0 {
		list.add("Try", report.Setting(f.Try).String())
	}
	var links []string
	for _, link := range f.Chain {
		links = append(links, table.Describe(link.Location)+" "+link.Does)
	}
	if f.Unlinked() {
		list.add("Stuck", strings.Join(links, "; "))
	} else {
		list.add("Chain", strings.Join(links, " → "))
	}
	list.add("Seen", strings.Join(f.Evidence, " "))
	list.related(table.OffChain(f))
	if f.SeenIn > 0 {
		list.add("In", units.Count(f.SeenIn)+" of "+units.Plural(len(d.Inputs), "recording"))
	}
	list.code("ID", f.ID)
	p.block(strings.Join(list, "\n"))
}

func cpuTables(cpu *report.CPU) []table.Table {
	classes := table.Table{Title: "where the CPU went", Columns: []string{"share"}}
	for _, class := range cpu.Classes {
		classes.Rows = append(classes.Rows, table.Row{Name: class.Name, Figures: []string{units.Percent(class.Share)}, Bar: class.Share})
	}
	if len(cpu.Packages) == 0 {
		return []table.Table{classes}
	}
	packages := table.Table{Title: "by package", Columns: classes.Columns}
	for _, pkg := range cpu.Packages {
		name := pkg.Path
		if origin := table.PackageOrigin(pkg); origin != "" {
			name += " (" + origin + ")"
		}
		packages.Rows = append(packages.Rows, table.Row{Name: name, Figures: []string{units.Percent(pkg.Share)}, Bar: pkg.Share})
	}
	return []table.Table{classes, packages}
}
