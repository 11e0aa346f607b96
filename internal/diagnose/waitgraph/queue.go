package waitgraph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// queue is the goroutines that wait for something which is not known to be stuck.
type queue struct {
	waiters []*group
	// holder is the edge to who has it, or can take a message. It is nil if none is known.
	holder *edge
}

// findQueues reports the long queues: for a lock, a pool, a semaphore, a consumer or a server.
func (g *graph) findQueues() {
	var queues []*queue
	for _, gr := range largestFirst(g.groups) {
		if gr.role != "" || gr.stuck || gr.system ||
			!gr.wait.kind.hasHolder() && (!gr.wait.sends() || len(gr.edges) == 0 && gr.endpoint == "") {
			continue
		}
		i := slices.IndexFunc(queues, func(q *queue) bool {
			first := q.waiters[0]
			return sameLock(first, gr) ||
				!gr.wait.kind.isLock() && first.wait.kind == gr.wait.kind && subject(first) == subject(gr)
		})
		if i < 0 {
			i, queues = len(queues), append(queues, &queue{})
		}
		queues[i].waiters = append(queues[i].waiters, gr)
	}
	for _, q := range queues {
		q.findHolder()
	}
	// A queue whose holder waits in another is a part of that one.
	slices.SortStableFunc(queues, func(a, b *queue) int { return cmp.Compare(a.depth(), b.depth()) })
	for _, q := range queues {
		switch kind := q.waiters[0].wait.kind; {
		case q.waiters[0].role != "":
		case kind.isLock():
			g.reportContention(q)
		case kind.hasHolder():
			g.reportLimit(q)
		default:
			g.reportBacklog(q)
		}
	}
	g.findUnansweredCalls()
}

// findHolder prefers a holder that has stayed, and that the source is sure of.
func (q *queue) findHolder() {
	rank := func(e *edge) (rank int) {
		for _, sign := range []bool{!slices.Contains(q.waiters, e.to), e.to.lasting(), e.hold != nil &&
			e.hold.Sure, e.to.wait.kind != running} {
			if rank *= 2; sign {
				rank++
			}
		}
		return rank
	}
	for _, waiter := range q.waiters {
		for i := range waiter.edges {
			if e := &waiter.edges[i]; !slices.Contains(q.waiters, e.to) && (q.holder == nil || rank(e) > rank(q.holder)) {
				q.holder = e
			}
		}
	}
}

// depth puts the locks whose holders wait for no lock first, and the queues for channels last.
func (q *queue) depth() int {
	switch {
	case !q.waiters[0].wait.kind.hasHolder():
		return 2
	case q.holder != nil && q.holder.to.wait.kind.hasHolder():
		return 1
	}
	return 0
}

// draft makes a finding with the holder as its root, if there is one.
func (q *queue) draft(g *graph, kind string) *draft {
	behind := g.victimsOf(
		q.waiters,
		func(gr *group) bool { return gr.wait.kind.hasHolder() || gr.wait.sends() && len(gr.edges) == 1 },
	)
	if q.holder == nil {
		return g.newDraft(kind, report.Low, q.waiters[:1], slices.Concat(q.waiters[1:], behind))
	}
	roots := []*group{q.holder.to}
	victims := filter(slices.Concat(q.waiters, behind), func(gr *group) bool { return gr != q.holder.to })
	d := g.newDraft(kind, report.Low, roots, victims)
	d.Cost.Value = float64(total(victims))
	d.Location, d.Chain = g.holdingLine(*q.holder), g.chainOf(roots, victims, false)
	g.observeEdge(d, q.waiters[0], *q.holder)
	return d
}

// stalled reports whether a waiter has been there for minutes, or the same waiters and holder are in both dumps.
// Workers that live long may be so by chance, but then their holder runs or sleeps.
func (q *queue) stalled() bool {
	if slices.ContainsFunc(q.waiters, func(gr *group) bool { return gr.minutes > 0 }) {
		return true
	}
	nobodyLeft := !slices.ContainsFunc(q.waiters, func(gr *group) bool { return gr.unmoved < min(gr.earlier, gr.count) })
	return nobodyLeft && slices.ContainsFunc(q.waiters, (*group).lasting) && q.holder != nil && q.holder.to.unmoved > 0 &&
		(q.holder.to.wait.kind > asleep || q.servesRequests())
}

func (q *queue) servesRequests() bool {
	return slices.ContainsFunc(q.waiters, func(gr *group) bool { return gr.endpoint != "" })
}

// reaches reports whether the queue has a length, and had it in the first dump too.
func (q *queue) reaches(g *graph, length int) bool {
	earlier := 0
	for _, gr := range q.waiters {
		earlier += gr.earlier
	}
	return total(q.waiters) >= length && (g.earlier == nil || earlier >= length || total(q.waiters) >= crowd*length)
}

// holdersStay reports whether all who could serve the queue have been seen to stay in a wait with no known end.
func (q *queue) holdersStay() bool {
	edges := q.waiters[0].edges
	return len(edges) > 0 && !slices.ContainsFunc(edges, func(e edge) bool {
		return !e.to.lasting() || e.to.wait.kind <= asleep || e.to.paced()
	})
}

// fallsBehind reports whether a long queue for a slot or a receiver shows more than a limit that does its job.
// In two dumps it must have grown. In one, nobody who could serve it may be on the way to doing so.
func (q *queue) fallsBehind(g *graph) bool {
	first := q.waiters[0]
	if !q.reaches(g, crowd) || !q.servesRequests() && first.wait.kind != onPool {
		return false
	}
	if g.earlier != nil {
		return first.alike >= first.earlier+crowd
	}
	return (len(first.wait.ops) > 0 || first.wait.kind == onPool) && !g.advances(first)
}

// excuse says why a long queue is only a low finding.
func (q *queue) excuse(g *graph) string {
	if g.earlier != nil {
		return " The dumps do not show it to be stuck, so it may be meant. A trace measures what it costs."
	}
	return " One dump can't tell whether the queue moves."
}

func (g *graph) reportContention(q *queue) {
	d, first := q.draft(g, LockContention), q.waiters[0]
	waiting := fmt.Sprintf("%s for %s", goroutines(total(q.waiters), "waits", "wait"), subject(first))
	blocked := q.holder != nil && q.holder.to.wait.kind > asleep && q.holder.basis != report.FromNames
	switch d.Lasting = q.stalled() || blocked && g.latest.TimedOut(); {
	case d.Lasting && q.holder != nil && q.holder.basis != report.FromNames:
		d.Severity = report.High
	case d.Lasting, q.reaches(g, crowd), blocked && q.reaches(g, few):
		d.Severity = report.Medium
	case total(q.waiters) < few:
		return
	}
	d.Summary = waiting + ", which was changing hands. A mutex profile would name who holds it longest."
	d.Fix = "Hold the lock for less time: copy what is needed, release it, and then do the work."
	if q.holder != nil {
		holder := q.holder.to
		d.Summary = fmt.Sprintf("%s, and %s holds it while it is %s.", waiting, units.Function(d.Location.Function),
			doing(holder))
		if holder.wait.kind >= asleep {
			d.Fix = "Release the lock before this line, and take it again for the result. Give the wait a deadline too."
		}
		// The source would tell whether the goroutine at the other end is among the waiters.
		if kind := holder.wait.kind; q.holder.basis == report.FromNames &&
			(kind == onSend || kind == onReceive || kind == onWaitGroup) {
			d.Kind = Deadlock
			d.Summary += " If whoever could end that wait needs the lock first, it is a deadlock."
		}
		// Others may end the holder's wait, but have not, and one that could is in the queue.
		if d.Lasting && holder.wait.onPeer() && holder.escape != possible && slices.ContainsFunc(q.waiters, holder.waitsFor) {
			d.Kind = Deadlock
			d.Summary += " One that could end that wait needs the lock first."
		} else if d.Lasting && holder.escape != possible {
			g.blameLockedSend(d, holder)
		}
		if q.holder.basis == report.FromNames {
			d.Summary = "The likeliest root: " + d.Summary
		}
		d.relate("the holder is here", g.locationOf(holder))
	}
	g.add(d)
}

func (g *graph) reportLimit(q *queue) {
	d, first := q.draft(g, poolLimit), q.waiters[0]
	// A batch that starts all its goroutines and lets a few run at a time has a long queue on purpose.
	switch d.Lasting = q.stalled() && (q.holdersStay() || q.servesRequests()); {
	case d.Lasting, q.fallsBehind(g):
		d.Severity = report.Medium
	case total(q.waiters) < crowd:
		return
	}
	d.Summary = fmt.Sprintf("%s for %s.", goroutines(total(q.waiters), "waits", "wait"), subject(first))
	d.Fix = "Raise the limit, if what is behind it can take more, or hold each for less time."
	if q.holder != nil {
		d.Summary += fmt.Sprintf(" In %s, %s one while %s.",
			units.Function(d.Location.Function), agreeing(q.holder.to.count, "holds", "hold"), doing(q.holder.to))
	}
	if !d.Severity.Serious() {
		d.Summary += q.excuse(g)
	}
	if holding, limit := d.Location, g.limitOf(first); d.Lasting {
		d.Fix = "Give the holders' wait a deadline, or release before it."
		d.relate("sets the limit", limit)
	} else if limit.File != "" {
		d.Location = limit
		d.relate("holds one", holding)
	}
	g.add(d)
}

func (g *graph) reportBacklog(q *queue) {
	d, first := q.draft(g, serialStage), q.waiters[0]
	// Producers that wait for a consumer which keeps moving are how a pipeline is meant to work.
	switch d.Lasting = q.stalled() && (q.holdersStay() || q.servesRequests()); {
	case d.Lasting && (total(q.waiters) >= few || q.servesRequests()), q.fallsBehind(g):
		d.Severity = report.Medium
	case total(q.waiters) < crowd:
		return
	}
	d.Summary = fmt.Sprintf("%s to send on %s.", goroutines(total(q.waiters), "waits", "wait"), subject(first))
	d.Fix = "Add receivers or make them faster, and let senders give up when their context ends."
	if q.holder != nil {
		d.Summary += fmt.Sprintf(" Its receiver, in %s, is %s.", units.Function(d.Location.Function), doing(q.holder.to))
		if q.holder.to.wait.kind == onNetwork && d.Lasting {
			d.Kind, d.Fix = ioWait, "Give this call a deadline, so that a peer that does not answer can't stop the receiver."
		}
	}
	if !d.Severity.Serious() {
		d.Summary += q.excuse(g)
	}
	g.add(d)
}

// findUnansweredCalls reports many calls to a server that have all lasted.
func (g *graph) findUnansweredCalls() {
	for _, gr := range g.groups {
		unary := gr.stack.Has("net/http.(*Client).do", "google.golang.org/grpc.(*ClientConn).Invoke", "database/sql.")
		stays := gr.minutes > 0 || gr.unmoved >= crowd && gr.endpoint != ""
		if gr.role != "" || gr.wait.kind != onNetwork || !unary || !stays || gr.at < 0 {
			continue
		}
		d := g.newDraft(ioWait, report.Low, []*group{gr}, nil)
		if gr.count >= crowd {
			d.Severity = report.Medium
		}
		d.Summary = fmt.Sprintf("%s for a server's answer here, and some have for a long time.",
			goroutines(gr.count, "waits", "wait"))
		d.Fix = "Give the call a deadline, and look at the server that it calls."
		g.add(d)
	}
}
