package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var deadlock = &rule{
	Kind: report.Kind{
		Name:    "deadlock",
		Problem: "Goroutines wait for each other and can never run again: all of them, or a part while the rest runs.",
		Detection: "Tracing hides Go's own \"all goroutines are asleep\", so the program hangs until `--duration` is " +
			"up. The runtime then gets a moment without the tracer to confirm it. A saved trace counts if every " +
			"goroutine has waited a second or more for something that only another could do. " +
			"A part is stuck if goroutines have queued that long for a lock, a slot or each other, " +
			"far longer than any wait there that ended, and nobody who could end the wait is still at work.",
		NotReported: "A program that waits for the network, a timer or a signal, and a lock whose holder is only slow.",
		Fix: "Take locks in one order, never block on a channel while holding one, " +
			"and close a channel when its last sender is done.",
		Before: "mu.Lock()\nevents <- e // the receiver needs mu\nmu.Unlock()",
		After:  "mu.Lock()\ne := next()\nmu.Unlock()\nevents <- e",
	},
	check: findDeadlock,
}

// minStandstill is long, since goroutines that can only wake each other do so at once, or never.
const minStandstill = time.Second

// suspectReasons ranks waits by how seldom healthy goroutines stay in them, the most suspect last.
var suspectReasons = []summary.Reason{
	summary.WaitGroup, summary.Select, summary.Receive, summary.Forever, summary.Cond, summary.Send, summary.Lock,
}

func findDeadlock(a *analysis) []*finding {
	waiting := a.Sites.Where(func(site *summary.Site) bool { return site.Stuck.For.Count > 0 })
	stuck := waiting.Because(suspectReasons...)
	total := a.Deadlocked || a.allStuck(stuck)
	if !total {
		stuck = a.stuckPart(waiting)
	}
	if len(stuck) == 0 {
		return nil
	}
	a.deadlocked = stuck.Set()
	a.claim(&cause{parts: a.parts.where(outlastsStandstill)})
	// Whoever waits while holding a lock is what the others wait for.
	slices.SortStableFunc(stuck, func(x, y *summary.Site) int { return cmp.Compare(a.rootCauseRank(y), a.rootCauseRank(x)) })
	root, waits := stuck[0], stuck.Stuck()
	f := counted(a.Model, wallShare(1))
	f.at(a.LineOf(root))
	f.Cost, f.certain = wallShare(a.OfRun(waits.Min)), a.Deadlocked
	f.When = a.WhenStuck(stuck)
	f.Summary = fmt.Sprintf("Every goroutine is blocked, and none can wake another. Nothing ran for the last %s.",
		units.Duration(waits.Min))
	switch {
	case a.Deadlocked:
		f.observe("The runtime confirmed it once tracing stopped.")
	case total:
		f.observe("None of them waits for the network, a timer or a signal.")
	default:
		f.Cost = wallShare(a.OfRun(root.Stuck.For.Max))
		f.Summary = fmt.Sprintf("A part of the program is stuck while the rest runs: "+
			"%s, for up to %s, with nobody at work who could wake them.",
			units.Plural(waits.Count, "goroutine"), units.Duration(waits.Max))
		f.observe("Other goroutines can still wake, so the runtime would never report it.")
		if !slices.ContainsFunc(stuck, a.holdsLock) && a.Role(root) != model.Pool {
			f.atMost(report.Medium) // no holder is seen among them, so the cycle is only inferred
		}
	}
	for _, place := range a.ByLine(stuck) {
		if len(f.Chain) < maxLinks {
			f.Chain = append(f.Chain, a.stuckLink(place))
		}
		f.relate("also blocked", a.LineOf(place[0]))
	}
	f.Fix = a.deadlockFix(root)
	return []*finding{f}
}

// outlastsStandstill reports whether a part lies behind one long wait, such as main's for a deadline. Beside a
// deadlock, that is its effect.
func outlastsStandstill(part *model.Part) bool {
	site := part.Site
	for link := range part.Via.All() {
		site = link.Site
	}
	return part.Kind == report.OnTimer && site.Wait.Count == 1 && site.Wait.Max >= minStandstill
}

// allStuck reports whether every live goroutine, main among them, has long waited for something that only another could do.
func (a *analysis) allStuck(stuck model.Sites) bool {
	alive := 0
	for _, group := range a.Run.Groups {
		if !group.System {
			alive += group.Count - group.Ended
		}
	}
	unwakeable := stuck.Where(func(site *summary.Site) bool {
		onChannel := site.Reason == summary.Receive || site.Reason == summary.Select
		return slices.Contains(suspectReasons, site.Reason) &&
			(!onChannel || a.Source.OnlyPeersWake(model.Caller(site.Stack)))
	})
	waits := unwakeable.Stuck()
	return waits.Count == alive && waits.Min >= minStandstill &&
		slices.ContainsFunc(unwakeable.Groups(), func(g *summary.Group) bool { return g.Main })
}

// stuckPart returns the queues that have stopped moving, and the waits of those who hold what they queue for.
func (a *analysis) stuckPart(waiting model.Sites) model.Sites {
	overdue := waiting.Where(isOverdue)
	holders := overdue.Because(suspectReasons...).Where(func(site *summary.Site) bool {
		return a.holdsLock(site) && !a.waitsOutside(site)
	})
	queues := overdue.Where(func(site *summary.Site) bool {
		switch a.Role(site) {
		case model.Lock:
			return len(holders) > 0 || a.slowHolder(site) == nil
		case model.Pool:
			isSlot := a.PoolAt(site) != nil || site.Reason == summary.Send || site.Woken() > site.Queue.Peak ||
				site.Wait.Count == 0
			return isSlot && a.HasUserFrame(site) && a.Run.Duration-site.LastEnded >= minStandstill &&
				a.slowHolder(site) == nil
		case model.Send, model.Answer:
			return slices.ContainsFunc(overdue, func(other *summary.Site) bool { return a.waitForEachOther(site, other) })
		}
		return false
	})
	if len(queues) == 0 {
		return nil
	}
	return overdue.Where(func(site *summary.Site) bool {
		return slices.Contains(queues, site) || slices.Contains(holders, site)
	})
}

// waitForEachOther reports whether the goroutines at two sites used to wake each other, and now both have something
// to hand over or to get back.
func (a *analysis) waitForEachOther(site, other *summary.Site) bool {
	wakes := func(from, to *summary.Group) bool {
		return slices.ContainsFunc(a.WakesBy(from), func(wake model.Wake) bool { return wake.Site.Group == to })
	}
	return site.Group != other.Group && a.Role(other).Queues() && wakes(site.Group, other.Group) &&
		wakes(other.Group, site.Group) &&
		a.stuckForGood(site.Group) && a.stuckForGood(other.Group)
}

// stuckForGood reports whether every goroutine of a group that is still alive has queued for long.
func (a *analysis) stuckForGood(group *summary.Group) bool {
	queued := a.SitesOf(group).Where(func(site *summary.Site) bool { return a.Role(site).Queues() }).Stuck()
	return queued.Count == group.Count-group.Ended && queued.Max >= minStandstill
}

// holdsLock leaves out Cond.Wait, which releases its lock.
func (a *analysis) holdsLock(site *summary.Site) bool {
	return site.Reason != summary.Cond && slices.ContainsFunc(site.Stack, a.Source.HoldsLock)
}

func (a *analysis) rootCauseRank(site *summary.Site) int {
	rank := slices.Index(suspectReasons, site.Reason)
	if a.holdsLock(site) {
		rank += len(suspectReasons)
	}
	if a.HasUserFrame(site) && !model.Caller(site.Stack).Is("testing.") {
		rank += 2 * len(suspectReasons)
	}
	return rank
}

func (a *analysis) stuckLink(place model.Sites) report.Link {
	does := "waits " + place[0].Reason.String()
	if count := place.Stuck().Count; count > 1 {
		does = fmt.Sprintf("%s wait %s", units.Count(count), place[0].Reason)
	}
	if a.holdsLock(place[0]) {
		does += ", holding a lock"
	}
	return report.Link{Location: a.Source.Locate(a.LineOf(place[0])), Does: does}
}

func (a *analysis) deadlockFix(root *summary.Site) string {
	at := model.Position(a.LineOf(root))
	switch holds := a.holdsLock(root); {
	case holds && root.Reason == summary.Lock:
		return fmt.Sprintf("%s takes a lock while it holds one. Take locks in the same order everywhere, "+
			"and never the same one twice, not even to read.", at)
	case holds:
		return fmt.Sprintf("Release the lock before blocking at %s: the goroutine that would end the wait needs it.", at)
	case root.Reason == summary.Lock:
		return fmt.Sprintf("Find the path that keeps the lock that %s wants: "+
			"a return without Unlock, or a holder that is blocked itself.", at)
	case model.Caller(root.Stack) != a.LineOf(root) && root.Reason != summary.WaitGroup && a.HasUserFrame(root):
		return fmt.Sprintf("%s at %s waits for something that only the blocked goroutines could give. "+
			"If it has a limit or a pool, don't ask for a slot while holding one.", a.Callee(root.Stack), at)
	case root.Reason == summary.Send:
		return fmt.Sprintf("Nobody is left to receive from %s. Receive in another goroutine while sending, "+
			"or make the send give up when the receiver does.", at)
	case root.Reason == summary.WaitGroup:
		return fmt.Sprintf("The WaitGroup at %s never reaches zero. Look for a path that skips Done, "+
			"or a copy of it; WaitGroup.Go avoids both.", at)
	}
	return fmt.Sprintf("Nobody is left to end the wait at %s. Close the channel, or Broadcast, "+
		"when the last producer is done, on every path.", at)
}
