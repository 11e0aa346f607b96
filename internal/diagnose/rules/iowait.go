package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var ioWait = &rule{
	Kind: report.Kind{
		Name:    "io-wait",
		Problem: "Round trips are made one after another, or a slow call makes some requests slow.",
		Detection: "The path is trips to a server, an `fsync` or a child process, with only one under way and cores idle. " +
			"In a server: a call in a loop, or one that takes the slow requests far longer than the typical ones.",
		NotReported: "An even wait for another service, many trips in flight, trips that a timer paces, " +
			"and a long poll, which is known by waits of 250 ms or by a name such as `BLPop` or `Watch`. " +
			"Trips that each need the answer before, and name no page size, are low.",
		Fix: "Make fewer trips by batching or pipelining, or overlap them, " +
			"as `MapContext` from `github.com/schedscope/schedscope/kit/par` does. More CPU won't help.",
		Before: "for _, id := range ids {\n\tusers = append(users, db.User(id))\n}",
		After:  "users = db.Users(ids)",
	},
	claim:  func(a *analysis) []*cause { return append(claimSerialTrips(a), claimSlowCalls(a)...) },
	hidden: (*analysis).lacksPath,
}

// maxTrip is longer than a trip round the world. More is a subscription or a long poll.
const maxTrip = 250 * time.Millisecond

var (
	// awaitsEvent matches the names that client libraries give to requests which the server holds until something happens.
	awaitsEvent = regexp.MustCompile(`\.(B[LRZ]M?(Pop|Move)|XRead|(Long)?Poll|Watch|Subscribe|Consume|WaitFor|(Receive|Fetch|Next)(Message|Msg))\w*$`)
	// pageSize matches a call that says how much it wants.
	pageSize = regexp.MustCompile(`(?i)count|limit|size|batch|per_?page|, \d+[,)]`)
	// tripCalls wait for a disk or a child process, as a round trip does for a server.
	tripCalls = []string{"os.(*File).Sync", "syscall.Fsync", "syscall.Fdatasync", "os.(*Process).Wait"}
)

func (a *analysis) isTrip(site *summary.Site) bool {
	role := a.Role(site)
	waits := role == model.Remote || role == model.Dial || site.Reason == summary.Syscall && site.Stack.Has(tripCalls...)
	return waits && a.HasUserFrame(site) && site.Wait.Mean() < maxTrip && !awaitsEvent.MatchString(a.Callee(site.Stack))
}

func isOutside(part *model.Part) bool {
	return part.Kind == report.OnNetwork || part.Kind == report.InSyscall
}

func claimSerialTrips(a *analysis) []*cause {
	trips := a.parts.where(func(part *model.Part) bool { return a.ofRun(part) && isOutside(part) && a.isTrip(part.Site) })
	loopOf := func(site *summary.Site) summary.Frame {
		at := a.tripLoop(site)
		if loop := a.Source.Loop(at); loop != nil {
			at.Line = loop.From
		}
		return cmp.Or(at, a.LineOf(site))
	}
	byLoop := tally.Partition(trips, func(part *model.Part) summary.Frame { return loopOf(part.Site) })
	return each(byLoop, func(same parts) *cause {
		site := same.sites().Longest()
		waits := a.Sites.Where(func(other *summary.Site) bool { return a.isTrip(other) && loopOf(other) == loopOf(site) })
		count := site.Wait.Count - site.Repeats
		// With two in flight on average, none is alone for long.
		alone := max(2-a.InFlight(waits), 0)
		weight := alone * saturating(count-1, 2) * (1 - min(tally.Ratio(a.pacedTimes(site.Group), count), 1))
		c := &cause{
			parts: same, weight: func(*model.Part) float64 { return weight }, overlaps: true, change: skip(waits),
			accuracy: precise,
			explain:  func(f *finding) { a.explainTrips(f, waits) },
		}
		if a.Source.FeedsItself(a.tripLoop(site)) {
			c.accuracy = bound
		}
		return c
	})
}

// pacedTimes counts the waits for a timer of a group's goroutines, or of the one that starts them.
func (a *analysis) pacedTimes(group *summary.Group) int {
	sites := a.SitesOf(group)
	if group.Count > group.PeakAlive {
		sites = slices.Concat(sites, a.SitesOf(group.Parent))
	}
	return sites.Sum(func(site *summary.Site) int {
		if use := a.TimerUse(site); use == model.NoTimer || use == model.Timeout || use == model.Retry {
			return 0
		}
		return site.External()
	})
}

// tripLoop returns the innermost of the user's frames that is in a loop around both a request and its answer,
// or the zero frame.
func (a *analysis) tripLoop(site *summary.Site) summary.Frame {
	stack := site.Stack
	if i, _, ok := stack.Fork(site.Request); ok && model.SentFirst(site) {
		stack = stack[i:]
	}
	frames := a.UserFrames(stack)
	if i := slices.IndexFunc(frames, a.Source.InLoop); i >= 0 {
		return frames[i]
	}
	return summary.Frame{}
}

func (a *analysis) explainTrips(f *finding, waits model.Sites) {
	site := f.main.Site
	call := a.LineOf(site)
	at := cmp.Or(a.tripLoop(site), call)
	f.at(at)
	what := "round trips"
	if site.Reason == summary.Syscall {
		what = "calls of " + cmp.Or(a.Callee(site.Stack), a.SyscallName(site.Stack))
	}
	trips := max(site.Wait.Count-site.Repeats, 1) // one can take several waits
	f.Summary = fmt.Sprintf("%s makes its %s one after another, and is idle for %s in each.",
		model.Name(at), what, units.Duration(site.Wait.Sum/time.Duration(trips)))
	f.observe("There were %s, and the longest wait was %s.", units.Count(trips), units.Duration(site.Wait.Max))
	f.When = a.WhenWaiting(waits)
	f.relate("waits at", call)
	f.relate("blocks in", model.Caller(site.Stack))
	f.Fix = fmt.Sprintf("Make the calls at %s as one batch, or keep several under way if they don't depend on each "+
		"other. More CPU won't help.",
		model.Position(at))
	f.formerly("io-wait", call)
	if a.Source.FeedsItself(at) {
		f.Fix = fmt.Sprintf("Each call at %s needs the answer before it, so they can't overlap. "+
			"Ask for more in each, if the server allows that.", model.Position(at))
		if !pageSize.MatchString(f.Location.Source) {
			f.atMost(report.Low) // nothing shows that the program has a choice
		}
	}
}

func claimSlowCalls(a *analysis) []*cause {
	calls := a.parts.where(func(part *model.Part) bool {
		return !a.ofRun(part) && a.seriesOf[part].Site == nil && isOutside(part)
	})
	type line struct{ call, loop summary.Frame }
	lineOf := func(part *model.Part) line { return line{a.LineOf(part.Site), a.tripLoop(part.Site)} }
	return each(tally.Partition(calls, lineOf), func(same parts) *cause {
		at := lineOf(same[0])
		repeated := at.loop.File != "" && !a.Source.TakesJobs(at.loop) && slices.ContainsFunc(same.sites(), a.isTrip)
		// With no core free, the answer may have been there, unread.
		return &cause{parts: same, overlaps: true, outside: true, repeated: repeated, accuracy: bound,
			explain: func(f *finding) {
				if waits := same.sites(); repeated && waits.Waits().Count >= 2*f.series.Count {
					a.explainTrips(f, waits)
				} else {
					a.explainSlowCall(f, waits)
				}
			}}
	})
}

func (a *analysis) explainSlowCall(f *finding, waits model.Sites) {
	at := a.LineOf(f.main.Site)
	f.at(at)
	f.Summary = fmt.Sprintf("The slow requests are %s in %s for far longer than the typical ones.",
		a.Doing(f.main), model.Name(at))
	f.observeWaits(waits)
	f.followMain()
	if callers := a.UserFrames(f.main.Site.Stack); len(callers) > 1 {
		f.relate("called from", callers[1])
	}
	f.Fix = fmt.Sprintf("The time is outside this process, so look at what %s calls. Here you can give the call a deadline, "+
		"send a second one when the first is late, or move it off the request's path.", model.Position(at))
}
