package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

var lockContention = &rule{
	Kind: report.Kind{
		Name:    "lock-contention",
		Problem: "A Mutex or RWMutex costs throughput or tail latency.",
		Detection: "The path goes through a wait for a lock while cores idle, or goroutines spin for it. " +
			"The finding says what the holder was doing, and points at that line.",
		NotReported: "A lock that is taken often but seldom fought over, waits while every core has other work, " +
			"`sync.Once` or a value that is made on first use, and a rate limiter that sleeps under its lock.",
		Fix: "Move the slow part out of the locked section. If the section is already short, split the data, " +
			"or have each goroutine keep its own and merge them.",
		Before: "mu.Lock()\ncache[key] = render(key)\nmu.Unlock()",
		After:  "page := render(key)\nmu.Lock()\ncache[key] = page\nmu.Unlock()",
	},
	claim:  claimLocks,
	check:  stalled(model.Lock, "a lock"),
	hidden: func(a *analysis) bool { return a.lacksSamples() || a.lacksPathOrCores() },
}

// mutex is the waits, the parts of paths and the CPU that belong to one lock.
type mutex struct {
	waits model.Sites
	parts parts
	cpu   model.CPU
}

// claimLocks tells locks apart by who wakes whom, since the trace does not name them.
func claimLocks(a *analysis) []*cause {
	waits := a.Sites.Where(func(site *summary.Site) bool { return a.Role(site) == model.Lock })
	same := tally.Sets[string]{}
	for _, site := range waits {
		for _, wake := range site.Wakes {
			same.Join(model.Caller(site.Stack).Function, model.Caller(wake.Stack).Function)
		}
	}
	var mutexes []*mutex
	byRoot := map[string]*mutex{}
	mutexAt := func(stack summary.Stack) *mutex {
		root := same.Root(model.Caller(stack).Function)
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
	for _, part := range a.queuedAt(model.Lock) {
		paces := part.Kind == report.OnTimer && a.TimerUse(part.Site) == model.Ticker
		if !paces && !a.Source.FillsOnce(a.section(part)) {
			m := mutexAt(part.Queue.Stack)
			m.parts = append(m.parts, part)
		}
	}
	for _, one := range a.CPU.All.On(summary.Contending, summary.Locking) {
		m := mutexAt(one.Stack)
		m.cpu = append(m.cpu, one)
	}
	return each(mutexes, a.contendedLock)
}

func (a *analysis) contendedLock(m *mutex) *cause {
	// A lock's fast path costs more when its cache line is fought over, and that shows in its slow path too.
	contending, locking := m.cpu.On(summary.Contending), m.cpu.On(summary.Locking)
	cpu := slices.Concat(contending, locking.Scaled(min(tally.Ratio(2*contending.Share(), locking.Share()), 1)),
		a.switching(m.waits))
	return &cause{
		parts: m.parts, overlaps: true, cpu: cpu, change: skip(m.waits), accuracy: precise,
		explain: func(f *finding) { a.explainLock(f, m) },
	}
}

// section returns the user's line, in the function that holds a lock or a slot, that leads to a part's time.
// It returns the zero frame if the time is not spent inside one.
func (a *analysis) section(part *model.Part) summary.Frame {
	stack := a.Stack(part)
	if part.Kind == report.Runnable || len(stack) == 0 {
		return summary.Frame{}
	}
	if i := slices.IndexFunc(stack, a.Source.HoldsLock); i >= 0 {
		return a.FrameOf(stack[i:])
	}
	// Otherwise the lock is a library's, or is taken in a helper. The time lies on the way to its release.
	var release *summary.Wake
	for _, wake := range part.Queue.Wakes {
		if wake.Group == part.Group() && (release == nil || wake.Wait > release.Wait) {
			release = wake
		}
	}
	if release != nil {
		if i, j, ok := stack.Fork(release.Stack); ok && stack[i].Line <= release.Stack[j].Line &&
			!a.Source.ReleasedLock(stack[i]) {
			return a.FrameOf(stack[i:])
		}
	}
	return summary.Frame{}
}

func (a *analysis) explainLock(f *finding, m *mutex) {
	// Waking a waiter can cost more than waiting, but the section starts where the lock is taken.
	spinners := a.Lines(m.cpu.Where(func(one model.Spend) bool { return !strings.Contains(lockCall(one.Stack), "Unlock") }))
	if len(spinners.Keys) == 0 {
		spinners = a.Lines(m.cpu)
	}
	waiter, slow := spinners.Top(), f.main != nil && m.cpu.On(summary.Contending).Share() < f.saving/2
	switch {
	case slow:
		waiter = a.LineOf(f.main.Queue)
	case waiter.File == "" && len(m.waits) > 0:
		waiter = a.LineOf(m.waits.Longest())
	}
	f.at(waiter)
	f.formerly("lock-contention", waiter)
	f.Summary = fmt.Sprintf("Goroutines fight over a lock in %s, and spin and queue for it.", model.Name(waiter))
	f.Fix = fmt.Sprintf("Take the lock at %s less often: have each goroutine keep its own data and merge it, "+
		"or split the data over several locks.", model.Position(waiter))
	f.When = a.WhenSpent(m.cpu)
	if len(m.waits) > 0 {
		f.observeWaits(m.waits)
		f.Chain = []report.Link{f.link(m.waits.Longest())}
		defer f.relate("locks at", model.Caller(m.waits.Longest().Stack))
	}
	if !slow {
		return
	}
	f.Summary = fmt.Sprintf("Goroutines wait for a lock in %s while cores idle.", model.Name(waiter))
	section := a.section(f.main)
	if section.File == "" {
		return
	}
	if a.Source.Owner(section) >= a.Source.Owner(waiter) {
		f.at(section)
	}
	f.Summary += fmt.Sprintf(" Most often %s is %s.", f.holder(), a.Doing(f.main))
	f.Chain = nil
	f.followMain()
	f.relate("waits at", waiter)
	f.relate("holder", a.Line(f.main))
	if stack := a.Stack(f.main); slices.ContainsFunc(stack, a.Source.HoldsLock) {
		f.relate("held in", stack[slices.IndexFunc(stack, a.Source.HoldsLock)])
	}
	f.Fix = fmt.Sprintf("Move the work at %s out of the locked section: "+
		"copy what it needs, unlock, and lock again only to store the result.",
		model.Position(section))
	if stack := f.main.Queue.Stack; model.Caller(stack) != waiter && a.Source.Owner(model.Caller(stack)) != source.User ||
		stack.Has("internal/poll.") {
		f.Fix = fmt.Sprintf("The lock is inside %s. Call it less often from %s, with a batch of work in each call, "+
			"or give each goroutine its own instance if they need not share one.", a.Callee(stack), model.Position(waiter))
	}
}

// lockCall returns the outermost method of a mutex that a stack is in.
func lockCall(stack summary.Stack) (method string) {
	for _, frame := range stack {
		if frame.Is(summary.LockCalls...) {
			method = frame.Function
		}
	}
	return method
}
