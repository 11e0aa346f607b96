package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var spin = &rule{
	Kind: report.Kind{
		Name:    "spin",
		Problem: "A loop burns CPU while it waits.",
		Detection: "CPU samples fall on a path through a loop that neither blocks nor changes anything: " +
			"a `select` that takes its `default`, a call of `runtime.Gosched`, the load of a flag. " +
			"Or they fall in a receive that nobody sends to, because its channel is closed. " +
			"One core that spins is found however many others work. " +
			"Without the source, only a function that is nearly all polling is found.",
		NotReported: "A loop that works on each iteration and also checks `ctx.Done()`, " +
			"and a spin that is bounded by a count.",
		Fix: "Block on what the loop waits for: drop the `default`, or replace the flag with a channel or a `sync.Cond`. " +
			"To wait with a time limit, use `Receiver` from `github.com/schedscope/schedscope/kit/chans`.",
		Before: "for {\n\tselect {\n\tcase job := <-jobs:\n\t\thandle(job)\n\tdefault:\n\t}\n}",
		After:  "for job := range jobs {\n\thandle(job)\n}",
	},
	claim:  claimSpins,
	hidden: (*analysis).lacksSamples,
}

// emptyRun is the most that a goroutine runs between two stops if it only checks something.
const emptyRun = 2 * time.Microsecond

// spinLoop is the CPU spent in one loop, by the part that it plays.
type spinLoop struct {
	polling        model.CPU
	handles, works float64
	lines, callers tally.Sums[summary.Frame]
	yields         int
	hasSource      bool
}

func claimSpins(a *analysis) []*cause {
	var found []*spinLoop
	byHead := map[summary.Frame]*spinLoop{}
	credit := func(one model.Spend, group *summary.Group) *spinLoop {
		from, role := a.waitingLoop(one.Stack)
		if role == source.NoLoop {
			return nil
		}
		head := from[0]
		if !a.Source.Has(head) {
			head.Line = 0
		}
		if byHead[head] == nil {
			byHead[head] = &spinLoop{hasSource: head.Line != 0}
			found = append(found, byHead[head])
		}
		byHead[head].add(a, one, group, from, role)
		return byHead[head]
	}
	for _, one := range a.CPU.All {
		if one.Group != nil && !one.Group.System && one.Activity != summary.Yielding && one.Activity != summary.Switching {
			credit(one, one.Group)
		}
	}
	yields := a.Sites.Because(summary.Yielded).Where(func(site *summary.Site) bool {
		return callsGosched(site.Stack) && (site.Ran.Quantile(0.5) <= emptyRun || a.Source.Has(model.Caller(site.Stack)))
	})
	for i, one := range a.Switching(yields) {
		if loop := credit(one, yields[i].Group); loop != nil {
			loop.yields += yields[i].Ran.Count
		}
	}
	return append(each(found, a.spinningLoop), a.closedChannel())
}

// callsGosched tells the program's own calls from the runtime's, which yields while it sweeps or clears memory.
func callsGosched(stack summary.Stack) bool {
	return len(stack) > 0 &&
		(!stack[0].Is("runtime.") || len(stack) > 1 && stack[0].Is("runtime.Gosched") && !stack[1].Is("runtime."))
}

// waitingLoop is Source.Waiting, but where there is no source it takes the whole function for the loop.
func (a *analysis) waitingLoop(stack summary.Stack) (summary.Stack, source.Role) {
	i := slices.IndexFunc(stack, func(f summary.Frame) bool { return a.Source.Owner(f) != source.Standard })
	switch {
	case i < 0 || a.Source.Has(stack[i]):
		return a.Source.Waiting(stack)
	case i > 0 && stack[i-1].Is("runtime.selectnbrecv", "runtime.Gosched"):
		return stack[i:], source.Polls
	case i == 0 || stack[i-1].Is("runtime.asyncPreempt"):
		return stack[i:], source.Handles
	}
	return stack[i:], source.Works
}

func (loop *spinLoop) add(a *analysis, one model.Spend, group *summary.Group, from summary.Stack, role source.Role) {
	switch role {
	case source.Handles:
		loop.handles += one.Share
	case source.Works:
		loop.works += one.Share
	default:
		// from has the loop's first line; the sample has the line that polls.
		at := one.Stack[len(one.Stack)-len(from):]
		loop.lines.Add(a.Blame(group, at), one.Share)
		loop.callers.Add(at[0], one.Share)
		loop.polling = append(loop.polling, one)
	}
}

// wasted is the share of a loop's polls that found nothing to do.
func (loop *spinLoop) wasted() float64 {
	polls := loop.polling.Share()
	polling := tally.Ratio(polls, polls+loop.handles+loop.works)
	if !loop.hasSource { // it may be one check in each iteration of real work
		return max(3*polling-2, 0)
	}
	// A poll that succeeds is sampled too, and a call that looks like a poll may be the loop's work.
	return min(2*polling, 1) * max(1-2*tally.Ratio(loop.works, polls+loop.works), 0)
}

func (a *analysis) spinningLoop(loop *spinLoop) *cause {
	return &cause{cpu: loop.polling.Scaled(loop.wasted()), polls: true, accuracy: rough, explain: func(f *finding) {
		in, polls := model.Name(loop.callers.Top()), loop.polling.Share()
		f.at(loop.lines.Top())
		f.When = a.WhenSpent(loop.polling)
		f.Summary = fmt.Sprintf("A loop in %s polls instead of blocking.", in)
		f.observe("%s of the loop's time is in iterations that do no work, which keeps %.1f of %s busy.",
			units.Percent(polls/(polls+loop.handles+loop.works)), polls*a.UsedCores(), units.Plural(a.Cores(), "core"))
		if loop.yields > 0 {
			f.observe("It calls runtime.Gosched %s times a second, which lets others run but saves no CPU.",
				units.About(a.PerSecond(loop.yields)))
		}
		f.relate("polls at", loop.callers.Top())
		f.Fix = fmt.Sprintf("Have the code that ends the wait signal it, on a channel or a sync.Cond, "+
			"and block on that in %s.", in)
		if len(loop.polling.In("runtime.select")) > 0 {
			f.Fix = fmt.Sprintf("Make the select in %s block: "+
				"remove its default, and add a case for each thing that it must react to.", in)
		}
	}}
}

// closedChannel looks for a receive that should block and never does.
// Real items would cost their sender about as much CPU as their receiver.
func (a *analysis) closedChannel() *cause {
	channels := a.CPU.All.On(summary.Channels)
	lines := a.Lines(channels)
	at := lines.Top()
	receives := channels.In("runtime.selectgo", "runtime.chanrecv1", "runtime.chanrecv2").Where(func(one model.Spend) bool {
		return one.Group != nil && a.Blame(one.Group, one.Stack) == at
	})
	share := receives.Share()
	if share == 0 || a.Source.HasDefault(model.Caller(receives[0].Stack)) {
		return nil
	}
	// A loop can also keep itself awake, by a send that does not block.
	own := a.Of(receives[0].Group)
	waking := own.Where(func(one model.Spend) bool {
		return one.Stack.Has("runtime.selectnbsend") || one.Activity == summary.Timers && !makesTimer(one.Stack)
	})
	if len(waking.In("runtime.selectnbsend")) == 0 {
		waking = nil
	}
	polling := slices.Concat(receives, waking)
	senders := max(channels.Share()+a.CPU.All.On(summary.Switching, summary.Timers).Share()-polling.Share(), 0)
	loop := spinLoop{polling: polling, works: 2 * senders, handles: own.Share() - polling.Share()}
	return &cause{cpu: polling.Scaled(loop.wasted()), polls: true, accuracy: rough, explain: func(f *finding) {
		f.at(at)
		f.When = a.WhenSpent(receives)
		f.Summary = fmt.Sprintf("A loop in %s keeps receiving though next to nothing is sent, "+
			"so a channel is closed or a context is done.", model.Name(at))
		f.observe("All other channel operations, timers and switches take %s of the CPU.", units.Percent(senders))
		f.Fix = fmt.Sprintf("When the receive at %s finds its channel closed, return, or set the channel to nil. "+
			"A plain break leaves only the select.", model.Position(at))
		f.relateLibrary("receives at", receives[0].Stack)
		if len(waking) > 0 {
			in := model.Name(model.Caller(receives[0].Stack))
			f.Summary = fmt.Sprintf("A loop in %s never blocks, because it keeps sending to a channel that it "+
				"receives from.", in)
			f.Fix = fmt.Sprintf("Have the loop in %s wake itself only when it has made progress, "+
				"and otherwise block on what it waits for.", in)
		}
	}}
}
