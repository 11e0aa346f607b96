package waitgraph

import (
	"fmt"
	"slices"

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
		d.relate("starts them", g.tree.Locate(gr.creator))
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

// HTTP/2 is bundled into net/http up to Go 1.26, is a package of its own from 1.27, and is in x/net too.
var (
	awaitsBodyClose = []string{
		"net/http.(*persistConn).readLoop", "net/http.(*http2clientStream).writeRequest",
		"net/http/internal/http2.(*clientStream).writeRequest", "golang.org/x/net/http2.(*clientStream).writeRequest",
	}
	usesResponse = []string{
		"net/http.(*bodyEOFSignal).", "net/http.http2transportResponseBody.", "net/http.(*http2ClientConn).",
		"net/http/internal/http2.transportResponseBody.", "net/http/internal/http2.(*ClientConn).",
		"golang.org/x/net/http2.transportResponseBody.", "golang.org/x/net/http2.(*ClientConn).",
	}
)

// findOpenBodies counts the HTTP connections that wait for a response's body to be read, beyond those that somebody reads.
func (g *graph) findOpenBodies() {
	open := largestFirst(g.where(func(gr *group) bool {
		top := gr.stack[:min(1, len(gr.stack))]
		return gr.wait.onPeer() && top.Has(awaitsBodyClose...)
	}))
	inUse := g.where(func(gr *group) bool {
		holdsOne := slices.ContainsFunc(g.program.Holds(gr.places), func(h held.Hold) bool {
			return h.Op.Kind == held.TakeBody
		})
		return holdsOne || gr.stack.Has(usesResponse...)
	})
	unread := total(open) - total(inUse)
	skips := g.program.Unreleased(g.program.Ops(held.TakeBody))
	if unread < few || unread < crowd && len(skips) == 0 && !open[0].grew() {
		return
	}
	victims := g.where(func(gr *group) bool { return gr.stack.Has("net/http.(*Transport).getConn") && gr.role == "" })
	d := g.newDraft(GoroutineLeak, report.Medium, open, victims)
	d.Lasting = open[0].grew()
	waiting := fmt.Sprintf("%s for a body that nobody reads, each with its goroutines and its socket.",
		agreeing(unread, "HTTP connection waits", "HTTP connections wait"))
	d.Summary = "Some response's body is never closed. " + waiting
	d.Fix = "Put `defer resp.Body.Close()` right after the check of the error, even if the body is not needed."
	d.observe(report.FromDump,
		"net/http waits at this point from when it has returned a response until its body is read or closed.")
	if len(skips) > 0 {
		d.Location = g.locatePlace(skips[0].Since)
		d.Summary = fmt.Sprintf("%s does not always close the body of this response. %s",
			units.Function(d.Location.Function), waiting)
		d.observe(report.FromSource, "%s a body open. The leaked goroutines have no frame of the caller.",
			agreeing(len(skips), "way out leaves", "ways out leave"))
		for _, skip := range skips[:min(len(skips), maxListed)] {
			d.relate("leaves it open", g.locatePlace(skip.Place))
		}
	} else if requests := g.program.Requests(); len(requests) > 0 {
		d.Location = g.locatePlace(requests[0])
		d.observe(report.FromNames, "no way out was found that leaves a body open. This is one of %s in the source.",
			units.Plural(len(requests), "request"))
		for _, at := range requests[1:min(len(requests), maxListed)] {
			d.relate("gets a response too", g.locatePlace(at))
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
		if gr.role != "" || gr.count < 2*crowd || len(gr.wait.ops) == 0 || gr.wait.kind.hasHolder() || gr.endpoint != "" ||
			!g.hasNothingLeftToDo(gr) {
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

// hasNothingLeftToDo reports whether a group waits only for a ticker, for a cancellation, or on a channel that
// nobody else has.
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
	unstoppable := slices.ContainsFunc(
		gr.wait.ops,
		func(op *held.Op) bool { return op.Object().Cancels() && op.Object().NeverClosed() },
	)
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
		if !gr.grew() || gr.count < crowd || gr.role != "" || gr.system || gr.at < 0 || gr.wait.kind.hasHolder() ||
			gr.wait.kind == running {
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
			d.Summary = fmt.Sprintf("The goroutines that are %s here grew from %s to %s.",
				doing(gr), units.Count(gr.earlier), units.Count(gr.alike))
		}
		if gr.wait.kind != onWaitGroup && gr.wait.kind != onSend && gr.wait.kind != onCond && g.servesConnections(gr) {
			d.Severity = report.Low
			d.Summary += " They seem to belong to connections, so it may just be more clients."
		} else if g.isElasticPool(gr) {
			d.Severity = report.Low
			d.Summary += " They seem to be the idle workers of a pool that grows up to a limit."
		} else if g.endsByItself(gr) && gr.minutes == 0 {
			d.Severity = report.Low
			d.Summary += " Each waits for one timer, so they may just not be due yet."
		}
		d.Fix = "Give them a way to end, such as a context or a Close method, and use it when their work is over."
		if grew := d.Summary; gr.wait.kind == onWaitGroup && g.blameSkip(d, g.skipsFor(gr), omission(gr)) {
			d.Summary += " " + grew
		}
		g.blameStart(d, gr)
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
