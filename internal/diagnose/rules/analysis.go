package rules

import (
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

// analysis is a model, and what the rules have claimed of its budgets so far.
type analysis struct {
	*model.Model
	// parts are those of every path: the run's, and those of requests and turns.
	parts  parts
	series []*latency.Series
	// seriesOf is nil for a part of the run's path.
	seriesOf map[*model.Part]*latency.Series
	// time is what a part takes of the run, or of all the requests of its series.
	time map[*model.Part]time.Duration

	claimedTime map[*model.Part]float64 // as a share of the part
	claimedCPU  map[int]float64         // by model.Spend.Index, as a share of the CPU
	polling     model.CPU
	findings    []*finding
	// deadlocked are the sites of a deadlock, where goroutines pile up as they do in a leak.
	deadlocked map[*summary.Site]bool
}

type parts []*model.Part

func newAnalysis(m *model.Model) *analysis {
	a := &analysis{
		Model: m, series: m.Endpoints, seriesOf: map[*model.Part]*latency.Series{}, time: map[*model.Part]time.Duration{},
		claimedTime: map[*model.Part]float64{}, claimedCPU: map[int]float64{},
	}
	for _, spent := range m.Path {
		a.parts = append(a.parts, spent.Part)
		a.time[spent.Part] = spent.Time
	}
	if m.Latency.Flagged != nil {
		a.series = append(slices.Clip(a.series), m.Latency.Flagged)
	}
	if m.Subject != report.RequestsSubject {
		for _, turns := range m.Latency.Turns {
			if m.HasUserFrame(turns.Site) ||
				len(m.UserFrames(turns.Site.Group.Creation)) > 0 && turns.Site.Reason == summary.Started {
				a.series = append(slices.Clip(a.series), turns)
			}
		}
	}
	for _, series := range a.series {
		a.addSeries(series)
	}
	return a
}

func (a *analysis) addSeries(series *latency.Series) {
	for _, sample := range series.Samples {
		for _, charge := range sample.Charges {
			part := a.Part(charge.Part)
			if a.seriesOf[part] == nil && (series.Site == nil || a.delaysTurn(part)) {
				a.parts = append(a.parts, part)
			}
			a.seriesOf[part] = series
			a.time[part] += time.Duration(sample.Weight * float64(charge.Time))
		}
	}
}

// delaysTurn reports whether a part holds up a goroutine's answer to a timer or a socket. A turn also takes in
// waits for its next item, for its children, and for others to take what it has made, and those delay nobody.
func (a *analysis) delaysTurn(part *model.Part) bool {
	var outermost *summary.Site
	for link := range part.Via.All() {
		outermost = link.Site
	}
	if outermost == nil {
		return part.ByRuntime()
	}
	role := a.Role(outermost)
	return role == model.Lock || role == model.Pool || role == model.Answer
}

// ofRun reports whether a part is on the run's path.
func (a *analysis) ofRun(part *model.Part) bool { return a.seriesOf[part] == nil }

// ofSubjectRequest reports whether a part is of a request, and requests are the subject.
func (a *analysis) ofSubjectRequest(part *model.Part) bool {
	return a.Subject == report.RequestsSubject && !a.ofRun(part)
}

func (all parts) where(keep func(*model.Part) bool) (some parts) {
	for _, part := range all {
		if keep(part) {
			some = append(some, part)
		}
	}
	return some
}

// queuedAt returns the parts whose innermost queue has the role, but for what the runtime took.
func (a *analysis) queuedAt(role model.Role) parts {
	return a.parts.where(func(part *model.Part) bool {
		return part.Queue != nil && a.Role(part.Queue) == role && !part.ByRuntime()
	})
}

// sites lists the distinct sites at which some parts were spent.
func (all parts) sites() (sites model.Sites) {
	for _, same := range tally.Partition(all, func(part *model.Part) *summary.Site { return part.Site }) {
		sites = append(sites, same[0].Site)
	}
	return sites
}

// lacksSamples reports whether enough CPU was used to hide a problem, and too few samples show where.
func (a *analysis) lacksSamples() bool {
	return !a.CPU.Sampled && a.UsedCores() >= negligibleCores &&
		(len(a.Run.Samples) == 0 || a.UsedCores() >= 5*negligibleCores)
}

// lacksCores reports whether cores may only look busy, so that a wait beside idle ones can hide.
func (a *analysis) lacksCores() bool { return a.Availability() < 0.6 }

// lacksPath reports whether too little is known of the subject's time to rule out a wait.
func (a *analysis) lacksPath() bool {
	unknown := a.shareOfRun(func(part *model.Part) bool { return part.State == wakegraph.Unknown })
	return len(a.parts) == 0 || unknown >= mediumSaving
}

func (a *analysis) lacksPathOrCores() bool { return a.lacksPath() || a.lacksCores() }

func (a *analysis) shareOfRun(matches func(*model.Part) bool) (share float64) {
	for _, spent := range a.Path {
		if matches(spent.Part) {
			share += a.OfRun(spent.Time)
		}
	}
	return share
}
