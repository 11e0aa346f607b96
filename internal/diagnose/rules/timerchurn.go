package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var timerChurn = &rule{
	Kind: report.Kind{
		Name:    "timer-churn",
		Problem: "Timers are made in a hot loop, or a loop polls with tiny sleeps.",
		Detection: "CPU samples fall in making, stopping and collecting timers, by `time.After`, " +
			"`context.WithTimeout` and the like. Or a loop that only checks something and sleeps wakes so often that " +
			"it costs CPU.",
		NotReported: "A timeout for each request that is small beside the request, " +
			"a loop that works between its sleeps, and a slow poll.",
		Fix: "Make one timer and reset it, as `Receiver` and `ReplyPool` from " +
			"`github.com/schedscope/schedscope/kit/chans` do, or set one deadline for a whole batch. " +
			"In place of a poll, block until the other side signals.",
		Before: "for {\n\tselect {\n\tcase e := <-events:\n\t\thandle(e)\n\tcase <-time.After(idle):\n\t\treturn\n\t}\n}",
		After: "t := time.NewTimer(idle)\nfor {\n\tselect {\n\tcase e := " +
			"<-events:\n\t\thandle(e)\n\t\tt.Reset(idle)\n\tcase <-t.C:\n\t\treturn\n\t}\n}",
	},
	claim:  func(a *analysis) []*cause { return append(claimTimerMaking(a), claimSleepPolls(a)...) },
	hidden: (*analysis).lacksSamples,
}

func makesTimer(stack summary.Stack) bool {
	// A context's cancel function is a closure in its maker, and named after it.
	return slices.ContainsFunc(stack, func(f summary.Frame) bool {
		return f.Is(summary.TimerMakers...) && model.Declared(f) == f.Function
	})
}

func claimTimerMaking(a *analysis) []*cause {
	timers := a.CPU.All.On(summary.Timers).Where(func(one model.Spend) bool { return !one.Stack.Has("time.Sleep") })
	makers := timers.Where(func(one model.Spend) bool { return makesTimer(one.Stack) })
	upkeep := timers.Where(func(one model.Spend) bool { return !makesTimer(one.Stack) })
	lineOf := func(one model.Spend) summary.Frame { return a.Blame(one.Group, one.Stack) }
	return each(tally.Partition(makers, lineOf), func(making model.CPU) *cause {
		at, stack := lineOf(making[0]), making[0].Stack
		garbage := a.Garbage(func(sample *summary.Sample) bool {
			return makesTimer(sample.Stack) && a.Blame(sample.Group, sample.Stack) == at
		})
		// Stopping and expiring timers goes to the lines that make them, but a timer that is reused has upkeep too.
		ofUpkeep := min(making.Share()/makers.Share(), tally.Ratio(2*making.Share(), upkeep.Share()))
		return &cause{cpu: slices.Concat(making, upkeep.Scaled(ofUpkeep), garbage), accuracy: rough,
			explain: func(f *finding) {
				f.at(at)
				f.When = a.WhenSpent(making)
				f.Summary = fmt.Sprintf("%s makes a new timer on each iteration, which then has to be stopped and "+
					"collected.", model.Name(at))
				f.observe("Making them, in %s, is %s of the CPU by itself.", a.Callee(stack), units.Percent(making.Share()))
				f.relate("makes it at", model.Caller(stack))
				f.Fix = fmt.Sprintf("Make one timer before the loop around %s and Reset it, "+
					"and only when the loop is about to block.", model.Position(at))
				if stack.Has("context.With") {
					f.Fix = fmt.Sprintf("Set one deadline for a whole batch at %s, or make the context only for the "+
						"calls that can block.", model.Position(at))
				}
			}}
	})
}

func claimSleepPolls(a *analysis) []*cause {
	polls := a.Sites.Where(func(site *summary.Site) bool {
		use := a.TimerUse(site)
		return use == model.Poll || use == model.Retry || use == model.Timeout && site.External() > site.Woken()
	})
	firing := a.CPU.All.On(summary.Timers).Where(func(one model.Spend) bool { return one.Group == nil })
	fired := a.Sites.Sum((*summary.Site).External)
	return each(a.ByLine(polls), func(line model.Sites) *cause {
		runs, at := line.Runs(), a.LineOf(line[0])
		inVain := tally.Ratio(line.Sum(func(site *summary.Site) int { return site.Repeats }), runs.Count) *
			brevity(runs.Quantile(0.5))
		ofFiring := tally.Ratio(line.Sum((*summary.Site).External), fired)
		cpu := slices.Concat(a.Switching(line), a.briefRuns(line), firing.Scaled(ofFiring))
		return &cause{cpu: cpu.Scaled(inVain), polls: true, accuracy: rough, explain: func(f *finding) {
			f.at(at)
			f.When = a.WhenStopping("polls", line)
			f.Summary = fmt.Sprintf("%s wakes %s times a second only to check and sleep again.",
				model.Name(at), units.About(a.PerSecond(runs.Count)))
			f.observe("That keeps %s of one core busy. "+
				"Each sleep lasts %s, and what it waits for can be noticed that much late.",
				units.Percent(cpu.Share()*a.UsedCores()), units.Duration(line.Waits().Quantile(0.5)))
			f.Fix = fmt.Sprintf("Replace the poll at %s with a channel or a sync.Cond that the other side signals, "+
				"or sleep for longer.", model.Position(at))
		}}
	})
}
