package model

import (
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

// Part interprets one of the graph's.
func (m *Model) Part(raw *wakegraph.Part) *Part {
	if known := m.parts[raw]; known != nil {
		return known
	}
	part := &Part{Cause: raw.Cause, IdleCores: max(float64(m.Cores())-tally.Ratio(raw.Busy, raw.Time), 0)}
	m.parts[raw] = part
	part.Kind = m.kindOf(raw.Cause)
	// What a client's own goroutines do is the server's time, unless the runtime held them up.
	for link := range raw.Via.All() {
		if role := m.Role(link.Site); (role == Remote || role == Listen) && !part.ByRuntime() {
			part.Cause = wakegraph.Cause{Via: link.Outer, State: wakegraph.Waiting, Site: link.Site, Endpoint: raw.Endpoint}
			part.Kind = report.OnNetwork
		}
	}
	if part.State == wakegraph.Running || part.Behind != nil {
		part.CPU = m.divideRunning(part.Group(), raw.Samples)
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
	return part
}

// confirmedShare allows for one sample that chance left out.
func (m *Model) confirmedShare(raw *wakegraph.Part) float64 {
	if !m.CPU.Sampled {
		return 1
	}
	samples := 1.0
	for _, count := range raw.Samples {
		samples += count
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
		if cause.Site.Group.Entry.Function == "" || len(cause.Site.Group.Creation) > 0 && !cause.Site.Group.Creation.Has("time.") {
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

// divideRunning shares out some of a group's running by the samples that fell in it. The group's whole profile
// counts as one more sample, so that a stretch that is too short to have any is divided too.
func (m *Model) divideRunning(group *summary.Group, samples map[int32]float64) (cpu CPU) {
	profile := m.byGroup[group]
	if !m.CPU.Sampled { // a few samples still say more than none
		for i := range m.Run.Samples {
			if samples[int32(i)] > 0 && m.Run.Samples[i].Activity != summary.Tracing {
				cpu = append(cpu, Spend{&m.Run.Samples[i], samples[int32(i)], i})
			}
		}
	}
	profile = profile.Where(func(one Spend) bool { return one.Activity != summary.Syscalls })
	whole := profile.Share()
	for _, one := range profile {
		one.Share = one.Share/whole + samples[int32(one.Index)]
		cpu = append(cpu, one)
	}
	return cpu.Scaled(tally.Ratio(1-m.CPU.tracingOf[group], cpu.Share()))
}
