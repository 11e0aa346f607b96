package overview

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	// Past so many lines, or under this share, a line counts only towards its state.
	maxParts = 12
	minShare = 0.01
)

// row is what a reader sees as one part.
type row struct {
	state  report.State
	what   string
	line   summary.Frame
	heldBy string
}

// budget sums parts of paths by row.
type budget struct {
	m       *model.Model
	rows    tally.Sums[row]
	callers map[row]*tally.Sums[summary.Frame]
	vias    map[row]*tally.Sums[summary.Frame]
}

func newBudget(m *model.Model) *budget {
	return &budget{m: m, callers: map[row]*tally.Sums[summary.Frame]{}, vias: map[row]*tally.Sums[summary.Frame]{}}
}

func timeBudget(m *model.Model) *report.Time {
	b := newBudget(m)
	whole := m.Run.Duration
	if m.Subject == report.RequestsSubject {
		var samples []*latency.Sample
		whole = 0
		for _, endpoint := range m.Endpoints {
			samples = append(samples, endpoint.Samples...)
			whole += endpoint.Total()
		}
		b.addSamples(samples)
	}
	for _, spent := range m.Path {
		b.add(spent.Part, spent.Time.Seconds())
	}
	if b.rows.Total == 0 {
		return nil
	}
	return &report.Time{Seconds: whole.Seconds(), Subject: m.Subject, Parts: b.parts(), Coverage: m.Coverage()}
}

// addSamples adds the mean of some requests, in seconds.
func (b *budget) addSamples(samples []*latency.Sample) *budget {
	var byPart tally.Sums[*wakegraph.Part]
	var count float64
	for _, sample := range samples {
		count += sample.Weight
		for _, charge := range sample.Charges {
			byPart.Add(charge.Part, sample.Weight*charge.Time.Seconds())
		}
	}
	for _, part := range byPart.Keys {
		b.add(b.m.Part(part), byPart.Weight[part]/count)
	}
	return b
}

// add divides running among the lines of its samples.
func (b *budget) add(part *model.Part, seconds float64) {
	heldBy := b.m.Holder(part)
	if len(part.CPU) == 0 {
		b.addRow(part, row{state: part.Kind, what: b.m.What(part), heldBy: heldBy}, b.m.Stack(part), seconds)
		return
	}
	for _, one := range part.CPU {
		state := part.Kind
		if one.Activity == summary.Collecting && state == report.Running {
			state = report.InGC
		}
		var what string
		// Its line is then only that of a go statement.
		if state == report.Running && len(one.Stack) > 0 && !b.m.InUserCode(one.Stack) && part.Group().Entry.Function != "" {
			what = "running in " + model.Name(part.Group().Entry)
		}
		b.addRow(part, row{state: state, what: what, heldBy: heldBy}, one.Stack, seconds*one.Share)
	}
	if traced := seconds * (1 - part.CPU.Share()); traced > 0 {
		b.rows.Add(row{state: report.OtherState, what: "recording the trace"}, traced)
	}
}

func (b *budget) addRow(part *model.Part, r row, stack summary.Stack, seconds float64) {
	if len(stack) > 0 {
		r.line = b.m.Blame(part.Group(), stack)
	}
	isStandard := r.line.File != "" && b.m.Source.Owner(r.line) == source.Standard
	if isStandard && (r.state == report.Runnable || r.state == report.Running && r.line.Is("runtime.")) {
		r.line = summary.Frame{} // where net/http happened to wait, or the runtime to be, says nothing
	}
	b.rows.Add(r, seconds)
	if b.callers[r] == nil {
		b.callers[r], b.vias[r] = &tally.Sums[summary.Frame]{}, &tally.Sums[summary.Frame]{}
	}
	var caller summary.Frame
	if frames := b.m.UserFrames(stack); len(frames) > 1 {
		caller = frames[1]
	}
	b.callers[r].Add(caller, seconds)
	b.vias[r].Add(b.via(part), seconds)
}

// via is the line of the queue that led to a part, or else of the nearest wait in the user's code.
func (b *budget) via(part *model.Part) summary.Frame {
	if part.Queue != nil && part.Queue != part.Site {
		return b.m.LineOf(part.Queue)
	}
	for link := range part.Via.All() {
		if b.m.HasUserFrame(link.Site) {
			return b.m.LineOf(link.Site)
		}
	}
	return summary.Frame{}
}

// parts returns shares that add up to 1, the largest first.
func (b *budget) parts() []report.Part {
	parts := []report.Part{}
	var rest tally.Sums[report.State]
	for i, r := range b.rows.Ranked() {
		if share := b.rows.Share(r); i < maxParts && share >= minShare && (r.line.File != "" || r.what != "") {
			parts = append(parts, b.part(r))
		} else if share > 0 {
			rest.Add(r.state, share)
		}
	}
	for _, state := range rest.Keys {
		parts = append(parts, report.Part{Share: rest.Weight[state], State: state})
	}
	slices.SortStableFunc(parts, func(a, b report.Part) int { return cmp.Compare(b.Share, a.Share) })
	return parts
}

func (b *budget) part(r row) report.Part {
	locate := func(frame summary.Frame) *report.Location {
		if frame.File == "" {
			return nil
		}
		return new(b.m.Source.Locate(frame))
	}
	part := report.Part{Share: b.rows.Share(r), State: r.state, What: r.what, Location: locate(r.line), HeldBy: r.heldBy}
	if callers := b.callers[r]; callers != nil {
		part.Caller, part.Via = locate(callers.Top()), locate(b.vias[r].Top())
	}
	return part
}

// single describes one part, by its main row.
func single(m *model.Model, raw *wakegraph.Part) report.Part {
	b := newBudget(m)
	b.add(m.Part(raw), 1)
	return b.part(b.rows.Top())
}
