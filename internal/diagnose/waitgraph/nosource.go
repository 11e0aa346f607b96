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

// findWithoutSource looks at the waits whose peers no source shows.
func (g *graph) findWithoutSource() {
	for _, gr := range largestFirst(g.where(func(gr *group) bool {
		return len(gr.wait.ops) == 0 && gr.role == "" && gr.at >= 0 && gr.wait.frame >= 0
	})) {
		switch {
		case gr.role != "" || !g.complete():
		case gr.wait.kind == onWaitGroup && gr.lasting() && !gr.isMain() && !gr.stack.Has("golang.org/x/sync/errgroup.") &&
			!g.mayHaveMembers(gr):
			d := g.newDraft(Deadlock, report.Medium, []*group{gr}, g.where(func(other *group) bool {
				return other.wait.kind == onSend && other.lasting() && other.role == "" && len(other.wait.ops) == 0
			}))
			d.Summary = fmt.Sprintf(
				"The likeliest root: %s waits for a WaitGroup, and no goroutine that it started is left. "+
					"One probably ended without calling Done.",
				units.Function(d.Location.Function))
			if d.Cost.Value < few && gr.endpoint == "" {
				d.Severity = report.Low
			}
			d.Fix = "Call Done with defer, or start the goroutines with WaitGroup.Go."
			d.observe(report.FromNames, "no goroutine was started by this one, or by the code that it is in.")
			g.add(d)
		}
	}
	for _, gr := range largestFirst(g.where(func(gr *group) bool {
		return len(gr.wait.ops) == 0 && gr.role == "" &&
			gr.at >= 0
	})) {
		if gr.wait.kind != onSend || gr.count < crowd || gr.endpoint != "" {
			continue
		}
		left := g.leftAlone(gr)
		// A parent that is receiving has another channel, or it would have taken what these send.
		parent := g.byID[gr.members[0].Parent]
		elsewhere := parent != nil && (parent.wait.kind == onSelect || parent.wait.kind == onReceive) && gr.lasting()
		if left < crowd && !elsewhere {
			continue
		}
		d := g.newDraft(GoroutineLeak, report.Medium, []*group{gr}, nil)
		d.Summary = fmt.Sprintf("The likeliest root: %s on %s here, and probably nobody will receive.",
			goroutines(gr.count, "sends", "send"), subject(gr))
		d.Fix = "Give the channel room for every send, or send in a select with the context's Done."
		// The stages of a pipeline look the same while they wait for a slow consumer.
		if gr.stack.Has(pipeWrites...) {
			d.Fix = "Close the pipe's reader on every way out, with defer."
		} else if startedTogether(gr.members) && gr.minutes == 0 && !gr.grew() {
			d.Severity = report.Low
		}
		if left >= crowd {
			d.observe(report.FromDump, "for %s of them, the call that started them has returned.", units.Count(left))
		}
		g.relateCreator(d, gr)
		g.add(d)
	}
}

// leftAlone counts the senders whose creator has returned, less one for each busy sibling, which may be its receiver.
func (g *graph) leftAlone(gr *group) (left int) {
	busy := map[int64]int{}
	for _, other := range g.where(func(other *group) bool { return other.at >= 0 && !other.wait.onPeer() }) {
		for _, sibling := range other.members {
			busy[sibling.Parent]++
		}
	}
	for _, member := range gr.members {
		if busy[member.Parent]--; busy[member.Parent] < 0 && !g.creatorWaits(member) {
			left++
		}
	}
	return left
}

// creatorWaits reports whether the function that started a goroutine may still be running.
func (g *graph) creatorWaits(member *dump.Goroutine) bool {
	parent := g.byID[member.Parent]
	return member.Parent == 0 ||
		parent != nil &&
			(parent.stack.Has(member.Creator.Function) || member.Creator.Is("sync.") || held.KnownByName(member.Creator))
}

// mayHaveMembers reports whether any goroutine looks as if a WaitGroup that has no source counts it.
func (g *graph) mayHaveMembers(gr *group) bool {
	waiting := gr.stack[gr.wait.frame]
	closes := gr.wait.frame == len(gr.stack)-1 // a goroutine that only waits for its siblings
	return g.latest.Grouped || slices.ContainsFunc(g.groups, func(other *group) bool {
		if other == gr || other.system {
			return false
		}
		sameType := ownerOf(waiting) != waiting.File &&
			slices.ContainsFunc(other.stack, func(frame callstack.Frame) bool { return ownerOf(frame) == ownerOf(waiting) })
		return sameType || other.creator.Function == waiting.Function || closes && other.creator.File == gr.creator.File ||
			slices.ContainsFunc(other.members, func(member *dump.Goroutine) bool { return g.byID[member.Parent] == gr })
	})
}

// findProvedByRuntime names the likeliest root of a hang that the runtime or a test's deadline has shown, if
// nothing else has.
func (g *graph) findProvedByRuntime() {
	if !g.latest.AllAsleep() && !g.latest.TimedOut() ||
		slices.ContainsFunc(g.findings, func(f Finding) bool { return f.Severity.Serious() }) {
		return
	}
	blocked := g.where(func(gr *group) bool {
		return gr.wait.onPeer() && gr.at >= 0 && g.isUsers(gr.stack[gr.at]) &&
			(g.latest.AllAsleep() || gr.isTest() || !g.awaitsWork(gr))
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
