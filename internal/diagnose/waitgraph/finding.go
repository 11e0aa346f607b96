package waitgraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// maxListed bounds the places that a finding names.
const maxListed = 5

// draft is a finding that is being written.
type draft struct {
	Finding
	roots, victims []*group
}

func (g *graph) newDraft(kind string, severity report.Severity, roots, victims []*group) *draft {
	d := &draft{roots: roots, victims: victims}
	d.Finding.Finding = report.Finding{
		Kind:     kind,
		Severity: severity,
		Location: g.locationOf(roots[0]),
		Related:  []report.Related{},
		Evidence: []string{},
		Linked:   true,
		Cost:     report.Cost{Metric: report.Goroutines, Value: float64(total(roots) + total(victims))},
	}
	return d
}

var basisWords = map[report.Basis]string{
	report.FromDump:   "Proved by the dump",
	report.FromSource: "Inferred from the source",
	report.FromNames:  "Guessed from the stacks",
}

func (d *draft) observe(basis report.Basis, format string, args ...any) {
	if line := basisWords[basis] + ": " + fmt.Sprintf(format, args...); !slices.Contains(d.Evidence, line) {
		d.Evidence = append(d.Evidence, line)
	}
}

func (d *draft) relate(role string, at report.Location) {
	listed := slices.ContainsFunc(d.Related, func(r report.Related) bool { return r.Location == at })
	if at.File != "" && at != d.Location && !listed {
		d.Related = append(d.Related, report.Related{Role: role, Location: at})
	}
}

// add finishes a draft with what every finding says: its victims, and how long it has lasted.
func (g *graph) add(d *draft) {
	all := slices.Concat(d.roots, d.victims)
	g.observeDuration(d, all)
	var places []string
	for i, victim := range d.victims {
		if i < maxListed {
			places = append(places, units.Count(victim.count)+" "+g.whereabouts(victim))
			d.relate("victims", g.locationOf(victim))
		}
	}
	if rest := d.victims[len(places):]; len(rest) > 0 {
		places = append(places, units.Count(total(rest))+" elsewhere")
	}
	if len(places) > 0 {
		d.Evidence = append(d.Evidence, fmt.Sprintf("Held up by it: %s.", strings.Join(places, ", ")))
	}
	for _, gr := range all {
		if gr.endpoint != "" && !slices.Contains(d.Endpoints, gr.endpoint) {
			d.Endpoints = append(d.Endpoints, gr.endpoint)
		}
		for _, frame := range gr.stack {
			if g.isUsers(frame) {
				d.Waits = append(d.Waits, g.tree.Locate(frame))
			}
		}
		if d.Severity.Serious() {
			gr.role = report.VictimRole
		}
	}
	for _, root := range d.roots {
		if d.Severity.Serious() {
			root.role = report.RootRole
		}
	}
	d.ID = report.FindingID(d.Kind, d.Location.Function)
	g.findings = append(g.findings, d.Finding)
}

func (g *graph) observeDuration(d *draft, groups []*group) {
	var unmoved, minutes, earlier, latest int
	var leaked bool
	counted := map[string]bool{}
	for _, gr := range groups {
		minutes, leaked = max(minutes, gr.minutes), leaked || gr.leaked
		if !counted[gr.key] {
			counted[gr.key], earlier = true, earlier+gr.earlier
		}
	}
	// The first dump is counted by stack alone, so the last must be too.
	for _, gr := range g.where(func(gr *group) bool { return counted[gr.key] }) {
		latest, unmoved = latest+gr.count, unmoved+gr.unmoved
	}
	if leaked {
		d.observe(report.FromDump, "the runtime found that nothing can wake them.")
	}
	switch {
	case g.latest.AllAsleep():
		d.observe(report.FromDump, "the runtime found that no goroutine could run again.")
	case g.earlier != nil && unmoved > 0:
		d.observe(report.FromDump, "there were %s in the first dump and are %s in the last, and %s at the same line in both.",
			units.Count(earlier), units.Count(latest), agreeing(unmoved, "is", "are"))
	case g.earlier != nil:
		d.observe(report.FromDump, "there were %s in the first dump and are %s in the last.",
			units.Count(earlier), units.Count(latest))
	case minutes > 0:
		d.Evidence = append(d.Evidence,
			fmt.Sprintf("The runtime puts the longest wait at %s, which may overstate it.", units.Plural(minutes, "minute")))
	}
}

func mergeSameID(findings []Finding) (merged []Finding) {
	for _, f := range findings {
		i := slices.IndexFunc(merged, func(other Finding) bool {
			return other.ID == f.ID || other.Kind == Deadlock && other.Location == f.Location
		})
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		merged[i].Cost.Value += f.Cost.Value
		merged[i].Waits = append(merged[i].Waits, f.Waits...)
		for _, endpoint := range f.Endpoints {
			if !slices.Contains(merged[i].Endpoints, endpoint) {
				merged[i].Endpoints = append(merged[i].Endpoints, endpoint)
			}
		}
		if also := (report.Related{Role: "also at", Location: f.Location}); f.Location != merged[i].Location &&
			!slices.Contains(merged[i].Related, also) {
			merged[i].Related = append(merged[i].Related, also)
		}
	}
	return merged
}

func (g *graph) locatePlace(at held.Place) report.Location {
	if at.Func == nil {
		return report.Location{}
	}
	return report.Location{File: at.Func.File, Line: at.Line, Function: at.Func.Name, Source: g.program.Text(at)}
}

// locationOf prefers the user's go statement to a library's line.
func (g *graph) locationOf(gr *group) report.Location {
	switch {
	case (gr.at < 0 || !g.isUsers(gr.stack[gr.at])) && gr.creator.File != "" && g.isUsers(gr.creator):
		return g.tree.Locate(gr.creator)
	case gr.at >= 0:
		return g.tree.Locate(gr.stack[gr.at])
	case len(gr.stack) > 0:
		return g.tree.Locate(gr.stack[len(gr.stack)-1])
	}
	return report.Location{}
}

// holdingLine returns the line at which a holder is, in the function that took what it holds.
// If that function is a library's, or only runs what it is given, the user's code inside it is to blame.
func (g *graph) holdingLine(e edge) report.Location {
	gr, frame := e.to, e.frame
	if frame < 0 {
		return g.locationOf(gr)
	}
	if !g.isUsers(gr.stack[frame]) || gr.places[frame].Func != nil && g.program.CallsBack(gr.places[frame]) {
		for _, inner := range slices.Backward(gr.stack[:frame]) {
			if g.isUsers(inner) {
				return g.tree.Locate(inner)
			}
		}
	}
	if outer := slices.IndexFunc(gr.stack[frame:], g.isUsers); outer > 0 {
		frame += outer
	}
	return g.tree.Locate(gr.stack[frame])
}

// linkOf is one step of a chain. The edge is the one that leads to the group, if any does.
func (g *graph) linkOf(gr *group, via *edge) report.Link {
	link := report.Link{Location: g.locationOf(gr), Does: agreeing(gr.count, "is ", "are ") + doing(gr)}
	if via != nil && via.hold != nil {
		link.Does += ", holding " + holdName(*via.hold)
	}
	return link
}

func (gr *group) edgeTo(other *group) *edge {
	if i := slices.IndexFunc(gr.edges, func(e edge) bool { return e.to == other }); i >= 0 {
		return &gr.edges[i]
	}
	return nil
}

// chainOf links groups that each wait for the next. The largest victim that waits for the first goes before them.
func (g *graph) chainOf(path, victims []*group, cycle bool) (chain []report.Link) {
	start := 0
	if i := slices.IndexFunc(victims, func(v *group) bool {
		return v.waitsFor(path[0]) && !slices.Contains(path, v)
	}); i >= 0 {
		path, start = append([]*group{victims[i]}, path...), 1
	}
	for i, gr := range path {
		var via *edge
		if cycle && i == start {
			via = path[len(path)-1].edgeTo(gr)
		}
		if i > 0 && (via == nil || via.hold == nil) {
			via = path[i-1].edgeTo(gr)
		}
		chain = append(chain, g.linkOf(gr, via))
	}
	if cycle {
		chain[len(chain)-1].BackTo = start + 1
	}
	if len(chain) == 1 && !cycle {
		return nil
	}
	return chain
}

// observeEdge says how it is known that one group waits for another.
func (g *graph) observeEdge(d *draft, from *group, e edge) {
	who := units.Function(g.holdingLine(e).Function)
	if from.wait.address != 0 && from.wait.kind.isLock() {
		if rivals := total(g.where(func(other *group) bool { return other.wait.address == from.wait.address })); rivals > 1 {
			d.observe(report.FromDump, "%s goroutines wait for the one lock at %#x.", units.Count(rivals), from.wait.address)
		}
	}
	switch {
	case e.basis == report.FromDump:
		d.observe(e.basis, "in %s, %s a connection, for a transaction or a query.", who,
			goroutines(e.to.count, "has", "each have"))
	case e.basis == report.FromNames:
		d.observe(e.basis, "%s holds %s, since it is inside the code that the waiters are in.", who, subject(from))
	case e.hold != nil:
		d.observe(e.basis, "%s has held %s since line %d.",
			units.Function(e.to.stack[e.frame].Function), holdName(*e.hold), e.hold.Since.Line)
	case from.wait.kind.isLock():
		d.observe(e.basis, "%s waits to write-lock %s, which keeps new readers out.", who, subject(from))
	default:
		d.observe(e.basis, "%s can end the wait on %s.", who, subject(from))
	}
	if e.hold != nil {
		d.relate("takes "+holdName(*e.hold), g.locatePlace(e.hold.Since))
	}
}
