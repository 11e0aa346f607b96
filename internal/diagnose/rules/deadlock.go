package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var deadlock = &rule{
	Kind: report.Kind{
		Name:    "deadlock",
		Problem: "None of the program's goroutines can ever run again.",
		Detection: "Tracing hides Go's own \"all goroutines are asleep\", so the program hangs until `--duration` is up. " +
			"The runtime then gets a moment without the tracer to confirm it. A saved trace counts if every goroutine has waited a second or more for something that only another could do. " +
			"If a listener or a ticker keeps the process alive, locks that nobody has released for seconds in an idle program give a medium finding. " +
			"The cost is the share of the run spent stuck.",
		NotReported: "A program that waits for the network, a timer or a signal.",
		Fix:         "Take locks in one order, never block on a channel while holding one, and close a channel when its last sender is done.",
		Before:      "mu.Lock()\nevents <- e // the receiver needs mu\nmu.Unlock()",
		After:       "mu.Lock()\ne := next()\nmu.Unlock()\nevents <- e",
	},
	find:     findDeadlock,
	explains: []*rule{goroutineLeak, lockContention, serialStage},
}

const (
	// Goroutines that can only wake each other do so at once, or never.
	leastStandstill = time.Second
	// No healthy idle program holds a lock for this long.
	abandonedLock = 3 * time.Second
)

// suspicion ranks waits by how seldom healthy goroutines stay in them, the most suspect last.
var suspicion = []summary.Reason{summary.WaitGroup, summary.Select, summary.Receive, summary.Forever, summary.Cond, summary.Send, summary.Lock}

func findDeadlock(s *study) []*finding {
	stuck := s.sites.where(func(site *summary.Site) bool { return site.Stuck.For.Count > 0 })
	total := s.Deadlocked || s.allStuck(stuck)
	if total {
		stuck = stuck.because(suspicion...)
	} else {
		stuck = s.stuckOnLocks(stuck)
	}
	if len(stuck) == 0 {
		return nil
	}
	// Whoever waits while holding a lock is what the others wait for.
	slices.SortStableFunc(stuck, func(a, b *summary.Site) int { return cmp.Compare(s.guilt(b), s.guilt(a)) })
	root, waits := stuck[0], stuck.stuck()
	at := s.lineOf(root)
	f := s.newFinding(at, wallShare(1), stuck.groups())
	f.Cost, f.certain = wallShare(s.ofRun(waits.Min)), s.Deadlocked
	f.When = s.whenStuck(stuck)
	f.Summary = fmt.Sprintf("Every goroutine is blocked, and none can wake another. Nothing ran for the last %s.", units.Duration(waits.Min))
	switch {
	case s.Deadlocked:
		f.observe("The runtime confirmed it once tracing stopped.")
	case total:
		f.observe("None of them waits for the network, a timer or a signal.")
	default:
		f.Severity, f.Cost = report.Medium, wallShare(s.ofRun(root.Stuck.For.Max))
		f.Summary = fmt.Sprintf("A lock has not been released for %s while the program idles, so those who need it are probably deadlocked.", units.Duration(root.Stuck.For.Max))
		f.observe("Other goroutines can still wake, so the runtime would never report it.")
	}
	for _, place := range s.byLine(stuck) {
		if len(f.Chain) < longestChain {
			f.Chain = append(f.Chain, s.stuckLink(place))
		}
		f.relate("also blocked", s.lineOf(place[0]))
	}
	f.Fix = s.deadlockFix(root)
	return []*finding{f}
}

// allStuck reports whether every live goroutine, main among them, has long waited for something that only another could do.
func (s *study) allStuck(stuck sites) bool {
	alive := 0
	for _, group := range s.Run.Groups {
		if !group.System {
			alive += group.Count - group.Ended
		}
	}
	hopeless := stuck.where(func(site *summary.Site) bool {
		onChannel := site.Reason == summary.Receive || site.Reason == summary.Select
		return slices.Contains(suspicion, site.Reason) && (!onChannel || s.Source.OnlyPeersWake(caller(site.Stack)))
	})
	waits := hopeless.stuck()
	return waits.Count == alive && waits.Min >= leastStandstill && slices.ContainsFunc(hopeless.groups(), func(g *summary.Group) bool { return g.Main })
}

// stuckOnLocks returns the waits for an abandoned lock, and of those who block while they hold one.
func (s *study) stuckOnLocks(stuck sites) sites {
	stuck = stuck.because(suspicion...).where(func(site *summary.Site) bool {
		return site.Stuck.For.Max >= max(abandonedLock, overdueFactor*site.Wait.Max) && ratio(site.Queue.Busy, site.Queue.Occupied) < lightProcs
	})
	if len(stuck.because(summary.Lock)) == 0 {
		return nil
	}
	return stuck.where(func(site *summary.Site) bool { return site.Reason == summary.Lock || s.holdsLock(site) })
}

// holdsLock leaves out Cond.Wait, which releases its lock.
func (s *study) holdsLock(site *summary.Site) bool {
	return site.Reason != summary.Cond && slices.ContainsFunc(site.Stack, s.Source.HoldsLock)
}

func (s *study) guilt(site *summary.Site) int {
	guilt := slices.Index(suspicion, site.Reason)
	if s.holdsLock(site) {
		guilt += len(suspicion)
	}
	if s.hasUserFrame(site) && !caller(site.Stack).Is("testing.") {
		guilt += 2 * len(suspicion)
	}
	return guilt
}

func (s *study) stuckLink(place sites) report.Link {
	does := "waits " + place[0].Reason.String()
	if count := place.stuck().Count; count > 1 {
		does = fmt.Sprintf("%s wait %s", units.Count(count), place[0].Reason)
	}
	if s.holdsLock(place[0]) {
		does += ", holding a lock"
	}
	return report.Link{Location: s.locate(s.lineOf(place[0])), Does: does}
}

func (s *study) deadlockFix(root *summary.Site) string {
	at := position(s.lineOf(root))
	switch holds := s.holdsLock(root); {
	case holds && root.Reason == summary.Lock:
		return fmt.Sprintf("%s takes a lock while it holds one. Take locks in the same order everywhere, and never the same one twice, not even to read.", at)
	case holds:
		return fmt.Sprintf("Release the lock before blocking at %s: the goroutine that would end the wait needs it.", at)
	case root.Reason == summary.Lock:
		return fmt.Sprintf("Find the path that keeps the lock that %s wants: a return without Unlock, or a holder that is blocked itself.", at)
	case caller(root.Stack) != s.lineOf(root) && root.Reason != summary.WaitGroup && s.hasUserFrame(root):
		return fmt.Sprintf("%s at %s waits for something that only the blocked goroutines could give. "+
			"If it has a limit or a pool, don't ask for a slot while holding one.", s.callee(root.Stack), at)
	case root.Reason == summary.Send:
		return fmt.Sprintf("Nobody is left to receive from %s. Receive in another goroutine while sending, or make the send give up when the receiver does.", at)
	case root.Reason == summary.WaitGroup:
		return fmt.Sprintf("The WaitGroup at %s never reaches zero. Look for a path that skips Done, or a copy of it; WaitGroup.Go avoids both.", at)
	}
	return fmt.Sprintf("Nobody is left to end the wait at %s. Close the channel, or Broadcast, when the last producer is done, on every path.", at)
}
