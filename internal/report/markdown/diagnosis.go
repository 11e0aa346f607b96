package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Diagnosis writes the verdict, where the time went, the findings, the details, and what was and was not checked.
func Diagnosis(w io.Writer, d *report.Diagnosis) error {
	var p page
	p.block("### " + escape(table.Headline(d)+": "+d.Target))
	var facts []string
	for _, fact := range table.Facts(d) {
		facts = append(facts, fact.Figure+" "+fact.Label)
	}
	p.sentence("", facts)
	if d.Health == report.Inconclusive { // the notes say why
		p.notes(d.Notes)
	}
	above, below := table.Paths{Dir: d.Root}.RequestLists(d, table.LeadingEndpoints, maxEndpoints)
	p.overview(d, above)
	for i, f := range d.Findings {
		p.block(fmt.Sprintf("#### %d. %s", i+1, escape(fmt.Sprintf("%s (%s): %s", f.Kind, f.Severity, table.Worth(f)))))
		p.finding(d, f)
	}
	if table.HasGain(d.Findings) {
		p.block(table.GainsAreEstimates)
	}
	p.tables(table.Inputs(d))
	p.details(d, below)
	p.sentence("**Ruled out:** ", d.Fine)
	p.sentence("**Not checked:** ", d.Unchecked)
	p.sentence("**Ignored:** ", table.IgnoredIDs(d))
	if d.Health != report.Inconclusive {
		p.notes(d.Notes)
	}
	return p.writeTo(w)
}

// overview comes before the findings: the flagged request, the endpoints or the time budget, and the cores.
func (p *page) overview(d *report.Diagnosis, requests table.RequestList) {
	if d.Flagged != nil {
		p.parts(d, table.FlaggedTitle(d.Flagged), d.Flagged.Parts)
	}
	if table.RequestsLead(d) {
		p.requests(requests)
	} else if d.Time != nil {
		p.time(d)
	}
	if d.Cores != nil {
		p.block("**Cores:** " + escape(table.CoreUse(d.Cores)) + ".")
	}
}

// details come after the findings: what the overview left out, and the CPU.
func (p *page) details(d *report.Diagnosis, requests table.RequestList) {
	p.requests(requests)
	if table.RequestsLead(d) && d.Time != nil {
		p.time(d)
	}
	p.spans(d)
	if d.Dump != nil {
		p.dump(d.Dump)
	}
	if d.CPU != nil && table.CPUMatters(d) {
		p.tables(cpuTables(d))
	}
}

func (p *page) finding(d *report.Diagnosis, f report.Finding) {
	p.summary(d.Root, f.Location, f.Summary)
	var list bullets
	list.add(table.Effect(f), table.Endpoints(f))
	list.add("Fix", table.Fix(f))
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
	list.add("Evidence", strings.Join(table.Observations(f), " "))
	list.related(table.OffChain(f))
	if f.SeenIn > 0 {
		list.add("In", units.Count(f.SeenIn)+" of "+units.Plural(len(d.Inputs), "recording"))
	}
	list.code("ID", f.ID)
	p.block(strings.Join(list, "\n"))
}

func cpuTables(d *report.Diagnosis) (tables []table.Table) {
	row := func(name string, share float64) table.Row {
		return table.Row{Name: name, Figures: []string{units.Percent(share)}, Bar: share}
	}
	if d.Cores == nil { // else the cores' budget has shown the classes
		classes := table.Table{Title: "where the CPU went", Columns: []string{"share"}}
		for _, class := range d.CPU.Classes {
			classes.Rows = append(classes.Rows, row(class.Name, class.Share))
		}
		tables = append(tables, classes)
	}
	if len(d.CPU.Packages) == 0 {
		return tables
	}
	packages := table.Table{Title: "CPU by package", Columns: []string{"share"}}
	for _, pkg := range d.CPU.Packages {
		name := pkg.Path
		if origin := (table.Paths{Dir: d.Root}).PackageOrigin(pkg); origin != "" {
			name += " (" + origin + ")"
		}
		packages.Rows = append(packages.Rows, row(name, pkg.Share))
	}
	return append(tables, packages)
}
