package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var lockedThread = &rule{
	Kind: report.Kind{
		Name:    "locked-thread",
		Problem: "Each hand-off to a goroutine that is locked to its thread is an OS thread switch.",
		Detection: "A P is passed to one goroutine's own thread, and back, again and again. " +
			"It costs the path's waits for those threads, and the scheduler's CPU.",
		NotReported: "A locked goroutine that is woken once a frame or once a batch.",
		Fix: "Send the locked goroutine a batch for each wake-up, or move the calling loop on to its thread. " +
			"Drop `LockOSThread` if nothing needs it.",
		Before: "for _, s := range sprites {\n\tonMainThread(func() { draw(s) })\n}",
		After:  "onMainThread(func() {\n\tfor _, s := range sprites {\n\t\tdraw(s)\n\t}\n})",
	},
	claim: claimLockedThread,
}

// minHandoffShare of a group's wake-ups must change threads. Its peers show that by chance, but on far fewer.
const minHandoffShare = 0.3

func claimLockedThread(a *analysis) []*cause {
	// The trace has no event for LockOSThread. Samples prove that some goroutine is locked, and the events or the
	// source say which.
	sampled := len(a.CPU.All.In("runtime.stoplockedm", "runtime.startlockedm")) > 0
	if a.CPU.Sampled && !sampled {
		return nil
	}
	locks := a.Source.Settings("LockOSThread")
	handsOff := func(group *summary.Group) float64 { return tally.Ratio(group.ThreadHandoffs, group.Delay.Count) }
	waits := a.Sites.Where(func(site *summary.Site) bool {
		return site.Reason.HandsOver() && (handsOff(site.Group) >= minHandoffShare || sampled && lockedBy(site, locks) != nil)
	})
	if len(waits) == 0 && a.CPU.All.In("runtime.stoplockedm", "runtime.startlockedm").Share() >= lowSaving/2 {
		waits = a.Sites.Where(func(site *summary.Site) bool {
			return site.Reason.HandsOver() && site.Group.ThreadHandoffs > 0
		})
	}
	if named := waits.Where(func(site *summary.Site) bool { return lockedBy(site, locks) != nil }); len(named) > 0 {
		waits = named
	}
	if len(waits) == 0 {
		return nil
	}
	site := slices.MaxFunc(waits, func(a, b *summary.Site) int {
		return cmp.Or(cmp.Compare(a.Group.ThreadHandoffs, b.Group.ThreadHandoffs), cmp.Compare(a.Wait.Count, b.Wait.Count))
	})
	// Each wake-up switches to the locked goroutine, and then away from it.
	switches := a.SitesOf(site.Group).Where(func(own *summary.Site) bool { return own.Woken() > 0 })
	for _, wake := range a.WakesBy(site.Group) {
		if !slices.Contains(switches, wake.Site) {
			switches = append(switches, wake.Site)
		}
	}
	explain := func(f *finding) { a.explainLockedThread(f, site, locks) }
	return []*cause{{cpu: a.Switching(switches), accuracy: rough, explain: explain}}
}

func (a *analysis) explainLockedThread(f *finding, site *summary.Site, locks []source.Setting) {
	group, wake := site.Group, model.MainWake(a.SitesOf(site.Group)...)
	f.at(a.FrameOf(site.Stack))
	if wake != nil && !a.HasUserFrame(site) {
		f.at(a.Blame(wake.Group, wake.Stack))
	}
	f.When = a.WhenStopping("wake-ups", a.SitesOf(group).Because(site.Reason))
	f.Summary = fmt.Sprintf("The goroutine in %s is locked to its thread and woken %s times a second, "+
		"and each time changes OS threads.",
		model.Name(a.FrameOf(site.Stack)), units.About(a.PerSecond(group.Delay.Count)))
	f.observe("It runs for %s at the median, after a wait of %s for its thread.",
		units.Duration(site.Ran.Quantile(0.5)), units.Duration(group.Delay.Quantile(0.5)))
	f.followWakes(site)
	if lock := lockedBy(site, locks); lock != nil {
		f.relate("locked at", lock.Frame)
	} else if len(locks) == 1 {
		f.relate("locked at", locks[0].Frame)
	}
	f.Fix = "Give the locked goroutine a batch of work for each wake-up, or drop LockOSThread if nothing needs it."
	if wake != nil {
		from := a.FrameOf(wake.Stack)
		f.relate("woken by", from)
		f.Fix = fmt.Sprintf("From %s, hand the locked goroutine a batch of work at a time, "+
			"or run the calling loop on its thread. If nothing needs the thread, drop LockOSThread.", model.Position(from))
	}
}

// lockedBy returns the call of LockOSThread that is in a function on the site's stack, if there is one.
func lockedBy(site *summary.Site, locks []source.Setting) *source.Setting {
	for i, lock := range locks {
		if slices.ContainsFunc(site.Stack, func(f summary.Frame) bool {
			return f.File == lock.File && f.Line > lock.Line && path.Ext(model.Declared(f)) == path.Ext(lock.Function)
		}) {
			return &locks[i]
		}
	}
	return nil
}
