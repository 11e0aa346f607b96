package request

import (
	"maps"
	"slices"
	"time"
)

// wholeRun is the share of the trace from which a task is taken to be the program's run.
const wholeRun = 0.9

// maxHeldTasks is more than any program has tasks around its whole run.
const maxHeldTasks = 10_000

// heldTasks are top-level tasks that have ended, and may yet prove to be no requests.
type heldTasks struct {
	// long ones have lasted for about the whole trace so far. first is the earliest of the others.
	long  []*pending
	first *pending
	// isWork has the names of the tasks that were reported.
	isWork map[string]bool
}

func (r *pending) lastsWholeRun(now time.Duration) bool {
	return float64(r.End-r.Start) >= wholeRun*float64(now)
}

func (f *Finder) endTopLevelTask(r *pending) {
	r.over = true
	delete(f.open, r.handle)
	f.annotations.forget(r)
	held := &f.held
	if r.lastsWholeRun(f.now) && !held.isWork[r.name.task] && !r.Flagged && len(held.long) < maxHeldTasks {
		held.long = append(held.long, r)
	} else {
		f.releaseTask(r)
	}
	f.releaseShortTasks()
}

// releaseShortTasks releases the tasks that the trace has since outgrown, and those that have the name of one.
func (f *Finder) releaseShortTasks() {
	held := &f.held
	for len(held.long) > 0 && (!held.long[0].lastsWholeRun(f.now) || held.isWork[held.long[0].name.task]) {
		f.releaseTask(held.long[0])
		held.long = held.long[1:]
	}
}

// releaseTask reports a task, unless it is the only one so far.
func (f *Finder) releaseTask(r *pending) {
	held := &f.held
	if held.isWork == nil {
		if held.first == nil && !r.Flagged {
			held.first = r
			return
		}
		held.isWork = map[string]bool{}
		if held.first != nil {
			f.releaseTask(held.first)
		}
	}
	held.isWork[r.name.task] = true
	f.end(r)
}

// cutTask closes a task whose end is not in the trace. It counts only if others of its name are requests.
func (f *Finder) cutTask(r *pending) {
	r.cut = !r.Flagged
	r.begun = r.Flagged || f.held.isWork[r.name.task]
	f.end(r)
}

func (f *Finder) finishTasks() {
	long := slices.DeleteFunc(f.held.long, func(r *pending) bool {
		short := !r.lastsWholeRun(f.now)
		if short {
			f.releaseTask(r)
		}
		return short
	})
	for _, r := range long {
		if f.held.isWork[r.name.task] {
			f.releaseTask(r)
		}
	}
	for _, handle := range slices.Sorted(maps.Keys(f.open)) {
		if r := f.open[handle]; r.source == Task {
			f.cutTask(r)
		}
	}
}
