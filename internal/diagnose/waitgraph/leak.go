package waitgraph

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// reportLeak is for goroutines that can never go on, and that nothing else needs.
func (g *graph) reportLeak(gr *group) {
	roots := []*group{gr}
	d := g.newDraft(GoroutineLeak, report.Low, roots, g.victimsOf(roots, isStuck))
	// Workers whose work has run out for good are a fixed cost, unless each call leaves some more.
	onePool := g.awaitsWork(gr) && !gr.grew() && !g.leftByManyCalls(gr)
	switch {
	case onePool && !gr.leaked:
		if gr.count < crowd {
			return
		}
	case gr.count >= crowd && (gr.grew() || !g.awaitsWork(gr)):
		d.Severity = report.High
	case gr.count >= few || gr.leaked || gr.grew():
		d.Severity = report.Medium
	}
	d.Lasting = gr.grew()
	d.Summary, d.Fix = g.explainNoPeer(gr)
	if waiting := d.Summary; gr.wait.kind == onWaitGroup && g.blameSkip(d, g.skipsFor(gr), omission(gr)) {
		d.Summary += " " + waiting
	} else {
		g.observeNoPeer(d, gr)
		for _, skip := range g.skipsFor(gr) {
			d.relate("leaves without it", g.locatePlace(skip.Place))
		}
	}
	g.relateCreator(d, gr)
	g.add(d)
}

func (g *graph) relateCreator(d *draft, gr *group) {
	if gr.creator.File != "" {
		d.relate("starts them", g.locate(gr.creator))
	}
}

// leftByManyCalls reports whether several goroutines started them, or a function other than main made their channel.
func (g *graph) leftByManyCalls(gr *group) bool {
	parents := map[int64]bool{}
	for _, member := range gr.members {
		parents[member.Parent] = true
	}
	object := gr.wait.object()
	perCall := object != nil && object.Local() && !slices.ContainsFunc(object.Made(), func(at held.Place) bool {
		return at.Func == nil || at.Func.Name == "main.main"
	})
	return len(parents) >= few || perCall && gr.count >= crowd
}

// findOpenBodies counts the HTTP connections that wait for a response's body to be read, beyond those that somebody reads.
func (g *graph) findOpenBodies() {
	open := largestFirst(g.where(func(gr *group) bool {
		top := gr.stack[:min(1, len(gr.stack))]
		return gr.wait.onPeer() && top.Has("net/http.(*persistConn).readLoop", "net/http.(*http2clientStream).writeRequest")
	}))
	inUse := g.where(func(gr *group) bool {
		holdsOne := slices.ContainsFunc(g.program.Holds(gr.places), func(h held.Hold) bool { return h.Op.Kind == held.TakeBody })
		return holdsOne || gr.stack.Has("net/http.(*bodyEOFSignal).", "net/http.http2transportResponseBody.", "net/http.(*http2ClientConn).")
	})
	unread := total(open) - total(inUse)
	skips := g.program.Unreleased(g.program.Ops(held.TakeBody))
	if unread < few || unread < crowd && len(skips) == 0 && !open[0].grew() {
		return
	}
	victims := g.where(func(gr *group) bool { return gr.stack.Has("net/http.(*Transport).getConn") && gr.role == "" })
	d := g.newDraft(GoroutineLeak, report.Medium, open, victims)
	d.Lasting = open[0].grew()
	waiting := fmt.Sprintf("%s for a body that nobody reads, each with its goroutines and its socket.", agreeing(unread, "HTTP connection waits", "HTTP connections wait"))
	d.Summary = "Some response's body is never closed. " + waiting
	d.Fix = "Put `defer resp.Body.Close()` right after the check of the error, even if the body is not needed."
	d.observe(report.FromDump, "net/http waits at this point from when it has returned a response until its body is read or closed.")
	if len(skips) > 0 {
		d.Location = g.locatePlace(skips[0].Since)
		d.Summary = fmt.Sprintf("%s does not always close the body of this response. %s", units.Function(d.Location.Function), waiting)
		d.observe(report.FromSource, "%s a body open. The leaked goroutines have no frame of the caller.", agreeing(len(skips), "way out leaves", "ways out leave"))
		for _, skip := range skips[:min(len(skips), mostListed)] {
			d.relate("leaves it open", g.locatePlace(skip.Place))
		}
	}
	if unread >= crowd && (len(skips) > 0 || open[0].grew()) {
		d.Severity = report.High
	}
	g.add(d)
}

// findLeftRunning reports many goroutines that only a cancellation could end, though what started each is over.
func (g *graph) findLeftRunning() {
	for _, gr := range g.groups {
		if gr.role != "" || gr.count < 2*crowd || len(gr.wait.ops) == 0 || gr.wait.kind.hasHolder() || gr.endpoint != "" || !g.hasNothingLeftToDo(gr) {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(gr.members), g.creatorWaits)
		if len(left) < 2*crowd || g.servesConnections(gr) || !gr.wait.sends() && startedTogether(left) {
			continue
		}
		d := g.newDraft(GoroutineLeak, report.Medium, []*group{gr}, nil)
		d.Lasting = gr.grew()
		d.Summary = fmt.Sprintf("In %s, %s %s until told to stop, and nothing seems to tell them.",
			units.Function(d.Location.Function), goroutines(gr.count, "is", "are"), doing(gr))
		d.Fix = "Cancel their context, or call the method that stops them, with defer in the code that starts them."
		d.observe(report.FromDump, "for %s of them, the call that started them has returned.", units.Count(len(left)))
		g.relateCreator(d, gr)
		g.add(d)
	}
}

// hasNothingLeftToDo reports whether a group waits only for a ticker, for a cancellation, or on a channel that nobody else has.
// A worker counts if no code ever stops it.
func (g *graph) hasNothingLeftToDo(gr *group) bool {
	if gr.wait.sends() {
		return len(gr.edges) == 0 && !slices.ContainsFunc(gr.wait.ops, func(op *held.Op) bool {
			return op.Object().Timer() || op.Kind == held.Send && (!op.Object().Local() || op.Object().Foreign())
		})
	}
	if gr.wait.ops[0].Kind != held.Receive || g.program.StartedInLoop(gr.entry()) {
		return false
	}
	unstoppable := slices.ContainsFunc(gr.wait.ops, func(op *held.Op) bool { return op.Object().Cancels() && op.Object().NeverClosed() })
	return unstoppable || !slices.ContainsFunc(gr.wait.ops, func(op *held.Op) bool {
		ticks := op.Object().Timer() && g.program.Repeats(op)
		return !ticks && !op.Object().Cancels()
	})
}

// startedTogether reports whether one goroutine started them all with few others in between, as at a program's start.
// Each P takes IDs in batches of 16, which leaves gaps.
func startedTogether(members []*dump.Goroutine) bool {
	const batch = 16
	first, last := members[0].ID, members[0].ID
	for _, member := range members {
		if member.Parent != members[0].Parent {
			return false
		}
		first, last = min(first, member.ID), max(last, member.ID)
	}
	return last-first < int64(2*len(members)+2*batch)
}

// findGrowth reports goroutines that pile up between two dumps, whatever they wait for.
func (g *graph) findGrowth() {
	for _, gr := range largestFirst(g.groups) {
		if !gr.grew() || gr.count < crowd || gr.role != "" || gr.system || gr.at < 0 || gr.wait.kind.hasHolder() || gr.wait.kind == running {
			continue
		}
		// A queue that is being served, however slowly, is no leak.
		if gr.wait.sends() && len(gr.edges) > 0 && gr.unmoved < gr.earlier {
			continue
		}
		d := g.newDraft(GoroutineLeak, report.Medium, []*group{gr}, nil)
		d.Summary = fmt.Sprintf("The goroutines that are %s here grew from %s to %s, and the earlier ones have not ended.",
			doing(gr), units.Count(gr.earlier), units.Count(gr.alike))
		if g.latest.Grouped || g.earlier.Grouped {
			d.Summary = fmt.Sprintf("The goroutines that are %s here grew from %s to %s.", doing(gr), units.Count(gr.earlier), units.Count(gr.alike))
		}
		if gr.wait.kind != onWaitGroup && gr.wait.kind != onSend && g.servesConnections(gr) {
			d.Severity = report.Low
			d.Summary += " They seem to belong to connections, so it may just be more clients."
		}
		d.Fix = "Give them a way to end, such as a context or a Close method, and use it when their work is over."
		if grew := d.Summary; gr.wait.kind == onWaitGroup && g.blameSkip(d, g.skipsFor(gr), omission(gr)) {
			d.Summary += " " + grew
		}
		g.relateCreator(d, gr)
		g.add(d)
	}
}

// servesConnections reports whether each goroutine reads from a client, or has a parent or a sibling of its own that does.
func (g *graph) servesConnections(gr *group) bool {
	if gr.endpoint != "" || gr.wait.kind == onNetwork {
		return true
	}
	connected := map[int64]bool{}
	for _, other := range g.where(func(other *group) bool {
		return other.at >= 0 && (other.wait.kind == onNetwork || other.endpoint != "")
	}) {
		for _, member := range other.members {
			connected[member.ID] = true
			connected[member.Parent] = connected[member.Parent] || g.byID[member.Parent] == nil
		}
	}
	parents := map[int64]bool{}
	for _, member := range gr.members {
		if connected[member.Parent] {
			parents[member.Parent] = true
		}
	}
	return 2*len(parents) > gr.count
}

// findWithoutSource looks at the waits whose peers no source shows.
func (g *graph) findWithoutSource() {
	for _, gr := range largestFirst(g.where(func(gr *group) bool {
		return len(gr.wait.ops) == 0 && gr.role == "" && gr.at >= 0 && gr.wait.frame >= 0
	})) {
		switch {
		case gr.role != "" || !g.complete():
		case gr.wait.kind == onWaitGroup && gr.lasting() && !gr.isMain() && !gr.stack.Has("golang.org/x/sync/errgroup.") && !g.mayHaveMembers(gr):
			d := g.newDraft(Deadlock, report.Medium, []*group{gr}, g.where(func(other *group) bool {
				return other.wait.kind == onSend && other.lasting() && other.role == "" && len(other.wait.ops) == 0
			}))
			d.Summary = fmt.Sprintf("The likeliest root: %s waits for a WaitGroup, and no goroutine that it started is left. One probably ended without calling Done.",
				units.Function(d.Location.Function))
			if d.Cost.Value < few && gr.endpoint == "" {
				d.Severity = report.Low
			}
			d.Fix = "Call Done with defer, or start the goroutines with WaitGroup.Go."
			d.observe(report.FromNames, "no goroutine was started by this one, or by the code that it is in.")
			g.add(d)
		}
	}
	for _, gr := range largestFirst(g.where(func(gr *group) bool { return len(gr.wait.ops) == 0 && gr.role == "" && gr.at >= 0 })) {
		if gr.wait.kind != onSend || gr.count < crowd || gr.endpoint != "" {
			continue
		}
		left := len(slices.DeleteFunc(slices.Clone(gr.members), func(member *dump.Goroutine) bool { return g.creatorWaits(member) }))
		// A parent that is receiving has another channel, or it would have taken what these send.
		parent := g.byID[gr.members[0].Parent]
		elsewhere := parent != nil && (parent.wait.kind == onSelect || parent.wait.kind == onReceive) && gr.lasting()
		if left < crowd && !elsewhere {
			continue
		}
		d := g.newDraft(GoroutineLeak, report.Medium, []*group{gr}, nil)
		d.Summary = fmt.Sprintf("The likeliest root: %s on a channel here, and probably nobody will receive.", goroutines(gr.count, "sends", "send"))
		d.Fix = "Give the channel room for every send, or send in a select with the context's Done."
		// The stages of a pipeline look the same while they wait for a slow consumer.
		if startedTogether(gr.members) && gr.minutes == 0 && !gr.grew() {
			d.Severity = report.Low
		}
		if left >= crowd {
			d.observe(report.FromDump, "for %s of them, the call that started them has returned.", units.Count(left))
		}
		g.relateCreator(d, gr)
		g.add(d)
	}
}

// creatorWaits reports whether the function that started a goroutine may still be running.
func (g *graph) creatorWaits(member *dump.Goroutine) bool {
	parent := g.byID[member.Parent]
	return member.Parent == 0 || parent != nil && (parent.stack.Has(member.Creator.Function) || member.Creator.Is("sync.") || held.KnownByName(member.Creator))
}

// mayHaveMembers reports whether any goroutine looks as if a WaitGroup that has no source counts it.
func (g *graph) mayHaveMembers(gr *group) bool {
	waiting := gr.stack[gr.wait.frame]
	closes := gr.wait.frame == len(gr.stack)-1 // a goroutine that only waits for its siblings
	return g.latest.Grouped || slices.ContainsFunc(g.groups, func(other *group) bool {
		if other == gr || other.system {
			return false
		}
		sameType := ownerOf(waiting) != waiting.File && slices.ContainsFunc(other.stack, func(frame callstack.Frame) bool { return ownerOf(frame) == ownerOf(waiting) })
		return sameType || other.creator.Function == waiting.Function || closes && other.creator.File == gr.creator.File ||
			slices.ContainsFunc(other.members, func(member *dump.Goroutine) bool { return g.byID[member.Parent] == gr })
	})
}

// findProvedByRuntime names the likeliest root of a hang that the runtime or a test's deadline has shown, if nothing else has.
func (g *graph) findProvedByRuntime() {
	if !g.latest.AllAsleep() && !g.latest.TimedOut() || slices.ContainsFunc(g.findings, func(f Finding) bool { return f.Severity.Serious() }) {
		return
	}
	blocked := g.where(func(gr *group) bool {
		return gr.wait.onPeer() && gr.at >= 0 && g.isUsers(gr.stack[gr.at]) && (g.latest.AllAsleep() || gr.isTest() || !g.awaitsWork(gr))
	})
	if len(blocked) == 0 || !g.latest.AllAsleep() && !slices.ContainsFunc(blocked, (*group).isTest) {
		return
	}
	lead := g.lead(blocked)
	d := g.newDraft(Deadlock, report.Medium, []*group{lead}, filter(blocked, func(gr *group) bool { return gr != lead }))
	d.Summary = "The test timed out while it waited for another goroutine."
	if g.latest.AllAsleep() {
		d.Severity, d.Lasting, d.Summary = report.High, true, "Every goroutine is blocked, and none can wake another."
	}
	d.Summary += fmt.Sprintf(" The likeliest root is %s, which is %s.", units.Function(d.Location.Function), doing(lead))
	d.observe(report.FromNames, "of all these waits, this is the kind that a healthy goroutine is least often in.")
	_, d.Fix = g.explainNoPeer(lead)
	g.add(d)
}
