package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var lockContention = &rule{
	Kind: report.Kind{
		Name:    "lock-contention",
		Problem: "A Mutex or RWMutex costs throughput or tail latency.",
		Detection: "Goroutines wait for a lock while Ps idle, spin for it, or are held up by it for 10 ms or more. The cost is the worst of the three: " +
			"the share of the run that the idle Ps could have saved, the share of the CPU, or the p99 of the waits that blocked. " +
			"The finding says what the holder was doing.",
		NotReported: "A lock that is taken often but seldom fought over, waits while every P has other work, and `sync.Once`. A value that is made under a lock on first use is low at most.",
		Fix:         "Move the slow part out of the locked section. If the section is already short, split the data, or have each goroutine keep its own and merge them.",
		Before:      "mu.Lock()\ncache[key] = render(key)\nmu.Unlock()",
		After:       "page := render(key)\nmu.Lock()\ncache[key] = page\nmu.Unlock()",
	},
	find:         findLockContention,
	explains:     []*rule{serialStage, ioWait, pingPong},
	needsSamples: true,
	needsCores:   true,
}

const (
	// Fewer waits are an episode, such as start-up, and not how the program runs.
	leastWaits = 20
	// Long waits count against a lock only if Ps idled this much meanwhile; if not, the holder was just queueing for a P.
	leastIdleShare = 0.25
	// With less spinning than this the lock is free when it is wanted, and its plain cost is not contention.
	leastSpinShare = 0.05
	// A section shorter than this has nothing slow to move out.
	shortSection = 2 * time.Microsecond
	// Nor has one whose waiters are woken as soon as this.
	shortWait = 10 * time.Microsecond
	// A free P that takes longer than this to pick up a woken goroutine was held up by the system.
	slowestPickUp = 200 * time.Microsecond
)

var unlockCalls = []string{"sync.(*Mutex).Unlock", "sync.(*RWMutex).Unlock", "sync.(*RWMutex).RUnlock", "internal/sync.(*Mutex).Unlock"}

// mutex is the waits and the CPU samples that belong to one lock.
type mutex struct {
	waits sites
	spent spending
}

// findLockContention tells locks apart by who wakes whom, since the trace does not name them.
func findLockContention(s *study) []*finding {
	waits := s.sites.because(summary.Lock).where(func(site *summary.Site) bool { return !site.Stack.Has("sync.(*Once).") })
	same := unions[string]{}
	for _, site := range waits {
		for _, wake := range site.Wakes {
			same.join(caller(site.Stack).Function, caller(wake.Stack).Function)
		}
	}
	var mutexes []*mutex
	byRoot := map[string]*mutex{}
	mutexAt := func(stack summary.Stack) *mutex {
		root := same.root(caller(stack).Function)
		if byRoot[root] == nil {
			byRoot[root] = &mutex{}
			mutexes = append(mutexes, byRoot[root])
		}
		return byRoot[root]
	}
	for _, site := range waits {
		m := mutexAt(site.Stack)
		m.waits = append(m.waits, site)
	}
	for _, one := range s.cpu.spent.on(summary.Contending, summary.Locking) {
		m := mutexAt(one.Stack)
		m.spent = append(m.spent, one)
	}
	return each(mutexes, s.judgeMutex)
}

func (s *study) judgeMutex(m *mutex) *finding {
	waits := m.waits.waits()
	var idle, waking, spinning, tail float64
	if waits.Count >= leastWaits {
		waking = s.lostToWaking(m.waits)
		idle = s.winnable(m.waits) + waking
	}
	if m.spent.on(summary.Contending).share() >= leastSpinShare && !s.cpu.idle {
		spinning = m.spent.share() + s.switchingFor(waits.Count)
	}
	stall := time.Duration(cutoff(report.P99Seconds).Medium * float64(time.Second))
	if waits.Above(stall) >= leastWaits/2 && idleShare(m.waits.queue()) >= leastIdleShare {
		tail = waits.Quantile(0.99).Seconds()
	}
	cost := worst(wallShare(idle), cpuShare(spinning), report.Cost{Metric: report.P99Seconds, Value: tail})
	if severity(s.unstretched(cost)) == "" {
		return nil
	}

	// Waking a waiter can cost more than waiting, but the section starts where the lock is taken.
	lines := s.lines(m.spent.where(func(one spend) bool { return !one.Stack.Has(unlockCalls...) }))
	if len(lines.keys) == 0 && len(m.waits) == 0 {
		lines = s.lines(m.spent)
	}
	waiter := lines.top()
	if len(m.waits) > 0 && (cost.Metric != report.CPUShare || waiter.File == "") {
		waiter = s.lineOf(m.waits.longest())
	}
	holding := s.whileHolding(m.waits)
	holder, held := s.mainTask(holding)
	brief := cost.Metric == report.WallShare && waking > idle/2 && waits.Quantile(0.5) < shortWait
	slow := cost.Metric != report.CPUShare && !brief && holder.time > 0 && (holder.site != nil || held > shortSection*time.Duration(waits.Count))
	at := waiter
	if slow && holder.entry.Function != waiter.Function && s.Source.Owner(holder.entry) >= s.Source.Owner(waiter) {
		at = holder.entry
	}
	groups := m.waits.groups()
	for _, wake := range m.waits.wakes() {
		if !slices.Contains(groups, wake.Group) {
			groups = append(groups, wake.Group)
		}
	}
	f := s.newFinding(at, cost, groups)
	if f.When = s.whenWaiting(m.waits); cost.Metric == report.CPUShare {
		f.When = s.whenSpent(m.spent)
	}
	f.Summary = fmt.Sprintf("Goroutines fight over a lock in %s, and spinning and queueing for it takes %s.", name(waiter), cost)
	if cost.Metric != report.CPUShare {
		f.Summary = fmt.Sprintf("Goroutines wait for a lock in %s while Ps idle, which costs %s.", name(waiter), cost)
	}
	f.relate("waits at", waiter)
	if len(m.waits) > 0 {
		site := m.waits.longest()
		f.observe("%s blocked, for %s at the median and %s at p99; there was a waiter for %s of the run.", units.Plural(waits.Count, "call"),
			units.Duration(waits.Quantile(0.5)), units.Duration(waits.Quantile(0.99)), units.Percent(s.ofRun(s.occupied(m.waits))))
		if brief {
			f.observe("Most of the loss comes after the wait, while a woken goroutine is ready and an idle P has yet to pick it up.")
		}
		f.relate("locks at", caller(site.Stack))
		f.Chain = []report.Link{s.link(site)}
	}
	f.Fix = fmt.Sprintf("Hold the lock at %s less: shorten the section, have each goroutine keep its own data and merge it, or split the data over several locks.", position(waiter))
	if holder.time > 0 {
		f.Summary += fmt.Sprintf(" Most often the holder %s.", s.describe(holder))
		f.Chain = append(f.Chain, s.taskChain("the holder", holder)...)
		f.relate("holder", s.frameOf(holder.stack))
	}
	if slow {
		f.Fix = s.slowHolderFix(holder, m.waits.longest())
	}
	if slow && s.Source.FillsOnce(holder.entry) {
		f.atMost(report.Low)
		f.Fix = fmt.Sprintf("The lock is held while %s makes a value on first use, and a shorter section won't help those who need it. Make that work faster, or start it earlier.", position(holder.entry))
	}
	return f
}

// lostToWaking is the share of the run that would be saved if woken waiters had started at once. Unlock queues
// a waiter on its own P, and an idle P is slow to take it, so with a short section this far outlasts the wait.
func (s *study) lostToWaking(waits sites) float64 {
	var lost time.Duration
	for _, site := range waits {
		lost += min(site.WakeLatencyWithIdleP, time.Duration(site.Wait.Count)*slowestPickUp)
	}
	return ratio(lost, lost+max(s.Run.Busy, s.Run.Duration))
}

func (s *study) slowHolderFix(holder task, waiting *summary.Site) string {
	if library := s.callee(waiting.Stack); caller(waiting.Stack) != s.lineOf(waiting) && library != "" {
		return fmt.Sprintf("The lock is inside %s. Call it less often from %s, with a batch of work in each call, or give each goroutine its own instance if they need not share one.",
			library, position(s.lineOf(waiting)))
	}
	return fmt.Sprintf("Move the work at %s out of the locked section: copy what it needs, unlock, and lock again only to store the result.", position(holder.entry))
}
