package waitgraph

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// reportNoPeer is for a wait on a channel, a WaitGroup or a Cond that no goroutine can end.
// It is a deadlock if the program's work stops with it, and a leak if not.
func (g *graph) reportNoPeer(lead *group) {
	roots := []*group{lead}
	victims := g.victimsOf(roots, isStuck)
	skips := g.skipsFor(lead)
	// A program's main may block for good on purpose, while its servers run.
	neverMeantToEnd := lead.wait.kind == forever && len(lead.holds) == 0 && lead.isMain() ||
		lead.isMain() && len(lead.wait.ops) == 1 && !lead.wait.sends() &&
			len(lead.wait.object().Ops(counterparts[lead.wait.ops[0].Kind]...)) == 0
	inLibrary := lead.wait.frame < 0 || !g.isUsers(lead.stack[lead.wait.frame])
	stopsWork := len(victims) > 0 || lead.endpoint != "" || lead.isMain() || lead.isTest() || g.latest.AllAsleep()
	switch {
	case len(victims) == 0 && !g.latest.AllAsleep() && (neverMeantToEnd || inLibrary && !lead.leaked):
		return
	case !stopsWork && (lead.wait.kind != onWaitGroup || lead.count >= few),
		!lead.blocksOthers() && total(victims) >= few && onlyHelpers(lead, victims):
		g.reportLeak(lead)
		return
	}
	d := g.newDraft(Deadlock, report.High, roots, victims)
	d.Lasting, d.Chain = true, g.chainOf(roots, victims, false)
	d.Summary, d.Fix = g.explainNoPeer(lead)
	for _, waiter := range lead.waiters {
		if e := waiter.edgeTo(lead); e != nil && waiter.wait.kind.hasHolder() {
			d.Location = g.holdingLine(*e)
			d.Summary += fmt.Sprintf(" Meanwhile it holds %s.", subject(waiter))
			g.observeEdge(d, waiter, *e)
			d.relate("waits", g.locationOf(lead))
			g.blameLockedSend(d, lead)
			skips = nil
			break
		}
	}
	if waiting := d.Summary; g.blameSkip(d, skips, omission(lead)) {
		d.Summary += " " + waiting
	} else {
		g.observeNoPeer(d, lead)
		if !stopsWork {
			d.Severity = report.Medium
		}
	}
	g.add(d)
}

// onlyHelpers reports whether the victims are just the rest of each abandoned pipeline, and not the program's own work.
func onlyHelpers(lead *group, victims []*group) bool {
	return lead.count >= few && !slices.ContainsFunc(victims, func(v *group) bool {
		return v.endpoint != "" || v.isMain() || v.isTest() || v.wait.object() == nil || !v.wait.object().Local()
	})
}

func omission(gr *group) string {
	if gr.wait.kind == onWaitGroup {
		return "calling Done on " + subject(gr)
	}
	return "sending on " + subject(gr) + " or closing it"
}

func (g *graph) explainNoPeer(gr *group) (summary, fix string) {
	who := fmt.Sprintf("In %s, %s %s", units.Function(g.locationOf(gr).Function), goroutines(gr.count, "is", "are"),
		doing(gr))
	switch {
	case g.onlyThemselves(gr):
		return who + ". Whoever could end that wait is in it too.",
			"Don't wait for a queue in the goroutine that serves it: " +
				"do the work in place, or hand it over from a new goroutine."
	case gr.wait.kind == onWaitGroup:
		return who + ", and none is left that could call Done.", "Match each Add with one deferred Done, " +
			"or start the goroutines with WaitGroup.Go."
	case gr.wait.kind == onCond:
		return who + ", and none is left that could signal it.", "Call Broadcast whenever the condition changes, " +
			"at shutdown too."
	case gr.wait.kind == forever:
		return who + ", which never ends.", "Make the channel before it is used."
	case gr.wait.sends():
		return who + ", and none is left that could receive.", "Give the channel room for every send, " +
			"or send in a select with the context's Done."
	}
	return who + ", and none is left that could send or close it.", "Close the channel when its last sender is done, " +
		"or receive in a select with a context that gets cancelled."
}

// onlyThemselves reports whether the goroutines that serve a channel are the ones that wait on it.
func (g *graph) onlyThemselves(gr *group) bool {
	if len(gr.wait.ops) != 1 || gr.wait.kind == onWaitGroup || gr.wait.kind == onCond {
		return false
	}
	peers, _ := g.peers(gr, gr.wait.ops[0])
	return len(peers) > 0 &&
		!slices.ContainsFunc(peers, func(peer *group) bool { return peer.wait.object() != gr.wait.object() })
}

func (g *graph) observeNoPeer(d *draft, gr *group) {
	if len(gr.wait.ops) == 0 {
		return
	}
	op := gr.wait.ops[0]
	others := op.Object().Ops(counterparts[op.Kind]...)
	if len(others) == 0 {
		d.observe(report.FromSource, "no code ends a wait on %s.", nameOf(op))
	} else {
		d.observe(report.FromSource, "no other goroutine that has this %s can still come to a line that ends the wait.",
			nameOf(op))
	}
	for _, other := range others[:min(len(others), maxListed)] {
		d.relate("would end the wait", g.locatePlace(other.Place))
	}
	if made := op.Object().Made(); len(made) > 0 {
		d.relate("makes the channel", g.locatePlace(made[0]))
	}
}
