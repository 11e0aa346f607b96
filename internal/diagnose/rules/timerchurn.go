package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var timerChurn = &rule{
	Kind: report.Kind{
		Name:    "timer-churn",
		Problem: "Timers are made in a hot loop, or a loop polls with tiny sleeps.",
		Detection: "CPU samples fall in making and stopping timers, by `time.After`, `context.WithTimeout` and the like; " +
			"or a loop that only checks something and sleeps wakes 500 times a second or more. The cost is the share of the CPU. " +
			"`schedscope lab timer` measures what a new timer costs on your machine.",
		NotReported: "A timeout for each request that is small beside the request, a loop that works between its sleeps, and a slow poll.",
		Fix:         "Make one timer and reset it, as `chans.Receiver` and `chans.ReplyPool` from kit do, or set one deadline for a whole batch. In place of a poll, block until the other side signals.",
		Before:      "for {\n\tselect {\n\tcase e := <-events:\n\t\thandle(e)\n\tcase <-time.After(idle):\n\t\treturn\n\t}\n}",
		After:       "t := time.NewTimer(idle)\nfor {\n\tselect {\n\tcase e := <-events:\n\t\thandle(e)\n\t\tt.Reset(idle)\n\tcase <-t.C:\n\t\treturn\n\t}\n}",
	},
	find:         func(s *study) []*finding { return append(findTimerMaking(s), findSleepPolls(s)...) },
	explains:     []*rule{gcPressure, pingPong, runQueue, lockContention},
	needsSamples: true,
}

const (
	// One loop that sleeps for a millisecond, the least that an idle Linux process gets, passes this.
	leastPollRate = 500
	tinySleep     = 2500 * time.Microsecond
)

func findTimerMaking(s *study) []*finding {
	timers := s.cpu.spent.on(summary.Timers).where(func(one spend) bool { return !one.Stack.Has("time.Sleep") })
	makers := timers.where(func(one spend) bool {
		// A context's cancel function is a closure in its maker, and named after it.
		return slices.ContainsFunc(one.Stack, func(f summary.Frame) bool {
			return f.Is(summary.TimerMakers...) && !closureSuffix.MatchString(f.Function)
		})
	})
	if s.cpu.idle {
		return nil
	}
	// Stopping and expiring them is shared out among the lines that make them.
	upkeep := min(ratio(timers.share(), makers.share()), 3)
	return each(partition(makers, func(one spend) summary.Frame { return s.blame(one.Group, one.Stack) }), func(line spending) *finding {
		at := s.blame(line[0].Group, line[0].Stack)
		var groups []*summary.Group
		for _, one := range line {
			groups = append(groups, one.Group)
		}
		f := s.newFinding(at, cpuShare(line.share()*upkeep), groups)
		if f == nil {
			return nil
		}
		f.When = s.whenSpent(line)
		f.Summary = fmt.Sprintf("%s makes a new timer on each pass, and making and stopping them takes %s.", name(at), f.Cost)
		f.observe("Making them, in %s, is %s of the CPU by itself.", s.callee(line[0].Stack), units.Percent(line.share()))
		f.relate("makes it at", caller(line[0].Stack))
		f.Fix = fmt.Sprintf("Make one timer before the loop around %s and Reset it, and only when the loop is about to block. For a receive from one channel, kit's chans.Receiver does that.", position(at))
		if line[0].Stack.Has("context.With") {
			f.Fix = fmt.Sprintf("Set one deadline for a whole batch at %s, or make the context only for the calls that can block.", position(at))
		}
		return f
	})
}

func findSleepPolls(s *study) []*finding {
	naps := s.sites.where(func(site *summary.Site) bool {
		return site.Reason != summary.Network && site.External() > site.Woken() && site.Wait.Quantile(0.5) <= tinySleep && s.polls(site)
	})
	return each(s.byLine(naps), func(line sites) *finding {
		turns, at := line.turns(), s.lineOf(line[0])
		if s.perSecond(turns.Count) < leastPollRate || turns.Quantile(0.5) > longestTurn {
			return nil
		}
		// Events give this more exactly than the few samples of a program that mostly sleeps.
		checking := turns.Quantile(0.5) * time.Duration(turns.Count)
		spent := checking + time.Duration(float64(s.Run.SchedulerTime)*s.ofSwitches(turns.Count))
		f := s.newFinding(at, cpuShare(ratio(spent, s.Run.Busy+s.Run.SchedulerTime)), line.groups())
		if f == nil {
			return nil
		}
		if s.ofRun(spent) < lightProcs {
			f.atMost(report.Medium)
		}
		f.When = s.whenStopping("polls", line)
		f.Summary = fmt.Sprintf("%s wakes %s times a second only to check and sleep again, which takes %s.", name(at), units.About(s.perSecond(turns.Count)), f.Cost)
		f.observe("That is %s of one P. Each sleep lasts %s, and what it waits for can be noticed that much late.",
			units.Percent(s.ofRun(spent)), units.Duration(line.waits().Quantile(0.5)))
		f.Fix = fmt.Sprintf("Replace the poll at %s with a channel or a sync.Cond that the other side signals.", position(at))
		return f
	})
}

// polls reports whether a site's sleeps are those of a loop that only checks something. A
// library's retry loop is too general to read, but shows itself by having no time to do more.
func (s *study) polls(site *summary.Site) bool {
	sleeper := caller(site.Stack)
	retries := s.Source.Owner(sleeper) == source.Dependency && s.Source.InLoop(sleeper) && site.Requests == 0 && site.Ran.Quantile(0.5) < emptyTurn
	return retries || s.Source.SleepsToPoll(site.Stack)
}
