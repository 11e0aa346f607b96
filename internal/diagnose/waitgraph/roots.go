package waitgraph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

func isStuck(gr *group) bool { return gr.stuck }

// findRoots reports where the chains of stuck groups end.
func (g *graph) findRoots() {
	sinks := g.sinks()
	// Something that others hold up is told before something that merely has nobody to talk to.
	slices.SortStableFunc(sinks, func(a, b []*group) int { return cmp.Compare(g.guilt(g.lead(b)), g.guilt(g.lead(a))) })
	for _, sink := range sinks {
		lead := g.lead(sink)
		switch {
		case lead.role != "":
		case len(lead.edges) > 0 && !lead.leaked || len(sink) > 1:
			g.reportCycle(sink, lead)
		case lead.wait.kind.hasHolder():
			g.reportUnreleased(lead)
		default:
			g.reportNoPeer(lead)
		}
	}
}

func (g *graph) lead(sink []*group) *group {
	return slices.MaxFunc(sink, func(a, b *group) int {
		return cmp.Or(cmp.Compare(g.guilt(a), g.guilt(b)), cmp.Compare(b.count, a.count))
	})
}

// guilt ranks the members of a cycle by how likely the fault is in their code.
func (g *graph) guilt(gr *group) (guilt int) {
	holds := slices.ContainsFunc(gr.waiters, func(waiter *group) bool {
		e := waiter.edgeTo(gr)
		return e != nil && waiter.wait.kind.hasHolder() &&
			(e.hold != nil || e.basis != report.FromSource || waiter.wait.kind == onSlot)
	})
	switch {
	case holds && !gr.wait.kind.isLock():
		guilt = 10
	case holds:
		guilt = 8
	case gr.wait.kind.hasHolder():
		guilt = 6
	case gr.wait.sends():
		guilt = 4
	case !g.awaitsWork(gr):
		guilt = 2
	}
	if gr.at >= 0 && g.isUsers(gr.stack[gr.at]) {
		guilt++
	}
	return guilt
}

func (g *graph) reportCycle(sink []*group, lead *group) {
	cycle := pathBack(lead, func(gr *group) bool { return slices.Contains(sink, gr) })
	victims := g.victimsOf(cycle, isStuck)
	if len(victims) == 0 && !slices.ContainsFunc(cycle, func(gr *group) bool { return !g.awaitsWork(gr) }) &&
		!g.latest.AllAsleep() {
		g.reportLeak(lead)
		return
	}
	d := g.newDraft(Deadlock, report.High, cycle, victims)
	d.Lasting, d.Chain = true, g.chainOf(cycle, victims, true)
	back := *cycle[len(cycle)-1].edgeTo(lead)
	if back.to.blocksOthers() {
		d.Location = g.holdingLine(back)
	}
	g.explainCycle(d, cycle, back)
	var guessed bool
	for i, gr := range cycle {
		e := *gr.edgeTo(cycle[(i+1)%len(cycle)])
		g.observeEdge(d, gr, e)
		d.relate("in the cycle", g.locationOf(gr))
		guessed = guessed || e.basis == report.FromNames
	}
	if guessed {
		d.Summary = "The likeliest root: " + d.Summary
	}
	if guessed && !g.latest.AllAsleep() {
		d.Severity, d.Lasting = report.Medium, slices.ContainsFunc(cycle, (*group).lasting)
	}
	g.add(d)
}

// explainCycle names the fault. Back is the edge that leads to the cycle's first group.
func (g *graph) explainCycle(d *draft, cycle []*group, back edge) {
	lead, last := cycle[0], cycle[len(cycle)-1]
	who, other, wanted := units.Function(d.Location.Function), units.Function(g.locationOf(last).Function), subject(last)
	allLocks := !slices.ContainsFunc(cycle, func(gr *group) bool { return !gr.wait.kind.isLock() })
	keptFromEarlierPass := back.hold != nil && !back.hold.Sure && len(cycle) == 1
	switch {
	case keptFromEarlierPass && g.blameSkip(d, g.program.Unreleased([]*held.Op{back.hold.Op}), "releasing "+wanted):
	case lead.wait.kind == onReadLock && last.wait.kind == onReaders && sameLock(lead, last):
		d.Summary = fmt.Sprintf(
			"%s read-locks %s twice. A writer in %s came between the two: "+
				"it waits for the first, and the second waits for it.",
			who, wanted, other)
		d.Fix = "Take the read lock once. Give the inner function a variant that expects the lock to be held."
	case allLocks && len(cycle) == 1 && (lead.count == 1 || lead.wait.address != 0):
		d.Summary = fmt.Sprintf("%s holds %s and waits for it again. Go's locks are not reentrant.", who, wanted)
		d.Fix = "Release the lock before the call, or give the inner function a variant that expects it to be held."
		g.explainCallback(d, back)
	case allLocks:
		d.Summary = fmt.Sprintf("%s holds %s and waits for %s, while %s takes them in the other order.",
			who, wanted, subject(lead), other)
		if wanted == subject(lead) {
			d.Summary = fmt.Sprintf("%s holds one %s and waits for another, while %s takes them in the other order.",
				who, wanted, other)
		}
		d.Fix = "Take these locks in one order everywhere, or release the first before taking the second."
	case last.wait.kind == onPool && lead.wait.kind == onPool:
		d.Summary = fmt.Sprintf(
			"%s asks the pool for a connection while it holds one. The pool is used up by %s that all do so, "+
				"and none gives its own back.",
			who, units.Plural(lead.count, "goroutine"))
		d.Fix = "Run the inner query on the transaction, or close the rows before it. " +
			"A larger pool only puts the deadlock off."
		g.relateLimit(d, lead)
	case last.wait.forWorker && lead.wait.forWorker:
		d.Summary = who + " submits a task to the pool that it runs on. Every worker does so, and none comes free."
		d.Fix = "Run the inner tasks in place, or on a pool of their own. A larger pool only puts the deadlock off."
	case last.wait.kind == onSlot && lead.wait.kind == onSlot:
		d.Summary = fmt.Sprintf("%s waits for %s while it holds one. All who hold one do the same, so none is given back.",
			who, subject(lead))
		if wanted != subject(lead) {
			d.Summary = fmt.Sprintf("%s waits for %s while it holds %s, and %s takes them in the other order.",
				who, subject(lead), wanted, other)
		}
		d.Fix = "Release the slot before the inner call, or take it only around the work itself. " +
			"A higher limit only puts the deadlock off."
		g.relateLimit(d, lead)
	case last.wait.kind.hasHolder():
		d.Summary = fmt.Sprintf("%s is %s while it holds %s. Only %s can end that wait, and it needs %[3]s first.",
			who, doing(lead), wanted, units.Function(g.locationOf(cycle[1%len(cycle)]).Function))
		d.Fix = fmt.Sprintf("Release %s before this line: copy what is needed, let go, and then wait.", wanted)
	case slices.ContainsFunc(cycle, func(gr *group) bool {
		return gr.wait.kind == onWaitGroup && g.blameSkip(d, g.skipsFor(gr), "calling Done on "+subject(gr))
	}):
	default:
		d.Summary = fmt.Sprintf("%s is %s, and %s is %s. Each can go on only after the other has.",
			who, doing(lead), other, doing(last))
		d.Fix = "Break the cycle: do one of the two in a goroutine of its own, or change their order. " +
			"Close a channel before waiting for its receivers, " +
			"and receive before waiting for its senders."
	}
}

// explainCallback rewords a lock taken twice if the line to change is in a function that the holder calls.
func (g *graph) explainCallback(d *draft, relock edge) {
	gr := relock.to
	blamed := func(frame callstack.Frame) bool { return g.tree.Locate(frame) == d.Location }
	if relock.hold == nil || !slices.ContainsFunc(gr.stack[:relock.frame], blamed) {
		return
	}
	holder := units.Function(gr.stack[relock.frame].Function)
	d.Summary = fmt.Sprintf("%s holds %s while it calls %s, which asks for it again. Go's locks are not reentrant.",
		holder, subject(gr), units.Function(d.Location.Function))
	d.Fix = fmt.Sprintf("Make this call after %s has returned, or have that release the lock before it calls back.", holder)
	d.relate("holds it", g.tree.Locate(gr.stack[relock.frame]))
	d.relate("asks again", g.tree.Locate(gr.stack[gr.wait.frame]))
}

func (g *graph) limitOf(gr *group) report.Location {
	object := gr.wait.object()
	for _, op := range g.program.Ops(held.SetLimit) {
		if op.Object() == object || gr.wait.kind == onPool && len(op.Object().Ops(held.Go)) == 0 {
			return g.locatePlace(op.Place)
		}
	}
	if object != nil && len(object.Made()) > 0 {
		return g.locatePlace(object.Made()[0])
	}
	return report.Location{}
}

func (g *graph) relateLimit(d *draft, gr *group) { d.relate("sets the limit", g.limitOf(gr)) }
