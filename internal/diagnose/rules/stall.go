package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// isOverdue reports whether goroutines are still at a site after far longer than any wait there that ended.
func isOverdue(site *summary.Site) bool {
	return site.Stuck.For.Max >= max(minStandstill, overdueFactor*site.Wait.Max)
}

// waitsOutside reports whether something other than the program's goroutines may end the waits at a site.
func (a *analysis) waitsOutside(site *summary.Site) bool {
	switch role := a.Role(site); {
	case role == model.Remote, role == model.Dial, role == model.Listen:
		return true
	case site.Reason == summary.Receive, site.Reason == summary.Select:
		return !role.Queues() && !a.Source.OnlyPeersWake(model.Caller(site.Stack)) || a.IsOneShot(site)
	}
	return site.Reason == summary.Network || site.Reason == summary.Sleep || site.Reason == summary.Syscall
}

// slowHolder returns the stack of a goroutine that may hold what a site queues for, and is still at work or waiting
// for the outside. It returns nil if there is none.
func (a *analysis) slowHolder(queue *summary.Site) summary.Stack {
	holds := func(group *summary.Group, stack summary.Stack) bool {
		if queue.Reason == summary.Lock {
			unknown := !a.Source.Has(model.Caller(queue.Stack)) && a.InUserCode(stack)
			return unknown || slices.ContainsFunc(stack, a.Source.HoldsLock)
		}
		wake := model.MainWake(queue)
		return group == queue.Group || group.Parent == queue.Group || wake != nil && wake.Group == group
	}
	outside := a.Sites.Where(func(site *summary.Site) bool {
		return site.Stuck.For.Count > 0 && a.waitsOutside(site) && holds(site.Group, site.Stack)
	})
	if len(outside) > 0 {
		return slices.MaxFunc(outside, func(x, y *summary.Site) int {
			return cmp.Compare(x.Stuck.For.Max, y.Stuck.For.Max)
		}).Stack
	}
	computing := a.CPU.All.Where(func(one model.Spend) bool { return one.Group != nil && holds(one.Group, one.Stack) })
	if len(computing) == 0 || computing.Share()*a.UsedCores() < a.OfRun(queue.Stuck.For.Max)/2 {
		return nil
	}
	return slices.MaxFunc(computing, func(x, y model.Spend) int { return cmp.Compare(x.Share, y.Share) }).Stack
}

// stalled returns a check for queues of one role whose holder had not let go when the trace ended. Such a wait has
// no waker, so no path goes through it.
func stalled(role model.Role, what string) func(*analysis) []*finding {
	return func(a *analysis) []*finding {
		queues := a.Sites.Where(func(site *summary.Site) bool {
			return isOverdue(site) && a.Role(site) == role && a.HasUserFrame(site) && !a.deadlocked[site]
		})
		return each(a.ByLine(queues), func(line model.Sites) *finding {
			site, stuck := line.Longest(), line.Stuck()
			holder, waiter := a.slowHolder(site), a.LineOf(site)
			if holder == nil {
				return nil
			}
			f := counted(a.Model, report.Cost{Metric: report.P99Seconds, Value: stuck.Max.Seconds()})
			f.at(waiter)
			f.When = a.WhenStuck(line)
			f.Summary = fmt.Sprintf("%s had waited up to %s for %s in %s when the recording ended.",
				units.Plural(stuck.Count, "goroutine"), units.Duration(stuck.Max), what, model.Name(waiter))
			f.Fix = "Find who holds it, with a goroutine dump or with the source, and bound what they do meanwhile."
			if role == model.Lock {
				i := slices.IndexFunc(holder, a.Source.HoldsLock)
				if i < 0 {
					f.atMost(report.Medium)
					return f
				}
				f.at(a.FrameOf(holder[i:]))
			}
			f.relate("waits at", waiter)
			f.relate("holder", a.FrameOf(holder))
			f.Summary += fmt.Sprintf(" Its holder seems to be at %s.", model.Position(a.FrameOf(holder)))
			f.Fix = fmt.Sprintf("Give the work at %s a deadline, or do it without holding %s.",
				model.Position(a.FrameOf(holder)), what)
			return f
		})
	}
}

// hang returns the site at which a job that did not finish has waited for an answer for most of its run, or nil.
// Something else may still be at work on that, so it is no finding. But neither is the job healthy.
func (a *analysis) hang() *summary.Site {
	listens := func(site *summary.Site) bool { return site.Stack.Has("internal/poll.(*FD).Accept") }
	if a.Facts.Finished || len(a.Latency.Endpoints) > 0 || slices.ContainsFunc(a.Sites, listens) {
		return nil
	}
	stuck := a.Sites.Where(func(site *summary.Site) bool {
		return site.Stuck.For.Max >= max(minStandstill, a.Run.Duration/2) && a.HasUserFrame(site)
	})
	joins := slices.ContainsFunc(stuck, func(site *summary.Site) bool {
		return site.Group.Main && a.Role(site) == model.Join
	})
	for _, site := range stuck {
		role := a.Role(site)
		awaited := site.Group.Main || joins && site.Group.Parent != nil && site.Group.Parent.Main
		if awaited && role.Queues() && role != model.Send && !a.Source.Mentions(model.Caller(site.Stack), "Notify") {
			return site
		}
	}
	return nil
}
