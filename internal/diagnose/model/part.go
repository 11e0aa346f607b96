package model

import (
	"maps"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

// Part is one cause on a critical path.
type Part struct {
	wakegraph.Cause
	// Kind is State in the words of a report.
	Kind report.State
	// Queue is the innermost wait on the way in which a goroutine queued, or nil. Taking that wait away saves
	// the part's time, whatever lies outside it.
	Queue *summary.Site
	// IdleCores is the mean number that were free meanwhile.
	IdleCores float64
	// CPU divides the running that it stands for, and adds up to 1 with the tracer's share. It is empty for a wait.
	CPU CPU
	// Confirmed is the share of that running which samples bear out. The rest may be time off the CPU.
	Confirmed float64

	stack summary.Stack // see Model.Stack
}

// Spent is the time of one part.
type Spent struct {
	*Part
	Time  time.Duration
	steps float64
}

// Group returns whose time it was.
func (p *Part) Group() *summary.Group {
	switch {
	case p.Behind != nil:
		return p.Behind
	case p.Site != nil:
		return p.Site.Group
	}
	return nil
}

// ByRuntime reports whether it was the GC, a stop of the world or another's long run that took the time.
func (p *Part) ByRuntime() bool {
	return p.Kind == report.InGC || p.Kind == report.StopTheWorld || p.Behind != nil
}

// IsDeadline reports whether it was a wait for a context to time out.
func (p *Part) IsDeadline() bool {
	return p.State == wakegraph.Unborn && p.Site.Group.Entry.Is("context.")
}

// Part interprets a part of a request's path.
func (m *Model) Part(raw *wakegraph.Part) *Part {
	if m.parts[raw] == nil {
		m.parts[raw] = m.newPart(raw, false)
	}
	return m.parts[raw]
}

func (m *Model) newPart(raw *wakegraph.Part, ofRun bool) *Part {
	part := &Part{Cause: raw.Cause, IdleCores: max(float64(m.Cores())-tally.Ratio(raw.Busy, raw.Time), 0)}
	part.Kind = m.kindOf(raw.Cause)
	// What a client's own goroutines do is the server's time, unless the runtime held them up.
	for link := range raw.Via.All() {
		if role := m.Role(link.Site); (role == Remote || role == Listen) && !part.ByRuntime() {
			part.Cause = wakegraph.Cause{Via: link.Outer, State: wakegraph.Waiting, Site: link.Site, Endpoint: raw.Endpoint}
			part.Kind = report.OnNetwork
		}
	}
	if link := m.fillsBatch(part); link != nil {
		part.Cause = wakegraph.Cause{Via: link.Outer, State: wakegraph.Waiting, Site: link.Site}
		part.Kind = report.OnTimer
	}
	if part.State == wakegraph.Running || part.Behind != nil {
		part.CPU = m.divideRunning(part.Group(), raw.Samples, ofRun)
		part.Confirmed = m.confirmedShare(raw)
	}
	if part.Site != nil && part.Kind != report.OnTimer && m.Role(part.Site).Queues() {
		part.Queue = part.Site
	}
	for link := range part.Via.All() {
		if part.Queue == nil && m.Role(link.Site).Queues() {
			part.Queue = link.Site
		}
	}
	part.stack = m.mainStack(part)
	return part
}

// fillsBatch returns the wait of a batcher for its next item, if that leads to a part in which the item has yet to
// arrive. The batch's callers are then held by its timer, whether or not that gets to fire.
func (m *Model) fillsBatch(part *Part) *wakegraph.Chain {
	if part.State != wakegraph.Waiting || m.Role(part.Site) != Listen && m.TimerUse(part.Site) != Ticker {
		return nil
	}
	for link := range part.Via.All() {
		awaited := link.Outer != nil && m.Role(link.Outer.Site) == Answer
		if awaited && m.Role(link.Site) == NextItem && m.TimerUse(link.Site) == Timeout {
			return link
		}
	}
	return nil
}

// confirmedShare allows for one sample that chance left out.
func (m *Model) confirmedShare(raw *wakegraph.Part) float64 {
	if !m.CPU.Sampled {
		return 1
	}
	samples := 1.0
	for _, index := range slices.Sorted(maps.Keys(raw.Samples)) {
		samples += raw.Samples[index]
	}
	return min(samples/(float64(m.CPU.Samples)*tally.Ratio(raw.Time, m.Run.Busy+m.Run.SchedulerTime)), 1)
}

func (m *Model) kindOf(cause wakegraph.Cause) report.State {
	switch cause.State {
	case wakegraph.Running:
		return report.Running
	case wakegraph.Assisting:
		return report.InGC
	case wakegraph.InSyscall:
		return report.InSyscall
	case wakegraph.Unborn:
		if cause.Site.Group.Entry.Function == "" ||
			len(cause.Site.Group.Creation) > 0 && !cause.Site.Group.Creation.Has("time.") {
			return report.OtherState
		}
		return report.OnTimer
	case wakegraph.Unknown:
		return report.OtherState
	case wakegraph.Runnable:
		if cause.Behind != nil && cause.Behind.Entry.Is("runtime.gcBgMarkWorker", "runtime.bgsweep") {
			return report.InGC
		}
		return report.Runnable
	}
	switch site := cause.Site; {
	case site.Reason == summary.WorldPause, site.Stack.Has("runtime.stopTheWorld") && site.Reason == summary.Internal:
		return report.StopTheWorld
	case site.Reason == summary.GCPause, site.Reason == summary.GCWait:
		return report.InGC
	case site.Reason == summary.Network, m.Role(site) == Remote:
		return report.OnNetwork
	case m.TimerUse(site) != NoTimer:
		return report.OnTimer
	case site.Reason == summary.Lock:
		return report.OnLock
	case site.Reason.HandsOver():
		return report.OnChannel
	}
	return report.OtherState
}

// divideRunning shares out some of a group's running by the samples that fell in it. On the run's path the group's
// whole profile counts as one more sample, so that a stretch that is too short to have any is divided too. For a
// request that one has no stack, since the group also serves other endpoints.
func (m *Model) divideRunning(group *summary.Group, samples map[int32]float64, ofRun bool) (cpu CPU) {
	for _, index := range slices.Sorted(maps.Keys(samples)) {
		if sample := &m.Run.Samples[index]; sample.Activity != summary.Tracing && sample.Activity != summary.Syscalls {
			cpu = append(cpu, Spend{sample, samples[index], int(index)})
		}
	}
	var prior CPU
	if ofRun {
		prior = m.byGroup[group].Where(func(one Spend) bool { return one.Activity != summary.Syscalls })
	}
	if len(prior) == 0 {
		prior = CPU{{&summary.Sample{Group: group}, 1, -1}}
	}
	cpu = append(cpu, prior.Scaled(tally.Ratio(1, prior.Share()))...)
	return cpu.Scaled(tally.Ratio(1-m.CPU.tracingOf[group], cpu.Share()))
}
