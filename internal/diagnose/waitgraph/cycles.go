package waitgraph

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/held"
)

// keepRelocks drops the other edges of a goroutine that waits for the very lock that it holds, and of the writer
// that a second read lock waits behind. Those edges lead to the holders of other values' locks.
func (g *graph) keepRelocks() {
	for _, gr := range g.where(func(gr *group) bool {
		return gr.wait.kind.isLock() && gr.wait.onPeer() && len(gr.wait.ops) > 0
	}) {
		isWanted := func(h held.Hold) bool { return g.program.SameValue(gr.places, h, gr.wait.ops[0], gr.wait.frame) }
		if !slices.ContainsFunc(gr.holds, isWanted) {
			continue
		}
		keep := func(waiter *group, wanted func(*group) bool) {
			edges := slices.DeleteFunc(slices.Clone(waiter.edges), func(e edge) bool { return !wanted(e.to) })
			if len(edges) > 0 {
				waiter.edges, waiter.escape = edges, noEscape
			}
		}
		keep(gr, func(other *group) bool {
			return other == gr || gr.wait.kind == onReadLock && other.wait.kind == onReaders
		})
		for _, e := range gr.edges {
			keep(e.to, func(other *group) bool { return other == gr })
		}
	}
}

// keepBlockedMembers drops a WaitGroup's other edges if one member waits for nobody but the goroutine in Wait.
// Unlike any other wait, it needs all of them.
func (g *graph) keepBlockedMembers() {
	for _, gr := range g.where(func(gr *group) bool { return gr.wait.kind == onWaitGroup }) {
		blocked := slices.DeleteFunc(slices.Clone(gr.edges), func(e edge) bool {
			return !e.to.wait.kind.isLock() || e.to.escape != noEscape || len(e.to.edges) != 1 || !e.to.waitsFor(gr)
		})
		if len(blocked) > 0 {
			gr.edges, gr.escape = blocked, noEscape
		}
	}
}

// keepInversions drops the other edges of goroutines that each hold one lock and wait for another, in a cycle.
// They could be at work on different values, but then the source takes those locks in two orders all the same.
func (g *graph) keepInversions() {
	nests := func(gr *group) bool {
		return gr.wait.kind == onMutex && gr.wait.onPeer() && gr.wait.object() != nil && len(gr.holds) > 0 &&
			!slices.ContainsFunc(gr.holds, func(h held.Hold) bool { return !h.Sure || h.Op.Object() == gr.wait.object() })
	}
	for _, gr := range g.where(nests) {
		keepOnly(pathBack(gr, nests))
	}
}

// keepOnly drops the edges that lead out of a cycle.
func keepOnly(cycle []*group) {
	for _, member := range cycle {
		member.edges = slices.DeleteFunc(member.edges, func(e edge) bool { return !slices.Contains(cycle, e.to) })
	}
}

// keepLastingCycles drops the other edges of a cycle that has been seen to last. The source can't tell one
// value of a type from another, so those edges lead to goroutines that are at work on other values.
func (g *graph) keepLastingCycles() {
	// Workers that run for good may be at one line twice, but one that is in a queue for minutes has not left it.
	lasts := func(gr *group) bool {
		return gr.wait.onPeer() && gr.escape != possible && !g.awaitsWork(gr) &&
			(gr.minutes > 0 || gr.unmoved == gr.count && gr.wait.kind.isLock())
	}
	for _, gr := range g.where(lasts) {
		if !gr.wait.kind.isLock() {
			continue
		}
		cycle := pathBack(gr, func(other *group) bool {
			return lasts(other) || other.unmoved == other.count && !g.awaitsWork(other) && other.escape != possible
		})
		if len(cycle) > 1 || gr.minutes > 0 {
			keepOnly(cycle)
		}
	}
}

// pathBack returns a shortest cycle that starts at a group and stays among the allowed, or nil.
// It prefers one through others to an edge to itself.
func pathBack(start *group, allowed func(*group) bool) []*group {
	from := map[*group]*group{}
	for queue := []*group{start}; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].edges {
			if e.to == start && queue[0] != start {
				var path []*group
				for gr := queue[0]; gr != nil; gr = from[gr] {
					path = append(path, gr)
				}
				slices.Reverse(path)
				return path
			}
			if e.to != start && from[e.to] == nil && allowed(e.to) {
				from[e.to], queue = queue[0], append(queue, e.to)
			}
		}
	}
	if start.waitsFor(start) {
		return []*group{start}
	}
	return nil
}
