package waitgraph

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
)

// paced reports whether the group waits for nothing but time to pass, or for a cancellation.
func (gr *group) paced() bool {
	if gr.wait.kind == asleep || gr.wait.onPeer() && gr.stack.Has("golang.org/x/time/rate.") {
		return true
	}
	return slices.ContainsFunc(gr.wait.ops, func(op *held.Op) bool { return op.Object().Timer() }) &&
		!slices.ContainsFunc(gr.wait.ops, func(op *held.Op) bool {
			return op.Kind != held.Receive || !op.Object().Timer() && !op.Object().Cancels()
		})
}

// advances reports whether the group goes on by itself, or waits for one that does.
func (g *graph) advances(gr *group) bool {
	seen := map[*group]bool{gr: true}
	for queue := []*group{gr}; len(queue) > 0; queue = queue[1:] {
		w := queue[0].wait
		bounded := w.kind == onNetwork && slices.ContainsFunc(queue[0].places, g.program.HasDeadline)
		if w.kind <= inSyscall || w.woken || bounded || queue[0].paced() {
			return true
		}
		for _, e := range queue[0].edges {
			if !seen[e.to] {
				seen[e.to], queue = true, append(queue, e.to)
			}
		}
	}
	return false
}

// endsByItself reports whether the group sits out one delay, as a job that is put off does.
func (g *graph) endsByItself(gr *group) bool {
	return gr.paced() && gr.entry() != nil && !slices.ContainsFunc(gr.places, g.program.InLoop)
}

// isElasticPool reports whether the group is the idle workers of a pool that starts them as they are needed.
func (g *graph) isElasticPool(gr *group) bool {
	return g.awaitsWork(gr) && !gr.paced() && gr.entry() != nil && g.program.StartedOnDemand(gr.entry())
}

// linkToWorkers takes a Cond for a pool's limit if the workers that signal it after each task wait on it from
// inside a task. The waiters then need a worker, and a wakeup by a ticker or at shutdown gives them none.
func (g *graph) linkToWorkers(gr *group) bool {
	cond := gr.wait.object()
	if cond == nil {
		return false
	}
	reach := g.program.Reach(cond, held.Signal)
	nested := g.where(func(other *group) bool {
		if other.wait.object() != cond || !other.wait.onPeer() {
			return false
		}
		return slices.ContainsFunc(other.places[other.wait.frame+1:], func(at held.Place) bool {
			return g.program.RunsTask(at) && reach.Besides(at)
		})
	})
	if len(nested) == 0 {
		return false
	}
	peers, _ := g.peers(gr, gr.wait.ops[0])
	for _, peer := range peers {
		isWorker := peer.entry() == nested[0].entry()
		if isWorker && g.awaitsWork(peer) && !slices.Contains(nested, peer) {
			gr.edges = nil
			return false // it has a free worker, or is another pool
		}
		if isWorker || !peer.paced() && !peer.isMain() {
			gr.edges = append(gr.edges, edge{to: peer, basis: report.FromSource, frame: peer.at})
		}
	}
	gr.wait.kind, gr.wait.forWorker = onSlot, true
	return true
}
