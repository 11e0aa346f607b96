package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var goroutineLeak = &rule{
	Kind: report.Kind{
		Name:    "goroutine-leak",
		Problem: "A group of goroutines keeps growing, and they never run again.",
		Detection: "Goroutines that were started all through the run are still blocked at its end, " +
			"for far longer than any wait at that line that did end. The cost is their number. " +
			"A recording can't prove that they would never wake, so check the line.",
		NotReported: "A pool that is started once, keep-alive connections, sleepers, and a backlog that is being worked off.",
		Fix: "Give each goroutine a way out: a buffer for its one result, a `ctx.Done()` case, " +
			"or a `Close` of what it reads.",
		Before: "result := make(chan Row)\ngo func() { result <- query() }()",
		After:  "result := make(chan Row, 1)\ngo func() { result <- query() }()",
	},
	check: findLeaks,
}

const (
	// Growth has to show in this many of the run's tenths. A pool starts in one or two.
	minGrowthPeriods = 4
	// A goroutine is overdue once it has waited this many times as long as nearly all that were woken.
	overdueFactor = 2
)

func findLeaks(a *analysis) []*finding {
	leaking := a.Sites.Where(func(site *summary.Site) bool {
		return site.Reason.Blocks() && site.Reason != summary.Sleep && !a.deadlocked[site] && a.leaked(site) > 0
	})
	places := slices.DeleteFunc(a.ByLine(leaking), func(place model.Sites) bool { return !keepsGrowing(place) })
	// When a client in the same process leaks connections, the server's goroutines for them are the effect.
	servesOnly := func(place model.Sites) bool {
		return place.Longest().Stack.Has("net/http.(*conn).serve") && !a.HasUserFrame(place.Longest())
	}
	if causes := slices.DeleteFunc(slices.Clone(places), servesOnly); len(causes) > 0 {
		places = causes
	}
	return each(places, a.judgeLeak)
}

// leaked counts the overdue goroutines at a site that were started during the recording.
func (a *analysis) leaked(site *summary.Site) int {
	born := 0
	for _, n := range site.Stuck.Born {
		born += n
	}
	overdue := site.Stuck.For.Above(max(overdueFactor*site.Wait.Quantile(0.99), a.Run.Duration/summary.Periods))
	// A queue of which most are never served grows for as long as the load lasts.
	outgrows := a.Role(site).Queues() && site.Stuck.For.Count > site.Wait.Count && site.Stuck.For.Max > a.Run.Duration/2
	if 2*overdue < site.Stuck.For.Count && !outgrows {
		return 0
	}
	return min(born, site.Stuck.For.Count)
}

func keepsGrowing(place model.Sites) bool {
	var born [summary.Periods]int
	total := 0
	for _, site := range place {
		for period, n := range site.Stuck.Born {
			born[period] += n
			total += n
		}
	}
	periods := 0
	for _, n := range born {
		if 4*summary.Periods*n >= total {
			periods++
		}
	}
	// Idle workers wait to receive. Nobody waits by design to send, so there one burst is enough.
	abandoned := !slices.ContainsFunc(place, func(site *summary.Site) bool { return site.Reason != summary.Send })
	return periods >= minGrowthPeriods || abandoned
}

func (a *analysis) judgeLeak(place model.Sites) *finding {
	count := 0
	for _, site := range place {
		count += a.leaked(site)
	}
	site := place.Longest()
	at := a.LineOf(site)
	f := counted(a.Model, report.Cost{Metric: report.Goroutines, Value: float64(count)})
	if f == nil {
		return nil
	}
	f.at(at)
	f.When = a.WhenStuck(place)
	f.Summary = fmt.Sprintf("%s started during the run wait %s in %s and never ran again.",
		units.Plural(count, "goroutine"), site.Reason, model.Name(a.FrameOf(site.Stack)))
	f.observe("That is %s more each second, and the oldest has waited %s. Each keeps its stack and all that it refers to.",
		units.About(a.PerSecond(count)), units.Duration(place.Stuck().Max))
	f.relate("started at", a.Blame(site.Group, site.Group.Creation))
	for _, other := range place {
		f.relate("blocks in", model.Caller(other.Stack))
	}
	f.relateLibrary("in the library at", a.Origin(site.Group, site.Group.Creation))
	switch {
	case site.Wait.Count > 0 && a.Run.Duration-site.LastEnded < site.Stuck.For.Quantile(0.5) &&
		site.Wait.Max > site.Stuck.For.Max/2:
		f.Summary = fmt.Sprintf("Goroutines are started faster than they get through %s, so %s now wait %s there.",
			model.Name(model.Caller(site.Stack)), units.Count(count), site.Reason)
		f.Fix = fmt.Sprintf("Bound the goroutines that %s starts, with a fixed number of workers and a queue that can fill.",
			model.Position(a.Blame(site.Group, site.Group.Creation)))
	case !a.HasUserFrame(site) && site.Stack.Has("google.golang.org/grpc.(*Server).handleStream"):
		f.Fix = "They serve streams that are never ended. In the client, cancel each stream's context, " +
			"or read the stream to its end."
		clients := a.Sites.Where(func(other *summary.Site) bool {
			return a.HasUserFrame(other) && other.Stack.Has("google.golang.org/grpc.(*clientStream).")
		})
		if len(clients) > 0 {
			f.at(a.LineOf(clients.Busiest()))
			f.formerly("goroutine-leak", at)
		}
	case site.Reason == summary.Coroutine:
		f.Fix = fmt.Sprintf("Call the stop function that iter.Pull returns at %s, on every path.",
			model.Position(a.Blame(site.Group, site.Group.Creation)))
	case !a.HasUserFrame(site):
		f.Fix = fmt.Sprintf("The call at %s starts them. Close or cancel what it returns or uses (a response's Body, "+
			"a client, a context) on every path, or share one.", model.Position(at))
	case site.Reason == summary.Send:
		f.Fix = fmt.Sprintf("Nobody receives what %s sends. Give the channel room for it, "+
			"or select on the send and on a context that the receiver cancels when it leaves.", model.Position(at))
	case site.Reason == summary.Network:
		f.Fix = fmt.Sprintf("Close the connection that %s reads once it is done with, or set a deadline on it.",
			model.Position(at))
	default:
		f.Fix = fmt.Sprintf("End the wait at %s when its owner is done: close its channel or cancel its context, "+
			"on every path.", model.Position(at))
	}
	return f
}
