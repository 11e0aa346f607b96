package waitgraph

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
)

// escape says whether something outside the graph can end a wait.
type escape uint8

const (
	noEscape escape = iota
	// unlikely is a cancellation, or a goroutine that has yet to start. It does not undo a cycle.
	unlikely
	// possible is a timer, or anything that is not known.
	possible
)

func (g *graph) link() {
	for _, gr := range g.groups {
		switch w := gr.wait; {
		case !w.onPeer() || gr.system:
			gr.escape = possible
		case w.kind.isLock():
			g.linkLock(gr)
		case w.kind == onPool:
			g.linkPool(gr)
		case w.kind == onSlot:
			g.linkSlot(gr)
		case w.kind == onCond && g.linkToWorkers(gr):
		case w.kind != forever:
			g.linkPeers(gr)
		}
		if len(gr.edges) == 0 && !g.complete() && !gr.leaked {
			gr.escape = possible
		}
		for _, e := range gr.edges {
			e.to.waiters = append(e.to.waiters, gr)
		}
	}
}

// holders returns an edge to each group that the source shows to have something.
func (g *graph) holders(wanted func(held.Hold) bool) (edges []edge) {
	for _, other := range g.groups {
		if i := slices.IndexFunc(other.holds, wanted); i >= 0 {
			edges = append(edges,
				edge{to: other, basis: report.FromSource, hold: &other.holds[i], frame: other.holds[i].Frame})
		}
	}
	return edges
}

// sameLock reports whether two groups may wait for one lock.
func sameLock(a, b *group) bool {
	switch {
	case !a.wait.kind.isLock() || !b.wait.kind.isLock():
		return false
	case a.wait.address != 0 && b.wait.address != 0:
		return a.wait.address == b.wait.address
	case a.wait.object() != nil && b.wait.object() != nil:
		return a.wait.object() == b.wait.object()
	}
	return a.wait.frame >= 0 && b.wait.frame >= 0 && ownerOf(a.stack[a.wait.frame]) == ownerOf(b.stack[b.wait.frame])
}

func (g *graph) linkLock(gr *group) {
	lock := gr.wait.object()
	rivals := g.where(func(other *group) bool { return sameLock(gr, other) })
	gr.edges = g.holders(func(h held.Hold) bool {
		return h.Op.Object() == lock && (h.Op.Kind == held.Lock || gr.wait.kind == onReaders)
	})
	// A writer that waits for the readers keeps everybody else out.
	for _, other := range rivals {
		if other.wait.kind == onReaders && gr.wait.kind != onReaders {
			gr.edges = append(gr.edges, edge{to: other, basis: report.FromSource, frame: other.wait.frame})
		}
	}
	switch {
	case slices.ContainsFunc(gr.edges, func(e edge) bool { return e.to != gr }):
	case slices.ContainsFunc(g.groups, func(other *group) bool { return g.mayJustHave(other, gr) }):
		gr.escape = possible
	case len(gr.edges) > 0:
	case lock == nil || len(g.skipsFor(gr)) == 0:
		gr.edges = g.guessHolder(gr, rivals)
		// With no sign that it lasts, a short wait for a holder that can't be seen is no evidence.
		mayCycle := len(gr.edges) > 0 && gr.edges[0].to.wait.kind.isLock() && !sameLock(gr, gr.edges[0].to)
		if total(rivals) < few && !gr.lasting() && !mayCycle || len(gr.edges) == 0 && lock == nil && !gr.lasting() {
			gr.escape = possible
		}
	}
}

// mayJustHave reports whether a goroutine may be taking or releasing the lock at this moment, or has no stack to tell.
func (g *graph) mayJustHave(other, waiter *group) bool {
	if other.wait.woken {
		return sameLock(other, waiter)
	}
	if other.wait.kind != running || other.system {
		return false
	}
	if lock := waiter.wait.object(); other.hasNoStack() {
		// It runs, so it is not what has kept anybody waiting for long, or what explains a way out with no release.
		mayTake := lock == nil || g.prospect(other, g.program.Reach(lock, held.Lock, held.RLock, held.Acquire)) == held.Itself
		return mayTake && !waiter.lasting() && len(waiter.edges) == 0 && len(g.skipsFor(waiter)) == 0
	}
	if waiter.wait.object() == nil && other.stack.Has("sync.(*Mutex).Unlock", "sync.(*RWMutex).Unlock") {
		return true
	}
	return slices.ContainsFunc(other.places, func(at held.Place) bool {
		return slices.ContainsFunc(g.program.OpsAt(at), func(op *held.Op) bool { return op.Object() == waiter.wait.object() })
	})
}

// linkPool relies on database/sql starting a goroutine for each transaction, and for rows that can be cancelled.
func (g *graph) linkPool(gr *group) {
	gr.edges = g.holders(func(h held.Hold) bool { return h.Op.Kind == held.TakeConn })
	// A goroutine that has left a transaction open may since have gone on to other work.
	leaks := len(g.program.Unreleased(g.program.Ops(held.TakeConn))) > 0
	for _, watcher := range g.transactions() {
		for _, member := range watcher.members {
			owner := g.byID[member.Parent]
			i := slices.IndexFunc(gr.edges, func(e edge) bool { return e.to == owner })
			switch {
			case i >= 0:
				gr.edges[i].basis = report.FromDump
			case owner != nil && owner.at >= 0 && !leaks:
				gr.edges = append(gr.edges, edge{to: owner, basis: report.FromDump, frame: owner.at})
			}
		}
	}
	for _, other := range g.groups {
		querying := other.stack.Has("database/sql.", "github.com/jackc/pgx") && other.wait.kind != onPool &&
			slices.ContainsFunc(other.stack, g.isUsers)
		if querying && !slices.ContainsFunc(gr.edges, func(e edge) bool { return e.to == other }) {
			gr.edges = append(gr.edges, edge{to: other, basis: report.FromDump, frame: other.at})
		}
	}
	if len(gr.edges) == 0 && !leaks && !gr.lasting() {
		gr.escape = possible
	}
}

func (g *graph) transactions() []*group {
	return g.where(func(gr *group) bool {
		return gr.stack.Has("database/sql.(*Tx).awaitDone", "database/sql.(*Rows).awaitDone")
	})
}

func (g *graph) linkSlot(gr *group) {
	semaphore := gr.wait.object()
	switch {
	case semaphore == nil:
		gr.escape = possible
		return
	case gr.wait.ops[0].Kind == held.Go:
		g.linkPeers(gr)
		return
	}
	gr.edges = g.holders(func(h held.Hold) bool { return h.Op.Object() == semaphore })
	if len(gr.edges) == 0 && len(g.slotSkips(semaphore)) == 0 {
		g.linkPeers(gr)
	}
	if slices.ContainsFunc(gr.wait.ops[1:], func(op *held.Op) bool { return !op.Object().Cancels() }) && len(gr.edges) > 0 {
		gr.escape = max(gr.escape, unlikely)
	}
	if slices.ContainsFunc(g.groups, func(other *group) bool { return g.mayJustHave(other, gr) }) {
		gr.escape = possible
	}
}
