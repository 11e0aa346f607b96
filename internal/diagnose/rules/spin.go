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

var spin = &rule{
	Kind: report.Kind{
		Name:    "spin",
		Problem: "A loop burns CPU while it waits.",
		Detection: "CPU samples fall on a way round a loop that neither blocks nor changes anything: a `select` that takes its `default`, " +
			"a call of `runtime.Gosched`, the load of a flag. Or they fall in a receive that nobody sends to, because its channel is closed. The cost is their share of the CPU. " +
			"Without the source, only a function that is nearly all polling is found. " +
			"`schedscope lab busy-select` measures what such a loop costs on your machine.",
		NotReported: "A loop that works on each pass and also checks `ctx.Done()`, and a spin that is bounded by a count.",
		Fix:         "Block on what the loop waits for: drop the `default`, or replace the flag with a channel or a `sync.Cond`. To wait with a time limit, use `chans.Receiver` from kit.",
		Before:      "for {\n\tselect {\n\tcase job := <-jobs:\n\t\thandle(job)\n\tdefault:\n\t}\n}",
		After:       "for job := range jobs {\n\thandle(job)\n}",
	},
	find:         findSpins,
	explains:     []*rule{runQueue, lockContention, pingPong, serialStage},
	needsSamples: true,
}

const (
	// A call that looks like a poll but takes this much of the idle way's samples is the loop's work.
	mostLabour = 0.25
	// A loop that serves requests may poll between them. It spins once that is this much of its time.
	leastPolling = 1.0 / 3
	// With no source to show the loop, a function must do little else.
	leastBlindPolling = 0.8
	// Less than this between two calls of Gosched is a check, not work.
	emptyTurn = 2 * time.Microsecond
)

// spinLoop is the CPU spent in one loop, by the part that it plays.
type spinLoop struct {
	polls          tally[summary.Frame]
	polling        spending
	serves, labour float64
	yields         int
	selects, blind bool
	callers        tally[summary.Frame]
	groups         []*summary.Group
}

func findSpins(s *study) []*finding {
	if s.cpu.idle {
		return nil
	}
	var loops []*spinLoop
	byHead := map[summary.Frame]*spinLoop{}
	credit := func(one spend) *spinLoop {
		from, role := s.waitingLoop(one.Stack)
		if role == source.NoLoop {
			return nil
		}
		head := from[0]
		if !s.Source.Has(head) {
			head.Line = 0
		}
		if byHead[head] == nil {
			byHead[head] = &spinLoop{blind: head.Line == 0}
			loops = append(loops, byHead[head])
		}
		byHead[head].add(s, one, from, role)
		return byHead[head]
	}
	for _, one := range s.cpu.spent {
		if one.Group != nil && !one.Group.System && one.Activity != summary.Yielding {
			credit(one)
		}
	}
	// The scheduler's samples have no goroutine, so its time in Gosched is shared out by calls.
	yielded := s.sites.because(summary.Yielded).where(func(site *summary.Site) bool { return s.callsGosched(site.Stack) })
	calls := yielded.turns().Count
	yielding := s.cpu.spent.on(summary.Yielding).share() + s.switchingFor(calls)
	for _, site := range yielded {
		share := yielding * ratio(site.Ran.Count, calls)
		if !s.cpu.sampled {
			share += ratio(site.Ran.Sum, s.Run.Busy+s.Run.SchedulerTime)
		}
		if site.Ran.Quantile(0.5) > emptyTurn && !s.Source.Has(caller(site.Stack)) {
			continue
		}
		if loop := credit(spend{summary.Sample{Group: site.Group, Stack: site.Stack}, share}); loop != nil {
			loop.yields += site.Ran.Count
		}
	}
	if found := each(loops, s.judgeSpin); len(found) > 0 {
		return found
	}
	return listed(s.findClosedChannel())
}

// findClosedChannel looks for a receive that should block and never does.
// Real items would cost their sender about as much CPU as their receiver.
func (s *study) findClosedChannel() *finding {
	channels := s.cpu.spent.on(summary.Channels)
	lines := s.lines(channels)
	at := lines.top()
	receives := channels.where(func(one spend) bool {
		return one.Group != nil && s.blame(one.Group, one.Stack) == at && one.Stack.Has("runtime.selectgo", "runtime.chanrecv1", "runtime.chanrecv2")
	})
	share := receives.share()
	if share == 0 || s.Source.HasDefault(caller(receives[0].Stack)) {
		return nil
	}
	senders := channels.share() - share + s.cpu.spent.on(summary.Switching, summary.Timers).share()
	if senders > mostLabour*share || share < leastBlindPolling*s.cpu.spent.by(receives[0].Group).share() {
		return nil
	}
	f := s.newFinding(at, cpuShare(share), []*summary.Group{receives[0].Group})
	if f == nil {
		return nil
	}
	f.When = s.whenSpent(receives)
	f.Summary = fmt.Sprintf("A loop in %s keeps receiving though next to nothing is sent, so a channel is closed or a context is done. That takes %s.", name(at), f.Cost)
	f.observe("All other channel operations, timers and switches take %s of the CPU.", units.Percent(senders))
	f.Fix = fmt.Sprintf("When the receive at %s finds its channel closed, return, or set the channel to nil. A plain break leaves only the select.", position(at))
	return f
}

// callsGosched tells the program's own calls from the runtime's, which yields while it sweeps or clears memory.
func (s *study) callsGosched(stack summary.Stack) bool {
	return len(stack) > 1 && !stack[1].Is("runtime.") && (stack[0].Is("runtime.Gosched") || !stack[0].Is("runtime."))
}

// waitingLoop is Source.Waiting, but where there is no source it takes the whole function for the loop.
func (s *study) waitingLoop(stack summary.Stack) (summary.Stack, source.Role) {
	i := slices.IndexFunc(stack, func(f summary.Frame) bool { return s.Source.Owner(f) != source.Standard })
	switch {
	case i < 0 || s.Source.Has(stack[i]):
		return s.Source.Waiting(stack)
	case i > 0 && stack[i-1].Is("runtime.selectnbrecv", "runtime.Gosched"):
		return stack[i:], source.Polls
	case i == 0 || stack[i-1].Is("runtime.asyncPreempt"):
		return stack[i:], source.Handles
	}
	return stack[i:], source.Works
}

func (loop *spinLoop) add(s *study, one spend, from summary.Stack, role source.Role) {
	switch role {
	case source.Handles:
		loop.serves += one.share
	case source.Works:
		loop.labour += one.share
	default:
		// from has the loop's first line; the sample has the line that polls.
		at := one.Stack[len(one.Stack)-len(from):]
		loop.polls.add(s.blame(one.Group, at), one.share)
		loop.polling = append(loop.polling, one)
		loop.callers.add(at[0], one.share)
		loop.selects = loop.selects || one.Stack.Has("runtime.select")
		if !slices.Contains(loop.groups, one.Group) {
			loop.groups = append(loop.groups, one.Group)
		}
	}
}

func (s *study) judgeSpin(loop *spinLoop) *finding {
	polls := loop.polls.total
	polling := ratio(polls, polls+loop.serves+loop.labour)
	if loop.labour > mostLabour*(polls+loop.labour) || polling < leastPolling || loop.blind && polling < leastBlindPolling {
		return nil
	}
	at := loop.polls.top()
	f := s.newFinding(at, cpuShare(polls), loop.groups)
	if f == nil {
		return nil
	}
	f.When = s.whenSpent(loop.polling)
	f.Summary = fmt.Sprintf("A loop in %s polls instead of blocking, which takes %s of the CPU.", name(loop.callers.top()), units.Percent(polls))
	f.observe("%s of the loop's time is on ways round it that do no work.", units.Percent(polling))
	f.relate("polls at", loop.callers.top())
	f.Fix = fmt.Sprintf("Have the code that ends the wait signal it, on a channel or a sync.Cond, and block on that in %s.", name(loop.callers.top()))
	if loop.selects {
		f.Fix = fmt.Sprintf("Make the select in %s block: remove its default, and add a case for each thing that it must react to. For one channel and a time limit, use kit's chans.Receiver.", name(loop.callers.top()))
	}
	if loop.yields > 0 {
		f.observe("It calls runtime.Gosched %s times a second, which lets others run but saves no CPU.", units.About(s.perSecond(loop.yields)))
	}
	return f
}
