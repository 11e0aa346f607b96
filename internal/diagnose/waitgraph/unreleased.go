package waitgraph

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// skipsFor lists the ways out that leave undone what a group waits for.
func (g *graph) skipsFor(gr *group) []held.Skip {
	object := gr.wait.object()
	switch {
	case gr.wait.kind == onPool:
		return g.program.Unreleased(g.program.Ops(held.TakeConn))
	case object == nil:
		return nil
	case !g.isUsers(gr.stack[gr.wait.frame]):
		// A library's way out is far less likely than a misuse of it, unless it is plainly a slip.
		skips := g.program.Unreleased(object.Ops(held.Lock, held.RLock))
		return slices.DeleteFunc(skips, func(skip held.Skip) bool { return !skip.Sure || !skip.ReleasedOnAnotherPath() })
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
		d.observe(report.FromSource,
			"this is the only way out that skips it. The goroutine that took it has gone on, "+
				"so no dump can show that it did.")
	} else {
		d.observe(report.FromSource, "%d ways out skip it, and the dump can't tell which was taken.", len(skips))
	}
	if skips[0].Op.Kind == held.Done || skips[0].Op.Kind == held.Close || skips[0].Op.Kind == held.Send {
		d.Fix = "Do that with defer, at the top of the function or of one job's work, so that every way out does."
		d.relate("is skipped", g.locatePlace(skips[0].Since))
	} else {
		d.relate("takes it", g.locatePlace(skips[0].Since))
	}
	for _, skip := range skips[1:min(len(skips), maxListed)] {
		d.relate("skips it too", g.locatePlace(skip.Place))
	}
	d.relate("waits", waiter)
	return true
}

// reportUnreleased is for a lock, a semaphore or a pool that is taken, though no goroutine has it.
func (g *graph) reportUnreleased(lead *group) {
	waiters := largestFirst(g.where(func(gr *group) bool {
		same := gr.wait.kind == lead.wait.kind && gr.wait.object() == lead.wait.object() && !lead.wait.kind.isLock() ||
			sameLock(gr, lead)
		return same && gr.stuck && gr.role == ""
	}))
	if len(waiters) == 0 {
		waiters = []*group{lead}
	}
	victims := slices.Concat(waiters[1:], g.victimsOf(waiters, isStuck))
	d := g.newDraft(Deadlock, report.High, waiters[:1], victims)
	d.Lasting = slices.ContainsFunc(waiters, (*group).lasting)
	waiting := fmt.Sprintf("%s for %s, and no goroutine holds it.", goroutines(total(waiters), "waits", "wait"),
		subject(lead))
	omitted := "releasing " + subject(lead)
	switch lead.wait.kind {
	case onPool:
		waiting, omitted = goroutines(
			total(waiters),
			"waits",
			"wait",
		)+" for a connection, and no goroutine is using one.", "closing its rows or ending its transaction"
	case onSlot:
		waiting = fmt.Sprintf("%s for %s, and no goroutine holds one.", goroutines(total(waiters), "waits", "wait"),
			subject(lead))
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
		waiting = fmt.Sprintf("%s for %s, and none looks like its holder.",
			goroutines(int(d.Cost.Value), "waits", "wait"), subject(lead))
	}
	d.Summary = waiting + " Probably some way out did not release it."
	d.Fix = "Look for a return or a recovered panic between taking it and releasing it, and release it with defer."
	if lead.wait.object() == nil || !g.isUsers(lead.stack[lead.wait.frame]) {
		return
	}
	risky := g.program.Undeferred(lead.wait.object().Ops(held.Lock, held.RLock, held.Acquire))
	if len(risky) == 0 {
		d.observe(report.FromSource,
			"no way out skips the release. A copy of the lock that was made while it was held would do this too.")
		return
	}
	waiter := d.Location
	d.Location = g.locatePlace(risky[0].Place)
	d.Summary = waiting + " It is released here without defer, so a panic that was recovered would leave it taken."
	d.Fix = "Release it with defer. Look in the log for the panic: net/http recovers those of its handlers."
	d.observe(report.FromSource, "no return skips the release, but %s it without defer.",
		agreeing(len(risky), "place releases", "places release"))
	for _, op := range risky[1:min(len(risky), maxListed)] {
		d.relate("has no defer either", g.locatePlace(op.Place))
	}
	d.relate("waits", waiter)
}

// slotSkips lists the ways out that keep a slot, in the function that took it or in a goroutine that took it over.
func (g *graph) slotSkips(semaphore *held.Object) []held.Skip {
	takes := semaphore.Ops(held.Acquire)
	handedOver := slices.DeleteFunc(semaphore.Ops(held.Release), func(release *held.Op) bool {
		return semaphore.MadeBy(release.Func) ||
			slices.ContainsFunc(takes, func(take *held.Op) bool { return take.Func == release.Func })
	})
	return append(g.program.Unreleased(takes), g.program.Skipped(handedOver)...)
}
