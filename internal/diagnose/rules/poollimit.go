package rules

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var poolLimit = &rule{
	Kind: report.Kind{
		Name:    "pool-limit",
		Problem: "Callers queue for a pool or a semaphore while cores idle.",
		Detection: "The path goes through a wait for a slot: of `database/sql`, pgx, a Transport, an `errgroup`, " +
			"a semaphore or a channel. Or jobs queue for a fixed number of workers that are all busy. " +
			"The finding points at the limit, and says who holds the slots.",
		NotReported: "A limit that keeps every core busy, and tokens that a ticker or a rate limiter hands out.",
		Fix:         "Raise the limit, if what it protects can take that, or hold a slot for less of the work.",
		Before:      "db.SetMaxOpenConns(4)",
		After:       "db.SetMaxOpenConns(32)\ndb.SetMaxIdleConns(32)",
	},
	claim:  func(a *analysis) []*cause { return append(claimPools(a), claimWorkerPools(a)...) },
	check:  stalled(model.Pool, "a slot"),
	hidden: (*analysis).lacksPathOrCores,
}

// pool is what callers wait for.
type pool struct {
	known *model.KnownPool
	// function has the wait, for a pool that is not a known one.
	function string
}

func claimPools(a *analysis) []*cause {
	queued := a.queuedAt(model.Pool).where(func(part *model.Part) bool {
		return part.Kind != report.OnTimer || part.State != wakegraph.Unborn && a.TimerUse(part.Site) != model.Ticker
	})
	poolOf := func(site *summary.Site) pool {
		if known := a.PoolAt(site); known != nil {
			return pool{known: known}
		}
		return pool{function: model.Caller(site.Stack).Function}
	}
	return each(tally.Partition(queued, func(part *model.Part) pool { return poolOf(part.Queue) }), func(same parts) *cause {
		p := poolOf(same[0].Queue)
		waits := a.Sites.Where(func(site *summary.Site) bool { return a.Role(site) == model.Pool && poolOf(site) == p })
		c := &cause{
			parts: same, overlaps: true, change: skip(waits), accuracy: precise,
			explain: func(f *finding) { a.explainPool(f, p, waits) },
		}
		if waits.Queue().Peak <= len(waits) {
			c.unseenDemand, c.accuracy = true, bound
		}
		return c
	})
}

func (a *analysis) explainPool(f *finding, p pool, waits model.Sites) {
	queue := f.main.Queue
	waiter, what, setting := a.LineOf(queue), "a slot", "the limit"
	limit := a.channelOf(queue)
	if p.known != nil {
		what, setting, limit = p.known.Name, p.known.Settings[0], nearest(a.Source.Settings(p.known.Settings...), waiter)
		if strings.HasPrefix(setting, "New") {
			setting = "the size given to " + setting
		}
	} else if callee := a.Callee(queue.Stack); model.Caller(queue.Stack) != waiter && callee != "" {
		what = "a slot in " + callee
	}
	f.at(cmp.Or(limit, waiter))
	f.Summary = fmt.Sprintf("%s waits for %s while cores idle.", model.Name(waiter), what)
	if peak := queue.Queue.Peak; peak > 1 {
		f.Summary = fmt.Sprintf("Callers in %s queue for %s while cores idle, up to %s at a time.",
			model.Name(waiter), what, units.Count(peak))
	}
	if f.main.Site != queue {
		f.Summary += fmt.Sprintf(" Most often %s is %s.", f.holder(), a.Doing(f.main))
	}
	f.observeWaits(waits)
	f.followMain()
	f.relate("waits at", waiter)
	f.relate("holder", a.Line(f.main))
	if callers := a.UserFrames(a.Stack(f.main)); len(callers) > 1 {
		f.relate("holder is called from", callers[1])
	}
	f.Fix = fmt.Sprintf("Raise %s, if what it protects can take that, or hold a slot for less of the work at %s. "+
		"`schedscope fix` looks for the value, and measures it.", setting, model.Position(a.Line(f.main)))
	if holder := a.Latency.Names[f.main.Endpoint]; holder != "" && f.series != nil && holder != f.series.Name {
		f.Fix += fmt.Sprintf(" A pool of its own for %s would keep it from holding up the rest.", holder)
	}
	f.formerly("serial-stage", waiter)
	if p.known != nil && limit.File == "" {
		for _, candidate := range a.Source.Settings(p.known.Settings...) {
			f.relate("may be set at", candidate.Frame)
		}
	}
}

// channelOf returns where the user makes the channel of slots that a site waits on, or the zero frame.
func (a *analysis) channelOf(site *summary.Site) summary.Frame {
	at := model.Caller(site.Stack)
	for _, op := range a.Source.ChannelOps(at) {
		if !op.OnClock() && !op.Stops() && (op.Send || !op.Local || a.Source.StartsAfter(at)) {
			return a.Source.MakeOf(op.Channel, at)
		}
	}
	return summary.Frame{}
}

// nearest picks the setting in the function of a use, else in its file, else anywhere. If two are as near, the
// trace can't say which it is, and it returns the zero frame.
func nearest(settings []source.Setting, use summary.Frame) (best summary.Frame) {
	var highest float64
	for _, setting := range settings {
		closeness := 1 + share(setting.File == use.File) + share(path.Ext(setting.Function) == path.Ext(model.Declared(use)))
		if closeness > highest {
			best, highest = setting.Frame, closeness
		} else if closeness == highest {
			best = summary.Frame{}
		}
	}
	return best
}

func claimWorkerPools(a *analysis) []*cause {
	return each(a.stages(), func(s *stage) *cause {
		workers := s.group.PeakAlive
		if workers == 1 {
			return nil
		}
		// Workers that are not all busy are not too few.
		busy := max((s.width()-1)/float64(workers-1)*2-1, 0)
		return &cause{
			parts: s.parts, weight: func(part *model.Part) float64 { return busy * s.backlog(part) },
			overlaps: true, unseenDemand: true, change: spread(s.group), accuracy: bound,
			explain: func(f *finding) {
				start := a.Blame(s.group, s.group.Creation)
				limit := start
				if loop := a.Source.Loop(start); loop != nil {
					limit.Line = loop.From
				}
				f.at(limit)
				f.Summary = fmt.Sprintf("Jobs queue for the %s that %s starts, while cores idle. Most often a worker is %s.",
					units.Plural(workers, "worker"), model.Name(start), a.Doing(f.main))
				s.describeQueue(f)
				f.relate("started at", start)
				f.relate("worker", a.Line(f.main))
				f.Fix = fmt.Sprintf("Start more workers at %s, if what they call can take that. "+
					"`schedscope fix` looks for the number, and measures it.", model.Position(limit))
				f.formerly("serial-stage", a.Line(f.main))
			},
		}
	})
}
