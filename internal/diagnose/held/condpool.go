package held

import (
	"regexp"
	"slices"
)

// shutsDown matches the functions that wake every waiter because there will be nothing more to wait for.
var shutsDown = regexp.MustCompile(`(?i)\.(close|stop|shutdown|drain|cancel)\w*$`)

// findCondPools turns the Wait and Signal of a Cond into Acquire and Release if it guards a pool: whoever calls the
// function that signals has called one that waits. A queue differs in having a producer that only signals.
func (p *Program) findCondPools() {
	for _, wait := range p.Ops(Wait) {
		cond := wait.Object()
		waits := cond.Ops(Wait)
		signals := slices.DeleteFunc(cond.Ops(Signal), func(op *Op) bool { return shutsDown.MatchString(op.Func.Name) })
		if all(signals, func(signal *Op) bool { return givesBack(signal.Func, waits) }) {
			relabel(waits, Acquire)
			relabel(signals, Release)
		}
	}
}

// givesBack reports whether a function has callers, and each has called a function with one of the waits before.
func givesBack(f *Func, waits []*Op) bool {
	waitsIn := func(f *Func) bool { return slices.ContainsFunc(waits, func(op *Op) bool { return op.Func == f }) }
	tookFirst := func(give *callSite) bool {
		for caller := give.Func; caller != nil; caller = caller.parent {
			if slices.ContainsFunc(caller.calls, func(take *callSite) bool {
				return take.Line <= give.Line && !take.spawns && slices.ContainsFunc(take.callees(), waitsIn)
			}) {
				return true
			}
		}
		return false
	}
	return !waitsIn(f) && all(f.callers, tookFirst)
}
