package waitgraph

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/held"
)

// markStuck finds the groups from which no chain of edges leads to one that can move.
func (g *graph) markStuck() {
	g.keepRelocks()
	g.keepBlockedMembers()
	g.keepInversions()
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
		return len(w.ops) == 0 && gr.endpoint == "" ||
			slices.ContainsFunc(w.ops, func(op *held.Op) bool { return g.program.Repeats(op) })
	}
	return false
}
