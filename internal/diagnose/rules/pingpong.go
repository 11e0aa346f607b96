package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var pingPong = &rule{
	Kind: report.Kind{
		Name:    "ping-pong",
		Problem: "Goroutines hand over one item at a time.",
		Detection: "Goroutines that wake each other run for microseconds between switches. " +
			"It costs the scheduler's CPU, their channel operations, and the path's waits to be picked up.",
		NotReported: "A server that switches as often while it keeps its cores busy with real work, " +
			"the hand-overs inside net/http, and a pipeline whose items take long enough to pay for their hand-over.",
		Fix: "Hand over many items at once, or call the other side directly. Where the sender needs no answer, " +
			"`Queue` from `github.com/schedscope/schedscope/kit/chans` makes the batches for it. " +
			"If the goroutines never run at the same time, GOMAXPROCS=1 saves waking a second core for each item, " +
			"and caps the process at one.",
		Before: "for _, row := range rows {\n\tout <- row\n}",
		After:  "for batch := range slices.Chunk(rows, 256) {\n\tout <- batch\n}",
	},
	claim: claimPingPong,
}

func claimPingPong(a *analysis) []*cause {
	handOvers := a.Sites.Where(func(site *summary.Site) bool {
		return site.Reason.HandsOver() && site.Woken() > site.External() && !model.Caller(site.Stack).Is("net/http.")
	})
	rings := tally.Sets[*summary.Group]{}
	for _, site := range handOvers {
		for _, wake := range site.Wakes {
			if 4*wake.Count >= site.Wait.Count && 10*wake.Count >= site.Group.Delay.Count {
				rings.Join(site.Group, wake.Group)
			}
		}
	}
	return each(tally.Partition(handOvers, func(site *summary.Site) *summary.Group { return rings.Root(site.Group) }), a.ring)
}

func (a *analysis) ring(waits model.Sites) *cause {
	groups := waits.Groups()
	if wake := model.MainWake(waits.Busiest()); !slices.Contains(groups, wake.Group) {
		groups = append(groups, wake.Group)
	}
	switching, channels := a.switching(waits), a.CPU.All.On(summary.Channels).By(groups...)
	// Operations that seldom block are the price of a buffered queue, and not of taking turns.
	channels = channels.Scaled(min(tally.Ratio(2*switching.Share(), channels.Share()), 1))
	return &cause{cpu: append(switching, channels...), accuracy: rough, explain: func(f *finding) { a.explainRing(f, waits) }}
}

func (a *analysis) explainRing(f *finding, waits model.Sites) {
	start, runs := a.ringStart(waits), waits.Runs()
	at := a.LineOf(start)
	goroutines := 0
	for _, group := range waits.Groups() {
		goroutines += group.PeakAlive
	}
	ofSwitches := min(tally.Ratio(int64(runs.Count), a.Run.Switches), 1)
	f.at(at)
	f.When = a.WhenStopping("hand-overs", waits)
	f.Summary = fmt.Sprintf("%s wake each other %s times a second, and run for only %s each time.",
		units.Plural(max(goroutines, 2), "goroutine"), units.About(a.PerSecond(runs.Count)), units.Duration(runs.Quantile(0.5)))
	f.observe("They make %s of all switches, while goroutines run on %.1f of %s.",
		units.Percent(ofSwitches), a.OfRun(a.Run.Busy), units.Plural(a.Cores(), "core"))
	f.followWakes(start)
	f.relate("woken by", a.FrameOf(model.MainWake(start).Stack))
	f.relate("blocks in", model.Caller(start.Stack))
	f.Fix = fmt.Sprintf("Hand over a batch of items at %s instead of one, or do both sides' work in one goroutine.", model.Position(at))
	if callee := a.Callee(start.Stack); callee != "" && model.Caller(start.Stack) != at {
		f.Fix = fmt.Sprintf("The hand-over is inside %s. Give it more work with each call from %s, if it has a way to take a batch.",
			callee, model.Position(at))
	}
	// One P has to run everything else too, so it is offered only if goroutines seldom overlap and these are most of the program.
	if a.OfRun(a.Run.Busy) < 1.5 && a.Run.Procs > 1 && ofSwitches > 0.5 {
		f.Try = map[string]string{"GOMAXPROCS": "1"}
		f.Fix += " With no change to the code, GOMAXPROCS=1 may help; it caps the process at one core."
	}
}

// ringStart picks the site to show first: a busy one in the user's code, and
// of those the sender's, since that is where a batch would be made.
func (a *analysis) ringStart(ring model.Sites) *summary.Site {
	if theirs := ring.Where(a.HasUserFrame); len(theirs) > 0 {
		ring = theirs
	}
	weight := func(line model.Sites) float64 {
		return float64(line.Runs().Count) * (2 + share(a.Role(line.Busiest()).Queues()))
	}
	return slices.MaxFunc(a.ByLine(ring), func(a, b model.Sites) int { return cmp.Compare(weight(a), weight(b)) }).Busiest()
}
