package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	// maxRelated and maxLinks keep a finding to one screen.
	maxRelated = 6
	maxLinks   = 6
)

// finding is a report.Finding in the making.
type finding struct {
	report.Finding
	model *model.Model

	basis  basis
	saving float64
	// lostLatency is summed over all requests. series is the one that delay is of, if that is the basis.
	lostLatency time.Duration
	series      *latency.Series
	delay       delay
	// main is the part of a path that it has the most of. It is nil for a cause that names no parts.
	main *model.Part
	// flagged is set if it slowed the request for which kit/watch saved the trace.
	flagged bool
	// certain is set if it holds however short the run was.
	certain bool
}

func emptyFinding() *finding {
	return &finding{Finding: report.Finding{Related: []report.Related{}, Evidence: []string{}}}
}

func (a *analysis) newFinding() *finding {
	f := emptyFinding()
	f.model = a.Model
	return f
}

// counted returns a finding whose severity follows from its cost alone, or nil if that is not worth a mention.
// Without a model it can name no line.
func counted(m *model.Model, cost report.Cost) *finding {
	f := emptyFinding()
	f.model, f.Cost = m, cost
	limits := cutoff(cost.Metric)
	f.saving = cost.Value / limits.High
	if f.Severity = severity(cost.Value, limits); f.Severity == "" {
		return nil
	}
	return f
}

func (f *finding) at(frame summary.Frame) { f.Location = f.model.Source.Locate(frame) }

func (f *finding) atMost(level report.Severity) {
	if f.Severity.Rank() > level.Rank() {
		f.Severity = level
	}
}

func (f *finding) observe(format string, args ...any) {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, args...))
}

// relate adds a line, unless it is unknown or already named.
func (f *finding) relate(role string, at summary.Frame) {
	location := f.model.Source.Locate(at)
	named := location == f.Location ||
		slices.ContainsFunc(f.Related, func(r report.Related) bool { return r.Location == location })
	if at.File != "" && !named && len(f.Related) < maxRelated {
		f.Related = append(f.Related, report.Related{Role: role, Location: location})
	}
}

// relateLibrary adds where a stack is inside the library that the user's line calls. The innermost function is
// often a thin wrapper, so its caller comes too.
func (f *finding) relateLibrary(role string, stack summary.Stack) {
	frames := f.model.LibraryFrames(stack)
	for i, frame := range frames[:min(len(frames), 2)] {
		f.relate([]string{role, "called from"}[i], frame)
	}
}

// formerly adds an ID under which earlier releases reported the same problem.
func (f *finding) formerly(kind string, at summary.Frame) {
	if id := report.FindingID(kind, at.Function); !slices.Contains(f.FormerIDs, id) {
		f.FormerIDs = append(f.FormerIDs, id)
	}
}

// delaySentence says whom the finding slows.
func (f *finding) delaySentence() string {
	if f.series == f.model.Latency.Flagged {
		return fmt.Sprintf("That took %s of the request to %s for which the trace was saved.",
			units.Duration(f.delay.loss), f.series.Name)
	}
	share := units.Percent(f.delay.touched / float64(f.series.Count))
	if f.series.Partial { // the row has only the requests that blocked, so a share of it would mislead
		share = units.Count(int(f.delay.touched))
	}
	if site := f.series.Site; site != nil {
		return fmt.Sprintf("That delays %s of the wake-ups at %s, by about %s.",
			share, model.Position(f.model.LineOf(site)), units.Duration(f.delay.loss))
	}
	return fmt.Sprintf("That slows %s of the requests to %s, by about %s.",
		share, f.series.Name, units.Duration(f.delay.loss))
}

// observeWaits adds how long the waits at some sites were.
func (f *finding) observeWaits(sites model.Sites) {
	if waits := sites.Waits(); waits.Count > 0 {
		f.observe("%s there took %s at the median, and the longest %s.",
			units.Plural(waits.Count, "wait"), units.Duration(waits.Quantile(0.5)), units.Duration(waits.Max))
	}
	f.When = f.model.WhenWaiting(sites)
}

// followMain sets the chain to the waits that lead to the main part. It leaves out the joins at its start.
func (f *finding) followMain() {
	m := f.model
	for link := range f.main.Via.All() {
		f.Chain = append(f.Chain, f.link(link.Site))
		if link.Site == f.main.Queue && m.Role(link.Site) != model.Answer ||
			link.Outer != nil && m.Role(link.Outer.Site) == model.Join {
			break
		}
	}
	slices.Reverse(f.Chain)
	if len(f.Chain) > 0 {
		f.Chain = append(f.Chain, report.Link{Location: m.Source.Locate(m.Line(f.main)), Does: "is " + m.Doing(f.main)})
	}
}

// followWakes sets the chain to who usually wakes whom, from a site until that closes a cycle or ends in work.
func (f *finding) followWakes(site *summary.Site) {
	var seen []*summary.Group
	for len(f.Chain) < maxLinks {
		f.Chain = append(f.Chain, f.link(site))
		seen = append(seen, site.Group)
		wake := model.MainWake(site)
		if wake == nil {
			return
		}
		if back := slices.Index(seen, wake.Group); back >= 0 {
			f.Chain[len(f.Chain)-1].BackTo = back + 1
			return
		}
		// The waker's own waits matter only if they are about as frequent as the ones that it ends.
		waits := f.model.SitesOf(wake.Group).Where(func(next *summary.Site) bool {
			return next.Reason.Blocks() && 4*next.Wait.Count >= wake.Count
		})
		if len(waits) == 0 {
			f.Chain = append(f.Chain,
				report.Link{Location: f.model.Source.Locate(f.model.FrameOf(wake.Stack)), Does: "works, then wakes it"})
			return
		}
		site = waits.Longest()
	}
}

func (f *finding) link(site *summary.Site) report.Link {
	does := "waits " + site.Reason.String()
	if site.Queue.Peak > 1 {
		does = fmt.Sprintf("up to %s wait %s", units.Count(site.Queue.Peak), site.Reason)
	}
	if site.Wait.Count > 0 {
		does += ", " + units.Duration(site.Wait.Quantile(0.5)) + " at the median"
	}
	return report.Link{Location: f.model.Source.Locate(f.model.FrameOf(site.Stack)), Does: does}
}

// holder words who spent the main part's time, as the subject of a sentence.
func (f *finding) holder() string {
	if name := f.model.Holder(f.main); name != "" && name != model.AnotherCaller {
		return "the holder, " + name + ","
	}
	return "the holder"
}
