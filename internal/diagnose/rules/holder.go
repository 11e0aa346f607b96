package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// task is one way in which goroutines spend their time: running at a line, or waiting at a site.
type task struct {
	stack summary.Stack
	site  *summary.Site // nil for running
	time  time.Duration
	// entry is the user's line, in the function that holds a lock or resource, that leads to the task.
	entry summary.Frame
}

// tasksOf lists what a group does, other than wait for its peers.
func (s *study) tasksOf(group *summary.Group) (tasks []task) {
	for _, site := range s.sitesOf[group].because(summary.Sleep, summary.Network, summary.Syscall, summary.Select, summary.Receive, summary.Send) {
		tasks = append(tasks, task{stack: site.Stack, site: site, time: site.Queue.Total})
	}
	running := s.cpu.spent.by(group).where(func(one spend) bool { return one.Activity != summary.Syscalls })
	total := running.share()
	for _, one := range running {
		if one.Activity != summary.Contending && one.Activity != summary.Locking && one.Activity != summary.Switching {
			tasks = append(tasks, task{stack: one.Stack, time: time.Duration(ratio(one.share, total) * float64(group.Running))})
		}
	}
	return tasks
}

// whileHolding lists what goroutines did between getting what the queue waits
// for and giving it up. The trace does not say; the order of lines in their stacks does.
func (s *study) whileHolding(queue sites) (held []task) {
	for _, releases := range partition(queue.wakes(), func(w *summary.Wake) *summary.Group { return w.Group }) {
		acquires := queue.where(func(site *summary.Site) bool { return site.Group == releases[0].Group })
		acquires = heaviest(acquires, func(site *summary.Site) time.Duration { return site.Queue.Total })
		releases = heaviest(releases, func(wake *summary.Wake) time.Duration { return wake.Wait })
		for _, t := range s.tasksOf(releases[0].Group) {
			if slices.Contains(queue, t.site) {
				continue
			}
			for _, release := range releases {
				if i, _, ok := t.stack.Fork(release.Stack); ok && notAfter(t.stack, release.Stack) && s.acquiredBy(t.stack, i, acquires, release) {
					t.entry = s.frameOf(t.stack[i:])
					held = append(held, t)
					break
				}
			}
		}
	}
	return held
}

// mostEnds bounds the acquires, and the releases, that are paired with every task.
const mostEnds = 32

func heaviest[T any](all []T, weight func(T) time.Duration) []T {
	sorted := slices.SortedStableFunc(slices.Values(all), func(a, b T) int { return cmp.Compare(weight(b), weight(a)) })
	return sorted[:min(len(sorted), mostEnds)]
}

// acquiredBy reports whether a stack comes after the acquiring of what a later release gives up. Its frame i is where the two part.
func (s *study) acquiredBy(stack summary.Stack, i int, acquires sites, release *summary.Wake) bool {
	depth, released := len(stack)-i, s.Source.ReleasedLock(stack[i])
	for _, acquire := range acquires {
		if released && acquire.Reason == summary.Lock && caller(acquire.Stack).Function == stack[i].Function {
			continue // it is between two sections
		}
		// The two must pair up no further out than the stack parts from them, or they belong to different sections.
		if j, _, ok := acquire.Stack.Fork(release.Stack); ok && len(acquire.Stack)-j <= depth && notAfter(acquire.Stack, stack) {
			if k, _, _ := stack.Fork(acquire.Stack); len(stack)-k >= len(acquire.Stack)-j && s.sameSection(acquire.Stack[j:], release.Stack) {
				return true
			}
		}
	}
	// A holder that never had to wait leaves no record of its Lock.
	return s.Source.HoldsLock(stack[i]) || !s.Source.Has(stack[i]) && stack[i].Function == caller(release.Stack).Function
}

// sameSection reports whether an acquire, given from the frame that it shares with a release, can be that release's own.
// It can't if the release's function takes a lock itself, further in.
func (s *study) sameSection(shared, release summary.Stack) bool {
	return !slices.ContainsFunc(release[:len(release)-len(shared)], s.Source.HoldsLock)
}

// mainTask sums tasks by line and by what they do there, and returns the longest, and the time of all.
func (s *study) mainTask(tasks []task) (longest task, total time.Duration) {
	type key struct {
		entry   summary.Frame
		running bool
	}
	for _, same := range partition(tasks, func(t task) key { return key{t.entry, t.site == nil} }) {
		sum := slices.MaxFunc(same, func(a, b task) int { return cmp.Compare(a.time, b.time) })
		sum.time = 0
		for _, t := range same {
			sum.time += t.time
		}
		if total += sum.time; sum.time > longest.time {
			longest = sum
		}
	}
	return longest, total
}

// describe words a task to follow "the holder".
func (s *study) describe(t task) string {
	in := name(s.frameOf(t.stack))
	if t.site == nil || t.site.Reason == summary.Syscall {
		in = cmp.Or(s.callee(t.stack), in)
	}
	if in == name(t.stack[0]) && t.site != nil {
		return t.verb()
	}
	return t.verb() + " in " + in
}

func (t task) verb() string {
	switch {
	case t.site == nil:
		return "computes"
	case t.site.Reason == summary.Syscall:
		return "waits for " + name(t.stack[0])
	case t.site.Reason == summary.Sleep:
		return "sleeps"
	}
	return "waits " + t.site.Reason.String()
}

// taskChain is the links from a task down to its root.
func (s *study) taskChain(who string, t task) []report.Link {
	link := report.Link{Location: s.locate(s.frameOf(t.stack)), Does: who + " " + t.verb()}
	if t.site == nil {
		return []report.Link{link}
	}
	if t.site.Reason == summary.Syscall {
		link.Location = s.locate(cmp.Or(caller(t.stack), s.frameOf(t.stack)))
	}
	link.Does += usualWait(t.site)
	return append([]report.Link{link}, s.chain(t.site)[1:]...)
}
