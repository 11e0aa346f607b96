package waitgraph

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/held"
)

// separateFromOwners splits off the abandoned goroutines that wait on a channel in a field. That can be told if the
// call that started each made the channel, and only that call's goroutine and its descendants can end the wait.
func (g *graph) separateFromOwners(gr *group) {
	op := gr.wait.ops[0]
	channel, ends := op.Object(), counterparts[op.Kind]
	startedByMaker := gr.members[0].Parent != 0 && channel.MadeBy(g.placeOf(gr.creator).Func)
	allKnown := g.complete() && !g.program.Partial && !channel.Foreign()
	if !startedByMaker || !allKnown || !g.program.Private(append(channel.Ops(ends...), op)) {
		return
	}
	// A peer has its channels in variables, so it has few. But any number may wait on each.
	perPeer := gr.count
	if g.program.StartedOncePer(gr.entry(), channel) {
		perPeer = few
	}
	peers, untraced := g.peersByOwner(gr, g.program.Reach(channel, ends...))
	newestFirst := func(a, b *dump.Goroutine) int { return cmp.Compare(b.ID, a.ID) }
	started, abandoned := map[int64]int{}, map[int64]bool{}
	for _, member := range slices.SortedFunc(slices.Values(gr.members), newestFirst) {
		if started[member.Parent]++; started[member.Parent] > perPeer*peers[member.Parent] {
			abandoned[member.ID] = true
		}
	}
	if len(abandoned) >= perPeer*untraced+few {
		g.split(gr, func(member *dump.Goroutine) bool { return abandoned[member.ID] })
	}
}

// peersByOwner counts, for each goroutine that started some of a group, who can end their wait among itself and its
// descendants. The untraced descend from none, as far as the dump shows: an ancestor between may have ended.
func (g *graph) peersByOwner(gr *group, reach *held.Reach) (peers map[int64]int, untraced int) {
	peers = map[int64]int{}
	for _, member := range gr.members {
		peers[member.Parent] = 0
	}
	for _, other := range g.groups {
		prospect := g.prospect(other, reach)
		if other == gr || prospect == held.Never {
			continue
		}
		for _, peer := range other.members {
			id, traced := peer.ID, false
			for range deepestAncestor {
				if _, owns := peers[id]; owns {
					peers[id]++
					traced = true
				}
				id = g.parents[id]
			}
			if !traced && prospect == held.Itself {
				untraced++
			}
		}
	}
	return peers, untraced
}
