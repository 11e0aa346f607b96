package profiles

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	lockContention = "lock-contention"
	poolLimit      = "pool-limit"
	serialStage    = "serial-stage"

	waitingForDatabase = "waiting for a database connection"
)

func useOfUnlock(stack callstack.Stack) use {
	if !stack.Has("sync.", "internal/sync.") {
		return use{report.OnLock, "waiting for the runtime's own locks", ""}
	}
	return use{report.OnLock, "waiting for the lock that is released here", lockContention}
}

func (a *analysis) useOfWait(stack callstack.Stack) use {
	at := a.blame(stack)
	ops := a.program.OpsAt(a.place(at))
	does := func(kind held.Kind) bool {
		return slices.ContainsFunc(ops, func(op *held.Op) bool { return op.Kind == kind })
	}
	top := stack[:min(1, len(stack))]
	switch {
	case slices.ContainsFunc(stack, callstack.Frame.Tooling), stack.Has("net/http/pprof."):
		return use{}
	case top.Has(summary.LockCalls...):
		return use{report.OnLock, "", lockContention}
	case stack.Has("database/sql.(*DB).conn") && !stack.Has("database/sql.(*DB).connection"),
		stack.Has("github.com/jackc/puddle"):
		return use{report.OnChannel, waitingForDatabase, poolLimit}
	case does(held.Acquire), stack.Has("golang.org/x/sync/semaphore."):
		return use{report.OnChannel, "waiting for a slot of a semaphore", poolLimit}
	case summary.Stack(stack).AwaitsServer(), stack.Has("google.golang.org/grpc.(*ClientConn).Invoke"):
		return use{report.OnNetwork, "waiting for a server's answer", ""}
	case top.Has("runtime.chansend"), does(held.Send):
		return use{report.OnChannel, "waiting to send", serialStage}
	case at.File == "" || a.tree.Owner(at) != source.User, top.Has("sync.(*Cond)."):
		return use{}
	case top.Has("sync.(*WaitGroup)."):
		return use{report.OtherState, "waiting for a WaitGroup", ""}
	case slices.ContainsFunc(ops, a.program.Repeats), len(ops) == 0 && !stack.Has("net/http.(*conn).serve"):
		return use{}
	}
	return use{report.OnChannel, "waiting to receive", ""}
}

// rate judges a wait by the mean number of goroutines in it, or else by its sum, since the profile has no length.
func (t *tally) rate(wait time.Duration) (report.Cost, report.Severity) {
	cost := report.Cost{Metric: report.WaitSeconds, Value: wait.Seconds()}
	const lowWaiters, mediumWaiters, highWaiters = 0.1, 0.5, 4
	switch waiters := float64(wait) / float64(max(t.Duration, 1)); {
	case float64(wait) < minShare*float64(t.total):
	case t.Duration == 0 && wait >= time.Second:
		return cost, report.Medium
	case t.Duration == 0 && wait >= time.Second/10:
		return cost, report.Low
	case t.Duration == 0:
	case waiters >= highWaiters:
		return cost, report.High
	case waiters >= mediumWaiters:
		return cost, report.Medium
	case waiters >= lowWaiters:
		return cost, report.Low
	}
	return cost, ""
}

// minShare keeps the lesser sites of a profile from being findings of their own.
const minShare = 0.1

func (t *tally) describe(s *site) string {
	text := fmt.Sprintf("%s in all, %s of the %s profile",
		units.Duration(s.time), units.Percent(float64(s.time)/float64(t.total)), t.Kind)
	if t.Duration > 0 {
		return fmt.Sprintf("%s. That is %s goroutines at a time, over its %s.",
			text, units.About(float64(s.time)/float64(t.Duration)), units.Duration(t.Duration))
	}
	return text + "."
}

func (a *analysis) noteNoLength(t *tally) {
	if t.Duration == 0 {
		a.note("A mutex or block profile sums all waits since the process started, and does not say how long ago that was. " +
			"Fetch it with ?seconds=30 to learn whether they matter now.")
	}
}

// findHolders reports the lines whose Unlock ended the most waiting.
func (a *analysis) findHolders() {
	if a.mutex == nil {
		return
	}
	for _, s := range a.mutex.sites {
		cost, severity := a.mutex.rate(s.time)
		if s.kind == "" || severity == "" {
			continue
		}
		f := a.newFinding(lockContention, s, cost, severity)
		f.Summary = fmt.Sprintf("Others waited while %s held the lock that it releases here: %s",
			units.Function(s.at.Function), a.mutex.describe(s))
		f.Fix = "Hold the lock for less time: copy what is needed, release it, and then do the work."
		f.Evidence = append(f.Evidence,
			fmt.Sprintf("It was released %s with others waiting, who had waited %s together each time, on average.",
				units.Plural(int(s.count), "time"), units.Duration(s.time/time.Duration(s.count))))
		a.relateHolder(&f, s)
		a.add(f)
		a.noteNoLength(a.mutex)
	}
	if a.mutex.Duration > 0 && len(a.Findings) == 0 {
		a.Fine = append(a.Fine, lockContention)
	}
}

// releasedAt returns the lock that a line lets go of: the one that it names, or else the last that was taken.
func (a *analysis) releasedAt(frame callstack.Frame) (hold held.Hold, found bool) {
	at := a.place(frame)
	for _, h := range a.program.Holds([]held.Place{at}) {
		if h.Op.Kind != held.Lock && h.Op.Kind != held.RLock {
			continue
		}
		hold, found = h, true
		if slices.ContainsFunc(a.program.OpsAt(at), func(op *held.Op) bool { return op.Object() == h.Op.Object() }) {
			break
		}
	}
	return hold, found
}

// relateHolder moves a finding to where the lock is taken, since a deferred Unlock is charged to a return that says
// nothing. It adds what the other profiles say of the holder and the waiters.
func (a *analysis) relateHolder(f *report.Finding, s *site) {
	var lock *held.Object
	if hold, ok := a.releasedAt(s.at); ok {
		lock = hold.Op.Object()
		f.Related = []report.Related{{Role: "releases the lock", Location: f.Location}}
		f.Location = a.tree.Locate(callstack.Frame{Function: s.at.Function, File: s.at.File, Line: hold.Since.Line})
		f.Summary = strings.Replace(f.Summary, "releases here", "takes here", 1)
	}
	if a.block != nil {
		i := slices.IndexFunc(a.block.sites, func(waiter *site) bool {
			ops := a.program.OpsAt(a.place(waiter.at))
			return waiter.kind == lockContention && (lock == nil || len(ops) == 0 || ops[0].Object() == lock)
		})
		if i >= 0 {
			f.Related = append(f.Related, report.Related{Role: "waits longest", Location: a.tree.Locate(a.block.sites[i].at)})
		}
	}
	if a.cpu != nil {
		var inside time.Duration
		for _, sample := range a.cpu.Samples {
			if sample.Stack.Has(s.at.Function) {
				inside += sample.Time
			}
		}
		f.Evidence = append(f.Evidence, fmt.Sprintf("%s has %s of the CPU profile, with what it calls.",
			units.Function(s.at.Function), units.Percent(float64(inside)/float64(max(a.cpu.total, 1)))))
	}
}

// findWaits reports the longest waits of a block profile. It has those who wait, and not whom they wait for.
func (a *analysis) findWaits() {
	if a.block == nil {
		return
	}
	for _, s := range a.block.sites {
		cost, severity := a.block.rate(s.time)
		if s.kind == "" || severity == "" || s.kind == lockContention && a.mutex != nil {
			continue
		}
		f := a.newFinding(s.kind, s, cost, severity)
		who := units.Function(s.at.Function)
		switch s.kind {
		case lockContention:
			f.Summary = fmt.Sprintf("%s waited for a lock here: %s", who, a.block.describe(s))
			f.Fix = "Add a mutex profile, which names the holder. Then shorten what that does under the lock."
		case poolLimit:
			f.Summary = fmt.Sprintf("%s spent its time %s: %s", who, s.what, a.block.describe(s))
			f.Fix = "Raise the limit, if what is behind it can take more, or hold each for less time."
		default:
			f.Summary = fmt.Sprintf("%s waited for a receiver here: %s", who, a.block.describe(s))
			f.Fix = "If the receivers set the pace by mistake, add some or make them faster. A trace shows whether they do."
		}
		// A producer that waits for its workers, or a batch for its semaphore, is often meant to.
		if s.kind == serialStage || s.kind == poolLimit && s.what != waitingForDatabase {
			f.Severity = report.Low
		}
		f.Evidence = append(f.Evidence,
			fmt.Sprintf("%s, of %s on average.", units.Plural(int(s.count), "wait"),
				units.Duration(s.time/time.Duration(s.count))))
		a.add(f)
		a.noteNoLength(a.block)
	}
}
