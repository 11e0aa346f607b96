package waitgraph

import (
	"cmp"
	"fmt"
	"slices"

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
		return e != nil && waiter.wait.kind.hasHolder() && (e.hold != nil || e.basis != report.FromSource || waiter.wait.kind == onSlot)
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
	if len(victims) == 0 && !slices.ContainsFunc(cycle, func(gr *group) bool { return !g.awaitsWork(gr) }) && !g.latest.AllAsleep() {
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
	switch {
	case back.hold != nil && !back.hold.Sure && len(cycle) == 1 && g.blameSkip(d, g.program.Unreleased([]*held.Op{back.hold.Op}), "releasing "+wanted):
	case lead.wait.kind == onReadLock && last.wait.kind == onReaders && sameLock(lead, last):
		d.Summary = fmt.Sprintf("%s read-locks %s twice. A writer in %s came between the two: it waits for the first, and the second waits for it.", who, wanted, other)
		d.Fix = "Take the read lock once. Give the inner function a variant that expects the lock to be held."
	case allLocks && len(cycle) == 1 && (lead.count == 1 || lead.wait.address != 0):
		d.Summary = fmt.Sprintf("%s holds %s and waits for it again. Go's locks are not reentrant.", who, wanted)
		d.Fix = "Release the lock before the call, or give the inner function a variant that expects it to be held."
	case allLocks:
		d.Summary = fmt.Sprintf("%s holds %s and waits for %s, while %s takes them in the other order.", who, wanted, subject(lead), other)
		if wanted == subject(lead) {
			d.Summary = fmt.Sprintf("%s holds one %s and waits for another, while %s takes them in the other order.", who, wanted, other)
		}
		d.Fix = "Take these locks in one order everywhere, or release the first before taking the second."
	case last.wait.kind == onPool && lead.wait.kind == onPool:
		d.Summary = fmt.Sprintf("%s asks the pool for a connection while it holds one. The pool is used up by %s that all do so, and none gives its own back.",
			who, units.Plural(lead.count, "goroutine"))
		d.Fix = "Run the inner query on the transaction, or close the rows before it. A larger pool only puts the deadlock off."
		g.relateLimit(d, lead)
	case last.wait.kind == onSlot && lead.wait.kind == onSlot:
		d.Summary = fmt.Sprintf("%s waits for %s while it holds one. All who hold one do the same, so none is given back.", who, subject(lead))
		if wanted != subject(lead) {
			d.Summary = fmt.Sprintf("%s waits for %s while it holds %s, and %s takes them in the other order.", who, subject(lead), wanted, other)
		}
		d.Fix = "Release the slot before the inner call, or take it only around the work itself. A higher limit only puts the deadlock off."
		g.relateLimit(d, lead)
	case last.wait.kind.hasHolder():
		d.Summary = fmt.Sprintf("%s is %s while it holds %s. Only %s can end that wait, and it needs %[3]s first.",
			who, doing(lead), wanted, units.Function(g.locationOf(cycle[1%len(cycle)]).Function))
		d.Fix = fmt.Sprintf("Release %s before this line: copy what is needed, let go, and then wait.", wanted)
	case slices.ContainsFunc(cycle, func(gr *group) bool {
		return gr.wait.kind == onWaitGroup && g.blameSkip(d, g.skipsFor(gr), "calling Done on "+subject(gr))
	}):
	default:
		d.Summary = fmt.Sprintf("%s is %s, and %s is %s. Each can go on only after the other has.", who, doing(lead), other, doing(last))
		d.Fix = "Break the cycle: do one of the two in a goroutine of its own, or change their order. Close a channel before waiting for its receivers, " +
			"and receive before waiting for its senders."
	}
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

// skipsFor lists the ways out that leave undone what a group waits for.
func (g *graph) skipsFor(gr *group) []held.Skip {
	object := gr.wait.object()
	switch {
	case gr.wait.kind == onPool:
		return g.program.Unreleased(g.program.Ops(held.TakeConn))
	case object == nil:
		return nil
	case gr.wait.kind.isLock():
		return g.program.Unreleased(object.Ops(held.Lock, held.RLock))
	case gr.wait.kind == onSlot:
		return g.slotSkips(object)
	case gr.wait.kind == onWaitGroup:
		return g.program.Skipped(object.Ops(held.Done))
	case gr.wait.kind == onReceive && g.program.Repeats(gr.wait.ops[0]):
		return g.program.Skipped(object.Ops(held.Close))
	case gr.wait.kind == onReceive && gr.wait.ops[0].Kind == held.Receive:
		return g.program.Skipped(object.Ops(held.Send, held.Close))
	}
	return nil
}

// blameSkip points a finding at the first of some ways out, if there is one. Omitted reads on from "without".
func (g *graph) blameSkip(d *draft, skips []held.Skip, omitted string) bool {
	if len(skips) == 0 {
		return false
	}
	waiter := d.Location
	d.Location = g.locatePlace(skips[0].Place)
	d.Summary = fmt.Sprintf("%s can leave here without %s.", units.Function(d.Location.Function), omitted)
	d.Fix = "Release it with defer, right after taking it, so that every way out does."
	if len(skips) == 1 {
		d.observe(report.FromSource, "this is the only way out that skips it. The goroutine that took it has gone on, so no dump can show that it did.")
	} else {
		d.observe(report.FromSource, "%d ways out skip it, and the dump can't tell which was taken.", len(skips))
	}
	if skips[0].Op.Kind == held.Done || skips[0].Op.Kind == held.Close || skips[0].Op.Kind == held.Send {
		d.Fix = "Do that with defer, at the top of the function or of one job's work, so that every way out does."
		d.relate("is skipped", g.locatePlace(skips[0].Since))
	} else {
		d.relate("takes it", g.locatePlace(skips[0].Since))
	}
	for _, skip := range skips[1:min(len(skips), mostListed)] {
		d.relate("skips it too", g.locatePlace(skip.Place))
	}
	d.relate("waits", waiter)
	return true
}

// reportUnreleased is for a lock, a semaphore or a pool that is taken, though no goroutine has it.
func (g *graph) reportUnreleased(lead *group) {
	waiters := largestFirst(g.where(func(gr *group) bool {
		same := gr.wait.kind == lead.wait.kind && gr.wait.object() == lead.wait.object() && !lead.wait.kind.isLock() || sameLock(gr, lead)
		return same && gr.stuck && gr.role == ""
	}))
	if len(waiters) == 0 {
		waiters = []*group{lead}
	}
	victims := slices.Concat(waiters[1:], g.victimsOf(waiters, isStuck))
	d := g.newDraft(Deadlock, report.High, waiters[:1], victims)
	d.Lasting = slices.ContainsFunc(waiters, (*group).lasting)
	waiting := fmt.Sprintf("%s for %s, and no goroutine holds it.", goroutines(total(waiters), "waits", "wait"), subject(lead))
	omitted := "releasing " + subject(lead)
	switch lead.wait.kind {
	case onPool:
		waiting, omitted = goroutines(total(waiters), "waits", "wait")+" for a connection, and no goroutine is using one.", "closing its rows or ending its transaction"
	case onSlot:
		waiting = fmt.Sprintf("%s for %s, and no goroutine holds one.", goroutines(total(waiters), "waits", "wait"), subject(lead))
	}
	if lead.wait.address != 0 && lead.wait.kind.isLock() {
		d.observe(report.FromDump, "they wait for the one lock at %#x.", lead.wait.address)
	}
	if g.blameSkip(d, g.skipsFor(lead), omitted) {
		d.Summary += " " + waiting
		d.Lasting = true
	} else {
		g.blamePanic(d, lead, waiting)
	}
	g.add(d)
	if d.Severity.Serious() {
		waiters[0].role = report.VictimRole
	}
}

// blamePanic is for when no way out skips the release.
func (g *graph) blamePanic(d *draft, lead *group, waiting string) {
	d.Severity = report.Low
	if d.Lasting || d.Cost.Value >= few {
		d.Severity = report.Medium
	}
	if lead.wait.object() == nil && lead.wait.kind.isLock() {
		waiting = fmt.Sprintf("%s for %s, and none looks like its holder.", goroutines(int(d.Cost.Value), "waits", "wait"), subject(lead))
	}
	d.Summary = waiting + " Probably some way out did not release it."
	d.Fix = "Look for a return or a recovered panic between taking it and releasing it, and release it with defer."
	if lead.wait.object() == nil {
		return
	}
	risky := g.program.Undeferred(lead.wait.object().Ops(held.Lock, held.RLock, held.Acquire))
	if len(risky) == 0 {
		d.observe(report.FromSource, "no way out skips the release. A copy of the lock that was made while it was held would do this too.")
		return
	}
	waiter := d.Location
	d.Location = g.locatePlace(risky[0].Place)
	d.Summary = waiting + " It is released here without defer, so a panic that was recovered would leave it taken."
	d.Fix = "Release it with defer. Look in the log for the panic: net/http recovers those of its handlers."
	d.observe(report.FromSource, "no return skips the release, but %s it without defer.", agreeing(len(risky), "place releases", "places release"))
	for _, op := range risky[1:min(len(risky), mostListed)] {
		d.relate("has no defer either", g.locatePlace(op.Place))
	}
	d.relate("waits", waiter)
}

// reportNoPeer is for a wait on a channel, a WaitGroup or a Cond that no goroutine can end.
// It is a deadlock if the program's work stops with it, and a leak if not.
func (g *graph) reportNoPeer(lead *group) {
	roots := []*group{lead}
	victims := g.victimsOf(roots, isStuck)
	skips := g.skipsFor(lead)
	// A program's main may block for good on purpose, while its servers run.
	neverMeantToEnd := lead.wait.kind == forever && len(lead.holds) == 0 && lead.isMain() ||
		lead.isMain() && len(lead.wait.ops) == 1 && !lead.wait.sends() && len(lead.wait.object().Ops(counterparts[lead.wait.ops[0].Kind]...)) == 0
	inLibrary := lead.wait.frame < 0 || !g.isUsers(lead.stack[lead.wait.frame])
	stopsWork := len(victims) > 0 || lead.endpoint != "" || lead.isMain() || lead.isTest() || g.latest.AllAsleep()
	switch {
	case len(victims) == 0 && !g.latest.AllAsleep() && (neverMeantToEnd || inLibrary && !lead.leaked):
		return
	case !stopsWork && (lead.wait.kind != onWaitGroup || lead.count >= few), !lead.blocksOthers() && total(victims) >= few && onlyHelpers(lead, victims):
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
	who := fmt.Sprintf("In %s, %s %s", units.Function(g.locationOf(gr).Function), goroutines(gr.count, "is", "are"), doing(gr))
	switch {
	case g.onlyThemselves(gr):
		return who + ". Whoever could end that wait is in it too.",
			"Don't wait for a queue in the goroutine that serves it: do the work in place, or hand it over from a new goroutine."
	case gr.wait.kind == onWaitGroup:
		return who + ", and none is left that could call Done.", "Match each Add with one deferred Done, or start the goroutines with WaitGroup.Go."
	case gr.wait.kind == onCond:
		return who + ", and none is left that could signal it.", "Call Broadcast whenever the condition changes, at shutdown too."
	case gr.wait.kind == forever:
		return who + ", which never ends.", "Make the channel before it is used."
	case gr.wait.sends():
		return who + ", and none is left that could receive.", "Give the channel room for every send, or send in a select with the context's Done."
	}
	return who + ", and none is left that could send or close it.", "Close the channel when its last sender is done, or receive in a select with a context that gets cancelled."
}

// onlyThemselves reports whether the goroutines that serve a channel are the ones that wait on it.
func (g *graph) onlyThemselves(gr *group) bool {
	if len(gr.wait.ops) != 1 || gr.wait.kind == onWaitGroup || gr.wait.kind == onCond {
		return false
	}
	peers, _ := g.peers(gr, gr.wait.ops[0])
	return len(peers) > 0 && !slices.ContainsFunc(peers, func(peer *group) bool { return peer.wait.object() != gr.wait.object() })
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
		d.observe(report.FromSource, "no other goroutine that has this %s can still come to a line that ends the wait.", nameOf(op))
	}
	for _, other := range others[:min(len(others), mostListed)] {
		d.relate("would end the wait", g.locatePlace(other.Place))
	}
	if made := op.Object().Made(); len(made) > 0 {
		d.relate("makes the channel", g.locatePlace(made[0]))
	}
}
