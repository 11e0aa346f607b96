package rules

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var serialStage = &rule{
	Kind: report.Kind{
		Name:    "serial-stage",
		Problem: "Many goroutines wait for one goroutine or resource while Ps idle.",
		Detection: "A crowd waits to hand work to a stage, for its answer, or for a slot in a small pool, and the stage is never idle; " +
			"or workers starve behind one producer that computes all the time. " +
			"The cost is the share of the run that the idle Ps could have saved. The finding says what the stage was doing.",
		NotReported: "Workers that wait because there is no work, a rate limiter, a stage that serves its callers in batches, and a wide pool.",
		Fix:         "Move work from the stage to its callers, run several copies of it, or have it serve a batch at a time.",
		Before:      "go func() {\n\tfor r := range results {\n\t\tout.Write(compress(r))\n\t}\n}()",
		After:       "results <- compress(r) // in each worker",
	},
	find:       findSerialStages,
	explains:   []*rule{pingPong, ioWait},
	needsCores: true,
}

const (
	// One waiter is just the other end of a pipeline.
	leastCrowd = 1.5
	// A stage that is busy for less of the time than this is not what holds the crowd up.
	leastSaturation = 0.6
	// With less work for each item, the hand-over is the cost.
	leastService = 10 * time.Microsecond
	// A pool with more slots than this was sized on purpose.
	widestStage = 4
	// A stage that releases this many waiters between two waits of its own already batches.
	batchSize = 3
)

func findSerialStages(s *study) []*finding {
	waits := s.sites.where(func(site *summary.Site) bool { return site.Reason.HandsOver() && site.Woken() > site.External() })
	// Those who wait for the same goroutines form one queue, wherever they wait.
	type queueKey struct {
		stage *summary.Group
		asks  bool
	}
	queues := partition(waits, func(site *summary.Site) queueKey {
		if wake := (sites{site}).mainWake(); wake.Group != site.Group {
			return queueKey{wake.Group, s.asks(site)}
		}
		return queueKey{site.Group, true}
	})
	return each(queues, s.judgeStage)
}

// asks reports whether the goroutines at a site have work that they can't finish, as opposed to having none.
func (s *study) asks(site *summary.Site) bool {
	askedPeer := sentFirst(site) && !site.Request.Has("net.")
	return site.Reason == summary.Send || askedPeer || s.Source.SendsFirst(caller(site.Stack)) || s.Source.OffersToSend(caller(site.Stack))
}

func (s *study) judgeStage(queue sites) *finding {
	site, occupied, served := queue.longest(), s.occupied(queue), queue.waits().Count
	stage := queue.mainWake().Group
	crowd := ratio(queue.queue().Total, occupied)
	if served < leastWaits || crowd < leastCrowd || occupied < leastService*time.Duration(served) || severity(wallShare(s.winnable(queue))) == "" {
		return nil
	}
	isPool := stage == site.Group
	starved := !isPool && !s.asks(site)
	main, busy := s.mainTask(s.stageTasks(queue, stage, isPool, starved))
	width := max(int(math.Round(ratio(busy, occupied))), 1)
	if main.site != nil {
		width = max(width, min(main.site.Queue.Peak, stage.Count))
	}
	batches := main.site != nil && queue.mainWake().Count >= batchSize*queue.mainWake().Runs
	repeats := served >= batchSize*population(queue.groups())
	if ratio(busy, occupied) < leastSaturation*float64(width) || width > widestStage || batches || width > 1 && (!repeats || starved) || crowd < leastCrowd*float64(width) {
		return nil
	}
	if starved && 20*site.Group.Running < stage.Running {
		return nil // helpers with next to nothing to do are not held up
	}

	at := s.frameOf(main.stack)
	if entry := s.frameOf(queue.mainWake().Stack); !isPool && main.entry.Function == entry.Function {
		at = main.entry
	}
	if _, theirs := s.userFrame(main.stack); isPool || !theirs {
		at = s.lineOf(site)
	}
	f := s.newFinding(at, wallShare(s.winnable(queue)), append(queue.groups(), stage))
	if width > 1 || starved {
		f.atMost(report.Medium)
	}
	who := "the stage"
	what := "one goroutine in " + name(s.frameOf(queue.mainWake().Stack))
	f.Fix = fmt.Sprintf("Move the work at %s to the goroutines that wait, or run several copies of the stage, or have it take a batch at a time.", position(s.frameOf(main.stack)))
	switch {
	case isPool:
		who, what = "the holder", "a resource with "+units.Plural(width, "slot")
		f.Fix = fmt.Sprintf("Raise the limit on what %s waits for, if the resource can take it, or hold it for less of the work at %s.", position(at), position(s.frameOf(main.stack)))
	case width > 1:
		what = units.Plural(width, "goroutine") + " in " + name(s.frameOf(queue.mainWake().Stack))
	}
	f.When = s.whenWaiting(queue)
	f.Summary = fmt.Sprintf("About %s goroutines wait for %s while Ps idle, which costs %s. Most often %s %s.",
		units.Count(int(math.Round(crowd))), what, f.Cost, who, s.describe(main))
	f.observe("%s lasted %s at the median and %s at p99.", units.Plural(served, "wait"), units.Duration(queue.waits().Quantile(0.5)), units.Duration(queue.waits().Quantile(0.99)))
	f.Chain = append([]report.Link{s.link(site)}, s.taskChain(who, main)...)
	f.relate("waits at", s.lineOf(site))
	f.relate("stage", s.frameOf(main.stack))
	return f
}

// stageTasks lists what keeps a stage from serving its queue.
func (s *study) stageTasks(queue sites, stage *summary.Group, isPool, starved bool) []task {
	if isPool {
		return s.whileHolding(queue)
	}
	release := queue.mainWake().Stack
	tasks := slices.DeleteFunc(s.tasksOf(stage), func(t task) bool {
		switch {
		case t.site == nil:
			return false
		case starved: // a producer that sleeps or listens has no work to give
			return t.site.Reason != summary.Syscall || t.site.Wait.Quantile(0.5) > blockingCall
		case t.site.Reason.HandsOver(): // waiting for its next item is idleness, and for an answer is work
			return !sentFirst(t.site) || slices.ContainsFunc(t.site.Wakes, func(w *summary.Wake) bool { return slices.Contains(queue.groups(), w.Group) })
		}
		return false
	})
	for i, t := range tasks {
		j, _, _ := t.stack.Fork(release)
		tasks[i].entry = s.frameOf(t.stack[j:])
	}
	return tasks
}
