package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var timerWait = &rule{
	Kind: report.Kind{
		Name:    "timer-wait",
		Problem: "Work that is ready waits out a batch timer, a back-off or a poll's sleep.",
		Detection: "The path ends in a timer: one that flushes a batch while its callers wait, a timeout, " +
			"the sleep before a retry, or the last sleep of each poll. " +
			"In a server, also any sleep that only the slow requests have.",
		NotReported: "Pacing that sets the program's speed on purpose: a ticker, a rate limiter, " +
			"or a sleep that polls and retries nothing. Nor a poll for something that takes far longer than its sleep.",
		Fix: "Flush when nothing more is waiting, or shorten the timer. " +
			"In place of a poll, block until the other side signals.",
		Before: "for !job.Done() {\n\ttime.Sleep(50 * time.Millisecond)\n}",
		After:  "<-job.Finished",
	},
	claim:  claimTimerWaits,
	hidden: func(a *analysis) bool { return a.lacksPathOrCores() || a.lacksSource() },
}

// lacksSource reports whether much of the run is a sleep whose purpose can't be read.
func (a *analysis) lacksSource() bool {
	return a.shareOfRun(func(part *model.Part) bool {
		return part.Kind == report.OnTimer && part.Site.Wait.Count > 1 && a.HasUserFrame(part.Site) &&
			!a.Source.Has(a.LineOf(part.Site))
	}) >= mediumSaving
}

func claimTimerWaits(a *analysis) []*cause {
	timers := a.parts.where(func(part *model.Part) bool { return part.Kind == report.OnTimer })
	byLine := func(some parts) []parts { return tally.Partition(some, a.Line) }
	avoidable := timers.where(func(part *model.Part) bool { return a.needlessShare(part) > 0 })
	needless := each(byLine(avoidable), func(line parts) *cause {
		return &cause{
			parts: line, weight: a.needlessShare, overlaps: true, change: skip(line.sites()), accuracy: bound,
			explain: a.explainTimerWait,
		}
	})
	sleeps := timers.where(func(part *model.Part) bool {
		return a.ofSubjectRequest(part) && part.Queue == nil && !part.Queued && a.TimerUse(part.Site) != model.Ticker
	})
	return append(needless, each(byLine(sleeps), func(line parts) *cause {
		return &cause{parts: line, outside: true, accuracy: bound, explain: a.explainSlowSleep}
	})...)
}

// needlessShare is the share of a wait for a timer in which the work could have gone on.
func (a *analysis) needlessShare(part *model.Part) float64 {
	site := part.Site
	var waiter model.Role
	if part.Queue != nil {
		waiter = a.Role(part.Queue)
	}
	awaited := waiter == model.Answer || waiter == model.Send
	if part.State == wakegraph.Unborn { // a time.AfterFunc
		return share(awaited)
	}
	// A library's own goroutine stands in for no work, and does not pace the program with a timer that fires once.
	use := a.TimerUse(site)
	if (use == model.Pause || use == model.Timeout) && a.IsOneShot(site) && !a.HasUserFrame(site) && a.caller(part) != nil {
		return 1
	}
	switch use {
	case model.Poll, model.Retry:
		if awaited {
			return 1
		}
		// Only the last sleep of each episode can be saved. It is the longest, and of several, half is lost on average.
		episodes := min(a.episodes(site), site.Wait.Count)
		last := site.Wait.Quantile(1 - tally.Ratio(episodes, 2*site.Wait.Count))
		return tally.Ratio(time.Duration(episodes)*last, site.Wait.Sum) *
			max(saturating(2*episodes, site.Wait.Count)*1.5, 0.5)
	case model.Timeout:
		if awaited {
			return 1
		}
		// A goroutine that times out while it waits for its next item has nothing to do.
		return share(a.IsOneShot(site) && (a.Role(site) != model.NextItem || !a.Source.InLoop(model.Caller(site.Stack))))
	}
	return share(waiter == model.Answer && a.flushesOnTimer(site))
}

// caller returns the wait of the user's code for an answer that leads to a part, or nil.
func (a *analysis) caller(part *model.Part) *summary.Site {
	for link := range part.Via.All() {
		if role := a.Role(link.Site); a.HasUserFrame(link.Site) {
			if link.Site == part.Queue || role == model.Join && link.Site.Wait.Count > 1 {
				return link.Site
			}
			break
		}
	}
	return part.Queue
}

func share(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// flushesOnTimer reports whether a goroutine that others wait for looks for their items only when its timer fires.
func (a *analysis) flushesOnTimer(site *summary.Site) bool {
	takesItems := slices.ContainsFunc(site.Stack, a.Source.TakesJobs) ||
		slices.ContainsFunc(a.SitesOf(site.Group), func(other *summary.Site) bool {
			return other.Reason.HandsOver() && other.Woken() > 1
		})
	startedToFlush := site.Group.Count > site.Group.PeakAlive && len(a.UserFrames(site.Stack)) == 1
	return !takesItems && (startedToFlush || a.Source.InLoop(model.Caller(site.Stack)))
}

// episodes counts the times that a loop which polls or retries got what it waited for.
func (a *analysis) episodes(site *summary.Site) int {
	_, frame := a.Source.Sleep(site.Stack)
	loop := a.Source.Loop(frame)
	inLoop := func(stack summary.Stack) bool {
		return loop != nil && slices.ContainsFunc(stack, func(f summary.Frame) bool {
			return f.Function == frame.Function && loop.From <= f.Line && f.Line <= loop.To
		})
	}
	episodes, trips := site.Group.Count, 0
	for _, other := range a.SitesOf(site.Group) {
		switch {
		case inLoop(other.Stack) && a.Role(other) == model.Remote:
			trips = max(trips, other.Wait.Count-other.Repeats)
		case !inLoop(other.Stack) && (other.Reason.Blocks() || other.Reason == summary.Syscall):
			episodes = max(episodes, other.Wait.Count-other.Repeats)
		}
	}
	if trips >= site.Wait.Count { // each attempt is a trip, and the last of an episode has no sleep
		return max(episodes, trips-site.Wait.Count)
	}
	return max(episodes, site.Wait.Count-site.Repeats)
}

func (a *analysis) explainTimerWait(f *finding) {
	site, queue := f.main.Site, a.caller(f.main)
	at := a.LineOf(site)
	if queue != nil && !a.HasUserFrame(site) {
		at = a.LineOf(queue)
	}
	if f.main.IsDeadline() {
		at, site = a.LineOf(queue), queue
	} else if f.main.State == wakegraph.Unborn {
		at = cmp.Or(nearest(a.Source.Settings("AfterFunc"), a.LineOf(queue)), a.LineOf(queue))
		if a.Source.Owner(model.Caller(queue.Stack)) != source.User { // the timer is the library's
			at = a.LineOf(queue)
		}
		site = queue
	}
	f.at(at)
	f.observeWaits(model.Sites{site})
	f.followMain()
	// Where items end waits too, the timer's are the longest.
	timed := tally.Ratio(cmp.Or(site.External(), site.Wait.Count), site.Wait.Count)
	length, position := units.Duration(site.Wait.Quantile(1-timed/4)), model.Position(at)
	switch use := a.TimerUse(site); {
	case use == model.Retry:
		f.Summary = fmt.Sprintf("%s sleeps for about %s before each retry.", model.Name(at), length)
		f.Fix = fmt.Sprintf("Start the back-off at %s shorter and let it grow, or find why the call fails so often.",
			position)
	case use == model.Poll:
		f.Summary = fmt.Sprintf("%s polls, and sleeps for about %s at a time while what it waits for is ready.",
			model.Name(at), length)
		f.Fix = fmt.Sprintf("Have the other side signal on a channel or a sync.Cond, and block on that at %s. "+
			"If it can't, poll sooner.", position)
		f.formerly("timer-churn", at)
	case queue != nil && queue != site || f.main.State == wakegraph.Unborn && !f.main.IsDeadline():
		f.Summary = fmt.Sprintf("Callers in %s wait for a batch that is sent only when its timer fires, after about %s.",
			model.Name(a.LineOf(queue)), length)
		f.Fix = fmt.Sprintf("Shorten the timer at %s, or flush as soon as nothing more is waiting. "+
			"Or have each caller hand over many items before it waits.", position)
		if !a.HasUserFrame(f.main.Site) && f.main.State != wakegraph.Unborn {
			f.Fix = fmt.Sprintf("The timer is inside %s, and its options may shorten it or the batch. "+
				"Or hand over many items at %s before waiting.", cmp.Or(a.Callee(queue.Stack), "a library"), position)
			f.relate("timer", model.Caller(site.Stack))
		}
		f.relate("waits at", a.LineOf(queue))
		f.formerly("serial-stage", at)
	default:
		f.Summary = fmt.Sprintf("%s waits out a timeout of about %s.", model.Name(at), length)
		f.Fix = fmt.Sprintf("Find why nothing else ends the wait at %s, or shorten its timeout.", position)
	}
	if callers := a.UserFrames(site.Stack); len(callers) > 1 {
		f.relate("called from", callers[1])
	}
}

func (a *analysis) explainSlowSleep(f *finding) {
	at := a.Line(f.main)
	f.at(at)
	f.observeWaits(model.Sites{f.main.Site})
	f.followMain()
	f.Summary = fmt.Sprintf("The slow requests wait for a timer in %s, which the typical ones pass quickly or not at all.",
		model.Name(at))
	if callers := a.UserFrames(a.Stack(f.main)); len(callers) > 1 {
		f.relate("called from", callers[1])
	}
	f.Fix = fmt.Sprintf("Shorten the wait at %s, or move it off the request's path.", model.Position(at))
}
