package waitgraph

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var pipeReads = []string{"io.(*pipe).read", "io.(*pipe).Read"}

// findOpenPipes reports the readers of pipes that nobody is left to close.
func (g *graph) findOpenPipes() {
	for _, gr := range g.groups {
		if gr.role != "" || !gr.wait.onPeer() || !gr.stack.Has(pipeReads...) || !g.complete() {
			continue
		}
		made, ok := g.program.PipeOf(g.placeOf(gr.creator))
		left := slices.DeleteFunc(slices.Clone(gr.members), g.creatorWaits)
		// Pipes that are set up once may be written to for as long as the program runs.
		if !ok || len(left) < crowd || startedTogether(left) && !made.Func.ServesRequests() && !gr.grew() {
			continue
		}
		d := g.newDraft(GoroutineLeak, report.Medium, []*group{gr}, nil)
		if d.Lasting = gr.grew(); d.Lasting {
			d.Severity = report.High
		}
		d.Location = g.locatePlace(made)
		d.Summary = fmt.Sprintf("%s can return without closing this pipe, and %s still reading one.",
			units.Function(d.Location.Function), goroutines(len(left), "is", "are"))
		d.Fix = "Close the pipe's writer on every way out, with defer."
		d.observe(report.FromDump, "for %s of them, the call that started them has returned.", units.Count(len(left)))
		d.observe(report.FromSource, "no other function is given a way to close either end.")
		d.relate("they wait", g.locationOf(gr))
		g.relateCreator(d, gr)
		g.add(d)
	}
}
