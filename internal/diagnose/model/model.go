// Package model says where a trace's time went. It has two budgets that each add up: the time of the subject
// along its critical path, and the time of the cores. It knows no kind of finding.
package model

import (
	"regexp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

// Input is a trace, and what else is known of the run.
type Input struct {
	Run     *summary.Run
	Graphs  []*wakegraph.Graph
	Latency latency.Result
	Facts   summary.Facts
	Source  *source.Tree
	// Endpoint selects the requests to judge, and makes them the subject. It may be nil.
	Endpoint *regexp.Regexp
	// Deadlocked is set if the runtime itself found that no goroutine could run again.
	Deadlocked bool
	Limit      *summary.Limit // nil if none is known
	// CPUTime is what the system gave the process in all its life, so no less than the trace had. It is zero if unknown.
	CPUTime time.Duration
}

// Model is an Input, with its budgets.
type Model struct {
	Input
	// Sites are those of the program's own goroutines.
	Sites Sites
	CPU   Profile

	Subject report.Subject
	// MainOnlyWaits is set if main does not lead to any work: it waits to be stopped, or is not in the trace.
	MainOnlyWaits bool
	// Path is the critical path of the run or of its workers. It is empty if the subject is the requests.
	Path []Spent
	// Endpoints are those that are judged.
	Endpoints []*latency.Series

	sitesOf     map[*summary.Group]Sites
	wakesBy     map[*summary.Group][]Wake
	byGroup     map[*summary.Group]CPU
	roles       map[*summary.Site]Role
	timers      map[*summary.Site]TimerUse
	parts       map[*wakegraph.Part]*Part
	lines       map[*summary.Site]summary.Frame
	sampleLines map[*summary.Sample]summary.Frame
	awaitsDials bool // see waitsForDials
	roots       []root
	covered     float64 // the share of the run that they reach
	replays     []*compiled
}

// Wake is an edge, with the site that it leads to.
type Wake struct {
	*summary.Wake
	Site *summary.Site
}

// New builds the budgets.
func New(input Input) *Model {
	m := &Model{
		Input: input, sitesOf: map[*summary.Group]Sites{}, wakesBy: map[*summary.Group][]Wake{},
		byGroup: map[*summary.Group]CPU{}, roles: map[*summary.Site]Role{}, timers: map[*summary.Site]TimerUse{},
		parts: map[*wakegraph.Part]*Part{}, lines: map[*summary.Site]summary.Frame{},
		sampleLines: map[*summary.Sample]summary.Frame{},
	}
	for _, site := range input.Run.Sites {
		if site.Group.System || slices.ContainsFunc(site.Stack, summary.Frame.Tooling) {
			continue
		}
		m.Sites = append(m.Sites, site)
		m.sitesOf[site.Group] = append(m.sitesOf[site.Group], site)
		for _, wake := range site.Wakes {
			m.wakesBy[wake.Group] = append(m.wakesBy[wake.Group], Wake{wake, site})
		}
	}
	m.awaitsDials = m.waitsForDials()
	m.buildProfile()
	m.chooseSubject()
	return m
}

// SitesOf returns the sites of one group.
func (m *Model) SitesOf(group *summary.Group) Sites { return m.sitesOf[group] }

// WakesBy returns the waits that a group's goroutines ended.
func (m *Model) WakesBy(group *summary.Group) []Wake { return m.wakesBy[group] }

// PerSecond is a count as a rate over the run.
func (m *Model) PerSecond(count int) float64 {
	return tally.Ratio(float64(count), m.Run.Duration.Seconds())
}

// OfRun is a time as a multiple of the run's: a share of it, or a mean number of goroutines.
func (m *Model) OfRun(d time.Duration) float64 { return tally.Ratio(d, m.Run.Duration) }
