package model

import (
	"cmp"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Stack returns where a part's time went: the stack of its wait, or the one that it ran in most.
func (m *Model) Stack(part *Part) summary.Stack { return part.stack }

func (m *Model) mainStack(part *Part) summary.Stack {
	if part.State == wakegraph.Unborn && part.Via != nil {
		return part.Via.Site.Stack
	}
	if len(part.CPU) == 0 {
		if part.Site == nil {
			return nil
		}
		return part.Site.Stack
	}
	lines := m.Lines(part.CPU)
	var top Spend
	hottest := lines.Top()
	for _, one := range part.CPU {
		if one.Share > top.Share && len(one.Stack) > 0 && m.SampleLine(one.Sample) == hottest {
			top = one
		}
	}
	if top.Sample == nil {
		return nil
	}
	return top.Stack
}

// Line returns the user's line for a part's Stack.
func (m *Model) Line(part *Part) summary.Frame { return m.Blame(part.Group(), m.Stack(part)) }

// What words a part's wait, where that says more than its kind. It returns "" for running.
func (m *Model) What(part *Part) string {
	site := part.Site
	switch {
	case part.State == wakegraph.Idle:
		return "with nothing to do"
	case site == nil, part.Kind == report.Running, part.Kind == report.Runnable, part.Kind == report.InGC:
		return ""
	case part.IsDeadline():
		return "waiting out a context's deadline"
	case part.State == wakegraph.Unborn:
		return "waiting for a time.AfterFunc"
	case part.Kind == report.StopTheWorld:
		return "stopped by " + cmp.Or(m.RuntimeCall(site.Stack), "the runtime")
	case part.Kind == report.InSyscall:
		return "in " + cmp.Or(m.SyscallName(site.Stack), "a syscall")
	case m.Role(site) == Dial:
		return "making a connection"
	case site.Stack.Has("database/sql.", "github.com/jackc/pg") && part.Kind == report.OnNetwork:
		return "waiting for the database"
	case m.Role(site) == Remote, site.Reason == summary.Network && site.Stack.Has("net/http.(*persistConn).readLoop"):
		return "waiting for a server's answer"
	case part.Kind == report.OnTimer:
		return [...]string{
			Ticker: "waiting for a ticker or rate limiter", Pause: "sleeping", Poll: "sleeping between polls",
			Retry: "sleeping before a retry", Timeout: "waiting out a timer",
		}[m.TimerUse(site)]
	case site.Reason.Blocks():
		return "waiting " + site.Reason.String()
	}
	return ""
}

// RuntimeCall names the function of the runtime's packages that other code called.
func (m *Model) RuntimeCall(stack summary.Stack) (name string) {
	for _, frame := range stack {
		if !frame.Is("runtime.", "runtime/", "syscall.") {
			break
		}
		name = Name(frame)
	}
	return name
}

// SyscallName names the call that a syscall's stack makes.
func (m *Model) SyscallName(stack summary.Stack) string {
	for _, frame := range stack {
		if _, function, isC := strings.Cut(frame.Function, "._Cfunc_"); isC {
			return "C." + function
		}
		if !frame.Is("runtime.", "syscall.Syscall", "syscall.syscall", "syscall.RawSyscall") {
			return Name(frame)
		}
	}
	return ""
}

// Doing words a part to follow "is" or "are".
func (m *Model) Doing(part *Part) string {
	stack := m.Stack(part)
	switch {
	case part.Kind == report.Running && len(stack) > 0:
		return "computing in " + cmp.Or(m.Callee(stack), Name(m.FrameOf(stack)))
	case part.Kind == report.Running:
		return "computing"
	case part.Kind == report.Runnable:
		return "waiting to be scheduled"
	}
	return cmp.Or(m.What(part), "waiting")
}

// Holder names the endpoint or the background job that spent a part's time while the subject queued, or returns "".
func (m *Model) Holder(part *Part) string {
	if part.Queue == nil && part.Behind == nil || part.Queue == part.Site && part.Behind == nil || part.Kind == report.InGC {
		return ""
	}
	if part.State == wakegraph.Unborn {
		return ""
	}
	if part.Endpoint != 0 {
		return m.Latency.Names[part.Endpoint]
	}
	frames := m.UserFrames(m.Stack(part))
	switch {
	case len(frames) > 0 && (part.Behind != nil || part.Group() != part.Queue.Group && m.Role(part.Queue) != Pool):
		return m.jobName(part.Group(), frames[len(frames)-1])
	case part.Behind != nil, m.Role(part.Queue) > Pool:
		return ""
	case len(frames) > 0 && m.Subject == report.RequestsSubject:
		return m.jobName(part.Group(), frames[len(frames)-1])
	}
	return AnotherCaller
}

// AnotherCaller is the Holder of a lock or a slot that the subject's own peers hold.
const AnotherCaller = "another caller"

// jobName names a goroutine by the outermost function of the user's in it. A closure's number would say nothing.
func (m *Model) jobName(group *summary.Group, outermost summary.Frame) string {
	if starts := m.UserFrames(group.Creation); Declared(outermost) != outermost.Function && len(starts) > 0 &&
		!group.Entry.Is("net/http.") {
		return "a goroutine from " + Position(starts[0])
	}
	return units.Function(outermost.Function)
}
