package waitgraph

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// counterparts has the operations that end a wait in each kind of operation.
var counterparts = map[held.Kind][]held.Kind{
	held.Send: {held.Receive}, held.Receive: {held.Send, held.Close},
	held.Acquire: {held.Release}, held.Release: {held.Acquire},
	held.Wait: {held.Done, held.Signal}, held.Go: {held.Done},
}

// peers lists the groups that can end a wait in an operation, and says whether anything else can.
func (g *graph) peers(gr *group, op *held.Op) (peers []*group, others escape) {
	object := op.Object()
	switch isChannel := op.Kind == held.Send || op.Kind == held.Receive; {
	case isChannel && object.Foreign() && object.Cancels():
		return nil, unlikely
	case isChannel && object.Foreign(), object.ServedOutside(),
		op.Kind != held.Send && !isChannel && len(object.Ops(counterparts[op.Kind]...)) == 0 && !object.Local():
		return nil, possible
	}
	reach := g.program.Reach(object, counterparts[op.Kind]...)
	if reach.FromOutside || g.program.Partial && !object.Local() {
		others = unlikely
	}
	for _, other := range g.groups {
		switch prospect := g.prospect(other, reach); {
		case prospect == held.Never || g.onAnother(other, op) || g.stillAsking(other, gr, object) || g.hasDoneAll(other, gr):
		case prospect == held.Itself:
			peers = append(peers, other)
		case other != gr:
			others = max(others, unlikely)
		}
	}
	return peers, others
}

// onAnother reports whether a group has a channel of its own that the source can't tell from this one.
// A sender and a receiver never both wait on one channel.
func (g *graph) onAnother(other *group, op *held.Op) bool {
	object := op.Object()
	return slices.ContainsFunc(other.wait.ops, func(theirs *held.Op) bool {
		opposite := theirs.Object() == object &&
			(op.Kind == held.Send && theirs.Kind == held.Receive || op.Kind == held.Receive && theirs.Kind == held.Send)
		if object.Local() {
			return opposite && !g.program.Several(object)
		}
		return opposite && theirs.Kind == held.Receive && (g.program.Repeats(theirs) || g.program.StaysOnOneChannel(theirs))
	})
}

// hasDoneAll reports whether a worker that calls Done for each job waits for its next, and so owes none to the
// waiter. A job may yet be on its way to it, so that counts only if it can skip Done, and the wait is no accident.
func (g *graph) hasDoneAll(worker, waiter *group) bool {
	if waiter.wait.kind != onWaitGroup || len(worker.wait.ops) == 0 || worker.wait.sends() ||
		waiter.count < few && waiter.minutes == 0 && !g.latest.AllAsleep() {
		return false
	}
	dones := waiter.wait.object().Ops(held.Done)
	return len(g.program.Skipped(dones)) > 0 &&
		!slices.ContainsFunc(dones, func(done *held.Op) bool { return !g.program.OncePerMessage(done, worker.wait.ops[0]) })
}

// stillAsking reports whether a group has made a channel for a reply, but has not yet handed it to the one that replies.
func (g *graph) stillAsking(other, replier *group, reply *held.Object) bool {
	return slices.ContainsFunc(other.wait.ops, func(op *held.Op) bool {
		asks := op.Kind == held.Send && op.Object() != reply && reply.MadeBy(op.Func) && !reply.Local()
		return asks && g.program.Reach(op.Object(), held.Receive).From(replier.places) == held.Itself
	})
}

// lockInTheWay returns a lock that the group holds, and that it takes to end its wait in an operation.
func (g *graph) lockInTheWay(gr *group, op *held.Op) *held.Object {
	for _, hold := range gr.holds {
		around := slices.ContainsFunc(op.Object().Ops(counterparts[op.Kind]...), func(other *held.Op) bool {
			return !g.program.NeedsLock(other, hold.Op.Object())
		})
		if hold.Op.Kind == held.Lock && !around {
			return hold.Op.Object()
		}
	}
	return nil
}

// formerReceiver returns a group that waits for a sender's lock from inside a function that receives what it sends.
func formerReceiver(sender *group) *group {
	if len(sender.wait.ops) != 1 || !sender.wait.sends() {
		return nil
	}
	for _, waiter := range sender.waiters {
		for _, receive := range sender.wait.object().Ops(held.Receive) {
			inside := slices.ContainsFunc(waiter.places, func(at held.Place) bool { return at.Func == receive.Func })
			if inside && waiter.wait.kind.isLock() {
				return waiter
			}
		}
	}
	return nil
}

// blameLockedSend finishes a finding on a send under a lock, if a receiver has stopped to wait for that lock.
func (g *graph) blameLockedSend(d *draft, sender *group) {
	receiver := formerReceiver(sender)
	if receiver == nil {
		return
	}
	d.Kind = Deadlock
	d.Summary = fmt.Sprintf("%s is %s while it holds %s. A receiver has stopped receiving, and waits for that lock in %s.",
		units.Function(d.Location.Function), doing(sender), subject(receiver), units.Function(g.locationOf(receiver).Function))
	d.Fix = "Send after releasing " + subject(receiver) + ", in a select that gives up once the receiver has left."
	d.relate("the receiver waits", g.locationOf(receiver))
}

func (g *graph) linkPeers(gr *group) {
	if len(gr.wait.ops) == 0 {
		gr.escape = possible
	}
	for _, op := range gr.wait.ops {
		peers, others := g.peers(gr, op)
		if gr.abandoned && !op.Object().Local() { // a new caller would have a new channel
			continue
		}
		gr.escape = max(gr.escape, others)
		if gr.abandoned {
			continue
		}
		isCancellation := gr.wait.kind == onSelect && len(gr.wait.ops) > 1 && op.Kind == held.Receive && op.Object().Cancels()
		// Whoever has yet to come to a lock that this group holds will stop there too.
		if lock := g.lockInTheWay(gr, op); lock != nil {
			queued := filter(peers, func(peer *group) bool { return peer.wait.kind.isLock() && peer.wait.object() == lock })
			if len(queued) > 0 {
				peers = queued
			}
		}
		for _, peer := range peers {
			switch {
			case peer == gr && op.Kind != held.Go,
				op.Object().Local() && !slices.ContainsFunc(gr.members, g.sharing([]*group{peer}, op.Object())):
			case isCancellation:
				gr.escape = max(gr.escape, unlikely)
			case !slices.ContainsFunc(gr.edges, func(e edge) bool { return e.to == peer }):
				gr.edges = append(gr.edges, edge{to: peer, basis: report.FromSource, frame: peer.at})
			}
		}
	}
}

// deepestAncestor bounds the walk up a chain of goroutines that each started the next.
const deepestAncestor = 4

// makers returns the goroutines that may have made the local channel or WaitGroup which a goroutine uses:
// itself or its ancestors. It returns none if that can't be told.
func (g *graph) makers(id int64, object *held.Object) (makers []int64) {
	for range deepestAncestor {
		gr := g.byID[id]
		if gr == nil {
			break
		}
		if slices.ContainsFunc(gr.places, func(at held.Place) bool { return at.Func != nil && object.MadeBy(at.Func) }) {
			makers = append(makers, id)
		}
		id = g.parents[id]
		if entry := gr.entry(); entry != nil && object.StartedByMaker(entry) {
			if id == 0 {
				return nil
			}
			makers = append(makers, id)
		} else if len(makers) > 0 {
			break
		}
	}
	return makers
}

// sharing returns a test of whether a goroutine may have the same local object as any member of the groups.
func (g *graph) sharing(groups []*group, object *held.Object) func(*dump.Goroutine) bool {
	theirs := map[int64]bool{}
	for _, gr := range groups {
		for _, member := range gr.members {
			makers := g.makers(member.ID, object)
			if len(makers) == 0 {
				return func(*dump.Goroutine) bool { return true }
			}
			for _, id := range makers {
				theirs[id] = true
			}
		}
	}
	return func(member *dump.Goroutine) bool {
		makers := g.makers(member.ID, object)
		return len(makers) == 0 || slices.ContainsFunc(makers, func(id int64) bool { return theirs[id] })
	}
}

// separateAbandoned splits off the goroutines that wait on a local channel or WaitGroup, and that none of its
// possible peers can share it with. Those peers are at work for another call of the same function.
func (g *graph) separateAbandoned() {
	for _, gr := range slices.Clone(g.groups) {
		if len(gr.wait.ops) != 1 || gr.wait.kind.hasHolder() {
			continue
		}
		if !gr.wait.object().Local() {
			g.separateFromOwners(gr)
			continue
		}
		peers, _ := g.peers(gr, gr.wait.ops[0])
		peers = filter(peers, func(peer *group) bool { return peer != gr })
		if len(peers) == 0 {
			continue
		}
		entry := gr.entry()
		onePerCall := entry != nil && g.program.StartedOncePer(entry, gr.wait.object()) && !g.program.Several(gr.wait.object())
		if onePerCall && gr.members[0].Parent == 0 {
			gr.abandoned = gr.count >= total(peers)+few
			continue
		}
		// A function may call the one that starts them at a few places, but not at many.
		newest, started := map[int64]int64{}, map[int64]int{}
		for _, member := range gr.members {
			newest[member.Parent] = max(newest[member.Parent], member.ID)
			started[member.Parent]++
		}
		shares := g.sharing(peers, gr.wait.object())
		g.split(gr, func(member *dump.Goroutine) bool {
			return !shares(member) || onePerCall && started[member.Parent] > 2*few && member.ID != newest[member.Parent]
		})
	}
}

func (g *graph) split(gr *group, abandoned func(*dump.Goroutine) bool) {
	kept := &group{shape: gr.shape, wait: gr.wait, holds: gr.holds}
	left := &group{shape: gr.shape, wait: gr.wait, holds: gr.holds, abandoned: true}
	for _, member := range gr.members {
		if abandoned(member) {
			g.join(left, member)
		} else {
			g.join(kept, member)
		}
	}
	at := slices.Index(g.groups, gr)
	g.groups = slices.Replace(
		g.groups,
		at,
		at+1,
		filter([]*group{kept, left}, func(part *group) bool { return part.count > 0 })...)
}
