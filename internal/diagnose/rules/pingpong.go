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

var pingPong = &rule{
	Kind: report.Kind{
		Name:    "ping-pong",
		Problem: "Goroutines take turns one item at a time.",
		Detection: "Goroutines that wake each other switch at least 10,000 times a second, and run for microseconds each turn. " +
			"The cost is the share of the CPU in the scheduler and in their channel operations. " +
			"`schedscope lab switch mqtt` measures a hand-off on your machine, alone and in a real client.",
		NotReported: "A server that switches as often while it keeps its Ps busy with real work, and a pipeline whose items take long enough to pay for their hand-over.",
		Fix: "Hand over many items at once, or call the other side directly. Where the sender needs no answer, `chans.Queue` from kit makes the batches for it. If the goroutines never run at the same time, " +
			"GOMAXPROCS=1 saves waking a second P for each item, and caps the process at one core.",
		Before: "for _, row := range rows {\n\tout <- row\n}",
		After:  "for batch := range slices.Chunk(rows, 256) {\n\tout <- batch\n}",
	},
	find: findPingPong,
}

const (
	// A switch costs about a microsecond, so fewer than this take under 1% of a core.
	leastTurnRate = 10_000
	// Runs that last longer pay for their switch many times over.
	longestTurn = 50 * time.Microsecond
	// A wait for the network that is this short was for a peer on this machine.
	quickTrip = 500 * time.Microsecond
	// With up to this many Ps busy the goroutines hardly overlap, so each switch is on the critical path.
	turnTakingProcs = 1.45
	// When they do overlap, or the scheduler's share is only an estimate, it has to be this large.
	parallelSwitchShare = 0.30
	// Channel operations with less switching than this are the price of a buffered queue, not of taking turns.
	leastSwitchShare = 0.06
	// One P has to run everything else too, so it is offered only to a ring that makes this share of all switches.
	wholeProgram = 0.6
)

func findPingPong(s *study) []*finding {
	quick := s.sites.where(func(site *summary.Site) bool {
		handsOver := site.Reason.HandsOver() && site.Woken() > site.External() ||
			site.Reason == summary.Network && site.Requests > 0 && site.Wait.Quantile(0.5) < quickTrip
		return handsOver && site.Ran.Quantile(0.5) < longestTurn && s.perSecond(site.Group.Delay.Count) >= leastTurnRate/100
	})
	// The network hides who woke whom, so all who wait for it count as one ring.
	rings := unions[*summary.Group]{}
	for _, site := range quick {
		if site.Reason == summary.Network {
			rings.join(nil, site.Group)
		}
		var wakers tally[*summary.Group]
		for _, wake := range site.Wakes {
			wakers.add(wake.Group, float64(wake.Count))
		}
		for _, waker := range wakers.keys {
			if wakers.share(waker) >= dominantShare {
				rings.join(site.Group, waker)
			}
		}
	}
	return each(partition(quick, func(site *summary.Site) *summary.Group { return rings.root(site.Group) }), s.judgeRing)
}

func (s *study) judgeRing(ring sites) *finding {
	turns, groups := ring.turns(), ring.groups()
	switching := s.switchingFor(turns.Count)
	share := switching + s.cpu.spent.on(summary.Channels).by(groups...).share()
	takesTurns := s.busyProcs() <= turnTakingProcs
	if s.perSecond(turns.Count) < leastTurnRate || switching < leastSwitchShare || (!takesTurns || !s.cpu.sampled) && share < parallelSwitchShare {
		return nil
	}
	start := s.ringStart(ring)
	f := s.newFinding(s.lineOf(start), cpuShare(share), groups)
	if f == nil {
		return nil
	}
	f.When = s.whenStopping("turns", ring)
	f.Summary = fmt.Sprintf("%s take turns %s times a second, running %s each turn, and handing over takes %s of the CPU.",
		units.Plural(max(ring.atOnce(), 2), "goroutine"), units.About(s.perSecond(turns.Count)), units.Duration(turns.Quantile(0.5)), units.Percent(share))
	f.observe("They make %s of all switches, with %.1f of %d Ps busy.", units.Percent(s.ofSwitches(turns.Count)), s.busyProcs(), s.Run.Procs)
	f.Chain = s.chain(start)
	if wake := (sites{start}).mainWake(); wake != nil {
		f.relate("woken by", s.frameOf(wake.Stack))
	}
	f.relate("blocks in", caller(start.Stack))

	at := s.lineOf(start)
	f.Fix = fmt.Sprintf("Hand over a batch of items at %s instead of one, or do both sides' work in one goroutine. If the sender needn't wait for each answer, kit's chans.Queue makes the batches.", position(at))
	if callee := s.callee(start.Stack); callee != "" && caller(start.Stack) != at {
		f.Fix = fmt.Sprintf("The hand-over is inside %s. Give it more work with each call from %s, if it has a way to take a batch.", callee, position(at))
	}
	if takesTurns && s.Run.Procs > 1 && s.ofSwitches(turns.Count) >= wholeProgram {
		f.Try = map[string]string{"GOMAXPROCS": "1"}
		f.Fix += " With no change to the code, GOMAXPROCS=1 may help; it caps the process at one core."
	}
	return f
}

// ringStart picks the site to show first: a busy one in the user's code, and
// of those the sender's, since that is where a batch would be made.
func (s *study) ringStart(ring sites) *summary.Site {
	if theirs := ring.where(s.hasUserFrame); len(theirs) > 0 {
		ring = theirs
	}
	weight := func(line sites) int {
		if site := line.busiest(); site.Reason == summary.Send || sentFirst(site) {
			return 3 * line.turns().Count
		}
		return 2 * line.turns().Count
	}
	return slices.MaxFunc(s.byLine(ring), func(a, b sites) int { return cmp.Compare(weight(a), weight(b)) }).busiest()
}
