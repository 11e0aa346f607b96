package waitgraph

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/held"
)

// markStuck finds the groups from which no chain of edges leads to one that can move.
func (g *graph) markStuck() {
	g.keepRelocks()
	g.keepBlockedMembers()
	g.keepLastingCycles()
	var free []*group
	for _, gr := range g.groups {
		if gr.stuck = !g.canEscape(gr); !gr.stuck {
			free = append(free, gr)
		}
	}
	for ; len(free) > 0; free = free[1:] {
		for _, waiter := range free[0].waiters {
			if waiter.stuck && !waiter.leaked && waiter.waitsFor(free[0]) {
				waiter.stuck, free = false, append(free, waiter)
			}
		}
	}
}

func (g *graph) canEscape(gr *group) bool {
	if gr.leaked || g.latest.AllAsleep() && gr.wait.onPeer() && len(gr.wait.ops) > 0 {
		return false
	}
	if gr.escape == unlikely {
		return len(gr.edges) == 0 || !gr.wait.sends() && !gr.blocksOthers() && gr.wait.kind != onSlot
	}
	return gr.escape == possible
}

func (gr *group) waitsFor(other *group) bool {
	return slices.ContainsFunc(gr.edges, func(e edge) bool { return e.to == other })
}

// blocksOthers reports whether it holds something that anybody waits for.
func (gr *group) blocksOthers() bool {
	return slices.ContainsFunc(gr.waiters, func(waiter *group) bool { return waiter.wait.kind.hasHolder() })
}

// keepRelocks drops the other edges of a goroutine that waits for the very lock that it holds, and of the writer
// that a second read lock waits behind. Those edges lead to the holders of other values' locks.
func (g *graph) keepRelocks() {
	for _, gr := range g.where(func(gr *group) bool { return gr.wait.kind.isLock() && gr.wait.onPeer() && len(gr.wait.ops) > 0 }) {
		if !slices.ContainsFunc(gr.holds, func(h held.Hold) bool { return g.program.SameValue(gr.places, h, gr.wait.ops[0], gr.wait.frame) }) {
			continue
		}
		keep := func(waiter *group, wanted func(*group) bool) {
			edges := slices.DeleteFunc(slices.Clone(waiter.edges), func(e edge) bool { return !wanted(e.to) })
			if len(edges) > 0 {
				waiter.edges, waiter.escape = edges, noEscape
			}
		}
		keep(gr, func(other *group) bool { return other == gr || gr.wait.kind == onReadLock && other.wait.kind == onReaders })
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

// keepLastingCycles drops the other edges of a cycle that has been seen to last. The source can't tell one
// value of a type from another, so those edges lead to goroutines that are at work on other values.
func (g *graph) keepLastingCycles() {
	// Workers that run for good may be at one line twice, but one that is in a queue for minutes has not left it.
	lasts := func(gr *group) bool {
		return gr.wait.onPeer() && gr.escape != possible && !g.awaitsWork(gr) && (gr.minutes > 0 || gr.unmoved == gr.count && gr.wait.kind.isLock())
	}
	for _, gr := range g.where(lasts) {
		if !gr.wait.kind.isLock() {
			continue
		}
		cycle := pathBack(gr, func(other *group) bool {
			return lasts(other) || other.unmoved == other.count && !g.awaitsWork(other) && other.escape != possible
		})
		if len(cycle) == 1 && gr.minutes == 0 {
			continue
		}
		for _, member := range cycle {
			member.edges = slices.DeleteFunc(member.edges, func(e edge) bool { return !slices.Contains(cycle, e.to) })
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

// sinks returns the sets of stuck groups that wait only for one another, or for nobody. It is Tarjan's algorithm.
func (g *graph) sinks() (sinks [][]*group) {
	order, low, done := map[*group]int{}, map[*group]int{}, map[*group]bool{}
	var path []*group
	var visit func(*group)
	visit = func(gr *group) {
		order[gr] = len(order) + 1
		low[gr], path = order[gr], append(path, gr)
		for _, e := range gr.edges {
			if order[e.to] == 0 && e.to.stuck {
				visit(e.to)
			}
			if !done[e.to] && e.to.stuck {
				low[gr] = min(low[gr], low[e.to])
			}
		}
		if low[gr] != order[gr] {
			return
		}
		at := slices.Index(path, gr)
		component := slices.Clone(path[at:])
		leaves := slices.ContainsFunc(component, func(member *group) bool {
			return slices.ContainsFunc(member.edges, func(e edge) bool { return done[e.to] })
		})
		for _, member := range component {
			done[member] = true
		}
		if path = path[:at]; !leaves {
			sinks = append(sinks, component)
		}
	}
	for _, gr := range g.groups {
		if gr.stuck && order[gr] == 0 {
			visit(gr)
		}
	}
	return sinks
}

// victimsOf lists who waits for the roots, directly or through others, and is not simply out of work.
func (g *graph) victimsOf(roots []*group, follows func(*group) bool) (victims []*group) {
	seen := map[*group]bool{}
	for _, root := range roots {
		seen[root] = true
	}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		for _, waiter := range queue[0].waiters {
			if seen[waiter] || !waiter.waitsFor(queue[0]) || !follows(waiter) {
				continue
			}
			seen[waiter], queue = true, append(queue, waiter)
			if waiter.role == "" && !g.awaitsWork(waiter) {
				victims = append(victims, waiter)
			}
		}
	}
	return largestFirst(victims)
}

// awaitsWork reports whether the group looks like workers with nothing to do.
func (g *graph) awaitsWork(gr *group) bool {
	switch w := gr.wait; {
	case gr.blocksOthers() || w.sends():
		return false
	case w.kind == onCond:
		return gr.endpoint == ""
	case w.kind == onReceive, w.kind == onSelect, w.kind == onChannel:
		return len(w.ops) == 0 && gr.endpoint == "" || slices.ContainsFunc(w.ops, func(op *held.Op) bool { return g.program.Repeats(op) })
	}
	return false
}
