package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var runQueue = &rule{
	Kind: report.Kind{
		Name:    "run-queue",
		Problem: "Latency-sensitive goroutines starve behind CPU-bound ones.",
		Detection: "Goroutines that wake on the network or a quick timer, and run only briefly, wait for a P while others use up whole time slices. " +
			"The cost is the p99 of that wait. The finding points at the CPU-bound goroutines, and lists the victims as related. " +
			"`schedscope lab preempt density` measures such waits on your machine.",
		NotReported: "A batch job with a long run queue in which nobody is in a hurry, even if it has a progress ticker.",
		Fix:         "Run fewer CPU-bound goroutines than there are Ps, as `par.For` from kit does with `par.Workers`, or have them yield every millisecond or so.",
		Before:      "for _, shard := range shards {\n\tg.Go(shard.compress)\n}",
		After:       "g.SetLimit(max(runtime.GOMAXPROCS(0)-1, 1))\nfor _, shard := range shards {\n\tg.Go(shard.compress)\n}",
	},
	find:       findRunQueue,
	needsCores: true,
}

const (
	// A goroutine that usually runs for longer than this is no victim, but one of the crowd.
	briefTurn = 2 * time.Millisecond
	// A timer with a longer period, such as a progress report's, does not mind being a slice late.
	quickTimer = 25 * time.Millisecond
	// Fewer long waits than this can be the operating system's doing.
	leastLongWaits = 5
	// Hogs have to fill the Ps for this share of the run.
	leastHogging = 0.10
)

// victim is a group that is kept waiting for a P.
type victim struct {
	group *summary.Group
	at    summary.Frame
	delay summary.Histogram
}

func findRunQueue(s *study) []*finding {
	slicesUsed := s.sites.because(summary.Preempted)
	victims := s.victims()
	if len(victims) == 0 || s.ofRun(slicesUsed.turns().Sum)*s.served() < leastHogging*float64(s.cores()) {
		return nil
	}
	hogs := slices.MaxFunc(partition(slicesUsed, s.hogLine), func(a, b sites) int { return cmp.Compare(a.turns().Sum, b.turns().Sum) })
	at, delay := s.hogLine(hogs.busiest()), victims[0].delay
	f := s.newFinding(at, report.Cost{Metric: report.P99Seconds, Value: delay.Quantile(0.99).Seconds()}, hogs.groups())
	if f == nil {
		return nil
	}
	f.When = s.whenStopping("time slices used up", hogs)
	f.Summary = fmt.Sprintf("CPU-bound goroutines in %s fill the Ps, so %s waits %s for one at p99.",
		name(s.frameOf(hogs.busiest().Stack)), name(victims[0].at), units.Duration(delay.Quantile(0.99)))
	f.observe("%s used up %s on %d Ps.", units.Plural(population(hogs.groups()), "goroutine"), units.Plural(hogs.turns().Count, "time slice"), s.Run.Procs)
	f.observe("Of the victim's %s, the median is %s and the longest %s.",
		units.Plural(delay.Count, "wait"), units.Duration(delay.Quantile(0.5)), units.Duration(delay.Max))
	f.relate("computes at", s.frameOf(hogs.busiest().Stack))
	for _, v := range victims {
		f.relate("victim", v.at)
	}
	f.Fix = fmt.Sprintf("Leave a P free: let at most GOMAXPROCS-1 of the goroutines from %s compute at once (kit's par.For, with par.Workers). "+
		"If the work must have every core, have it call runtime.Gosched about every millisecond.", position(at))
	if population(hogs.groups()) < s.cores() {
		f.Fix = fmt.Sprintf("The goroutines from %s are too few to fill the Ps by themselves, so a limit on them won't help. "+
			"If the victim's delay matters, have them call runtime.Gosched about every millisecond, or give the process more cores.", position(at))
		if !slices.ContainsFunc(victims, func(v victim) bool { return len(s.sitesOf[v.group].because(summary.Network)) > 0 }) {
			f.atMost(report.Low)
		}
	}
	return []*finding{f}
}

// hogLine is the go statement, since the number of hogs is what to change, unless a library made it.
func (s *study) hogLine(site *summary.Site) summary.Frame {
	if frame, ok := s.userFrame(site.Group.Creation); ok && !site.Group.Entry.Is("net/http.") {
		return frame
	}
	return s.lineOf(site)
}

// victims returns the worst served first.
func (s *study) victims() (victims []victim) {
	late := time.Duration(cutoff(report.P99Seconds).Low * float64(time.Second))
	for group, site := range s.inAHurry() {
		var delay summary.Histogram
		if group.BehindCPUBound >= leastLongWaits && group.Delay.Above(late) >= leastLongWaits {
			delay = group.Delay
		}
		// A timer's goroutine runs as soon as the timer fires, but with every P taken, that is only when a slice ends.
		if site != nil && site.TimerLateness.Above(late) >= leastLongWaits && 3*site.TimerLateness.Count >= site.Wait.Count && site.TimerLateness.Quantile(0.99) > delay.Quantile(0.99) {
			delay = site.TimerLateness
		}
		if delay.Count == 0 {
			continue
		}
		v := victim{group, s.blame(group, group.Creation), delay}
		if site != nil {
			v.at = s.lineOf(site)
		}
		victims = append(victims, v)
	}
	slices.SortFunc(victims, func(a, b victim) int {
		return cmp.Or(cmp.Compare(b.delay.Quantile(0.99), a.delay.Quantile(0.99)), cmp.Compare(a.at.File, b.at.File), cmp.Compare(a.at.Line, b.at.Line))
	})
	return victims
}

// readsChild reports whether a site collects a child process's output, which the trace calls a wait for the network.
func readsChild(site *summary.Site) bool { return site.Stack.Has("os/exec.") }

// inAHurry finds the groups that answer the outside world, with the site where they wait for it, if they have one:
// those that run briefly and wake on the network or a quick timer, or are woken or started by such a group.
func (s *study) inAHurry() map[*summary.Group]*summary.Site {
	hurried := map[*summary.Group]*summary.Site{}
	brief := s.sites.where(func(site *summary.Site) bool {
		return site.Reason.Blocks() && site.Wait.Count >= leastLongWaits && site.Ran.Quantile(0.5) < briefTurn && !readsChild(site)
	})
	for _, site := range brief {
		outside := site.Reason == summary.Network || site.External() > site.Woken() && site.Wait.Quantile(0.5) <= quickTimer
		if known := hurried[site.Group]; outside && (known == nil || site.Wait.Count > known.Wait.Count) {
			hurried[site.Group] = site
		}
	}
	direct := func(group *summary.Group) bool {
		site := hurried[group]
		return site != nil && site.External() > site.Woken()
	}
	for _, site := range brief {
		if wake := (sites{site}).mainWake(); hurried[site.Group] == nil && wake != nil && direct(wake.Group) && site.Reason.HandsOver() {
			hurried[site.Group] = site
		}
	}
	for _, group := range s.Run.Groups {
		oneARequest := group.Work.Count >= leastLongWaits && group.Work.Quantile(0.5) < briefTurn && group.Delay.Count <= batchSize*group.Count
		if _, known := hurried[group]; !known && !group.System && direct(group.Parent) && oneARequest {
			hurried[group] = nil
		}
	}
	return hurried
}
