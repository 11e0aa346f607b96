package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var lockedThread = &rule{
	Kind: report.Kind{
		Name:    "locked-thread",
		Problem: "Each hand-off to a goroutine that is locked to its thread is an OS thread switch.",
		Detection: "A P is passed to one goroutine's own thread, and back, a thousand times a second or more. " +
			"The cost is the share of the run spent on those changes of thread, or of the CPU in the scheduler. " +
			"`schedscope lab switch` measures a locked hand-off on your machine.",
		NotReported: "A locked goroutine that is woken once a frame or once a batch.",
		Fix:         "Send the locked goroutine a batch for each wake-up, or move the calling loop on to its thread. Drop `LockOSThread` if nothing needs it.",
		Before:      "for _, s := range sprites {\n\tonMainThread(func() { draw(s) })\n}",
		After:       "onMainThread(func() {\n\tfor _, s := range sprites {\n\t\tdraw(s)\n\t}\n})",
	},
	find:     findLockedThread,
	explains: []*rule{pingPong, serialStage, lockContention},
}

const (
	// A change of thread costs tens of microseconds, so fewer take only a few percent of the run.
	leastHandoffRate = 1000
	// Its peers show the signature by chance, but on far fewer of their wake-ups.
	leastHandoffShare = 0.3
	// This share of the CPU in the runtime's code for locked threads is proof by itself.
	leastLockedCPU = 0.03
)

func findLockedThread(s *study) []*finding {
	proof := s.cpu.spent.where(func(one spend) bool { return one.Stack.Has("runtime.stoplockedm", "runtime.startlockedm") }).share()
	locks := s.Source.Calls("LockOSThread")
	waits := s.sites.where(func(site *summary.Site) bool {
		group := site.Group
		signature := ratio(group.ThreadHandoffs, group.Delay.Count) >= leastHandoffShare && (proof > 0 || !s.cpu.sampled)
		return site.Reason.Blocks() && s.perSecond(group.Delay.Count) >= leastHandoffRate &&
			(signature || proof >= leastLockedCPU && (group.ThreadHandoffs > 0 || lockedBy(site, locks) != nil))
	})
	if len(waits) == 0 {
		return nil
	}
	if named := waits.where(func(site *summary.Site) bool { return lockedBy(site, locks) != nil }); len(named) > 0 {
		waits = named
	}
	site := slices.MaxFunc(waits, func(a, b *summary.Site) int {
		return cmp.Or(cmp.Compare(a.Group.ThreadHandoffs, b.Group.ThreadHandoffs), cmp.Compare(a.Wait.Count, b.Wait.Count))
	})
	group, groups := site.Group, []*summary.Group{site.Group}
	for _, wake := range s.sitesOf[group].wakes() {
		groups = append(groups, wake.Group)
	}
	// Each wake-up switches to the locked goroutine, and then away from it.
	cost := worst(wallShare(s.ofRun(group.HandoffTime)), cpuShare(s.switchingFor(2*group.Delay.Count)))
	at := s.frameOf(site.Stack)
	wake := s.sitesOf[group].mainWake()
	if wake != nil && !s.hasUserFrame(site) {
		at = s.blame(wake.Group, wake.Stack)
	}
	f := s.newFinding(at, cost, groups)
	if f == nil {
		return nil
	}
	f.When = s.whenStopping("turns", s.sitesOf[group])
	f.Summary = fmt.Sprintf("The goroutine in %s is locked to its thread and woken %s times a second. Each time changes OS threads, which takes %s.",
		name(s.frameOf(site.Stack)), units.About(s.perSecond(group.Delay.Count)), cost)
	f.observe("It runs for %s each turn, after a wait of %s for its thread.", units.Duration(site.Ran.Quantile(0.5)), units.Duration(group.Delay.Quantile(0.5)))
	f.Chain = s.chain(site)
	f.Fix = "Give the locked goroutine a batch of work for each wake-up, or drop LockOSThread if nothing needs it."
	if lock := lockedBy(site, locks); lock != nil {
		f.relate("locked at", *lock)
	} else if len(locks) == 1 {
		f.relate("locked at", locks[0])
	}
	if wake != nil {
		from := s.frameOf(wake.Stack)
		f.relate("woken by", from)
		f.Fix = fmt.Sprintf("From %s, hand the locked goroutine a batch of work at a time, or run the calling loop on its thread. "+
			"If nothing needs the thread, drop LockOSThread.", position(from))
	}
	return []*finding{f}
}

// lockedBy returns the call of LockOSThread that is in a function on the site's stack, if there is one.
func lockedBy(site *summary.Site, locks []summary.Frame) *summary.Frame {
	for i, lock := range locks {
		if slices.ContainsFunc(site.Stack, func(f summary.Frame) bool {
			return f.File == lock.File && f.Line > lock.Line && bareName(f) == bareName(lock)
		}) {
			return &locks[i]
		}
	}
	return nil
}
