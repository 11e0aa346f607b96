package rules

import (
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// stage is a group of goroutines that takes items from others, or gives them theirs.
type stage struct {
	*analysis
	group *summary.Group
	// parts are the stage's own time, and that of whatever it waits for.
	parts parts
	// customers are the sites at which other groups wait for it, item after item.
	customers model.Sites
}

// stages lists the groups that some path goes through.
func (a *analysis) stages() (stages []*stage) {
	working := a.parts.where(func(part *model.Part) bool {
		group := a.stageOf(part)
		return group != nil && !group.System && a.isWork(part)
	})
	for _, same := range tally.Partition(working, a.stageOf) {
		s := &stage{analysis: a, group: a.stageOf(same[0]), parts: same}
		for _, wake := range a.WakesBy(s.group) {
			role := a.Role(wake.Site)
			repeats := wake.Site.Woken() > 1 || wake.Site.Group.Count > 1
			if wake.Wake == model.MainWake(wake.Site) && wake.Site.Group != s.group && repeats &&
				(role == model.Send || role == model.Answer || role == model.NextItem) {
				s.customers = append(s.customers, wake.Site)
			}
		}
		stages = append(stages, s)
	}
	return stages
}

// stageOf returns the group that serves a part's queue, or else the one that spent the time.
func (a *analysis) stageOf(part *model.Part) *summary.Group {
	if part.Queue == nil {
		return part.Group()
	}
	if role, wake := a.Role(part.Queue), model.MainWake(part.Queue); wake != nil &&
		(role == model.Send || role == model.Answer) {
		return wake.Group
	}
	return nil
}

// isWork reports whether a part is what a stage does with an item, and not a wait for one or for its pace.
func (a *analysis) isWork(part *model.Part) bool {
	switch part.Kind {
	case report.Running, report.InSyscall:
		return true
	case report.OnNetwork:
		return a.Role(part.Site) != model.Listen || part.Queue != nil
	case report.OnTimer:
		return a.TimerUse(part.Site) == model.Pause
	}
	return false
}

// width is how many of the stage's goroutines are at work, while any is.
func (s *stage) width() float64 {
	return max(tally.Ratio(s.group.Activity.Total, s.group.Activity.Time), 1)
}

// backlog is the share of a part's time in which other work waited for the stage.
func (s *stage) backlog(part *model.Part) float64 {
	var waiting float64
	switch {
	case part.Queued:
		waiting = 1
	case part.Queue != nil:
		waiting = s.heldUp(part.Queue, part)
	case !s.ofRun(part):
	default:
		for _, site := range s.customers {
			waiting += s.heldUp(site, part) * tally.Ratio(site.Queue.Occupied, s.group.Activity.Time)
		}
		waiting = max(min(waiting, 1), s.queuedInChannel(part))
	}
	// With little work for each item, the hand-over is the cost.
	service := s.group.Activity.Total / time.Duration(max(s.customers.Waits().Count, 1))
	return waiting * saturating(service, briefRun)
}

// heldUp is the share of the waiting at a site that more of the stage would save.
func (s *stage) heldUp(site *summary.Site, part *model.Part) float64 {
	switch s.Role(site) {
	case model.Answer:
		// A caller waits for its own item in any case, and for a whole batch if the stage makes them.
		others := max(1-s.width()/max(site.Queue.Length(), s.InFlight(s.customers), 1), 0)
		if wake := model.MainWake(site); part.Kind != report.Running {
			others *= tally.Ratio(wake.Runs, wake.Count)
		}
		return others
	case model.Send:
		return share(!s.paces(part))
	}
	// Those who wait for their next item are held up only by computing, and only if they have work of their own.
	// If the stage waits for each item's answer, the two only take turns.
	answers := s.SitesOf(s.group).Where(func(own *summary.Site) bool { return s.Role(own) == model.Answer })
	ahead := max(1-tally.Ratio(answers.Sum((*summary.Site).Woken), site.Woken()), 0)
	hasWork := min(tally.Ratio(20*site.Group.Activity.Total, s.group.Running), 1)
	return share(part.Kind == report.Running && s.group.PeakAlive == 1) * hasWork * ahead
}

// paces reports whether a part is a sleep that one consumer makes between items, in its loop itself.
func (s *stage) paces(part *model.Part) bool {
	return part.Kind == report.OnTimer && s.group.PeakAlive == 1 && s.Source.InLoop(model.Caller(part.Site.Stack))
}

// queuedInChannel is the share of the time in which workers' jobs waited in a channel's buffer, where no sender
// blocks. It shows in workers that take job after job and never wait for one.
func (s *stage) queuedInChannel(part *model.Part) float64 {
	if s.group.Main || s.paces(part) || !slices.ContainsFunc(s.Stack(part), s.Source.TakesJobs) {
		return 0
	}
	idle := s.SitesOf(s.group).Where(func(site *summary.Site) bool { return s.Role(site) == model.NextItem }).Waits().Count
	jobs := s.SitesOf(s.group).Where(func(site *summary.Site) bool {
		return site.Reason.Blocks() && site.External() > 0 || s.Role(site) == model.Remote
	})
	if len(jobs) == 0 {
		return 0
	}
	return max(1-2*tally.Ratio(max(idle, s.group.Count), jobs.Busiest().Wait.Count), 0)
}

// describeQueue adds who waits for the stage, and for how long.
func (s *stage) describeQueue(f *finding) {
	f.followMain()
	waits := s.customers
	if f.main.Queue != nil {
		waits = model.Sites{f.main.Queue}
	}
	if len(waits) == 0 {
		f.observe("No sender blocks, so the items wait in the queue's buffer.")
		return
	}
	f.observeWaits(waits)
	if f.main.Queue == nil {
		f.Chain = []report.Link{
			f.link(waits.Longest()), {Location: s.Source.Locate(s.Line(f.main)), Does: "is " + s.Doing(f.main)},
		}
	}
	f.relate("waits at", s.LineOf(waits.Longest()))
}
