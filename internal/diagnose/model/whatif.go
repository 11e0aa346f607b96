package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/replay"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
)

const (
	// maxReplays bounds the windows of a large trace that are replayed for each what-if.
	maxReplays = 8
	// A wait that takes less of the run than this, as at a free lock or at shutdown, orders goroutines only by
	// chance. Keeping that order would hide any gain.
	incidentalWait = 0.02
)

type compiled struct {
	*replay.Program
	weight   float64
	baseline time.Duration
}

// Saving replays the run with a change, and returns the share of its time that this saves.
func (m *Model) Saving(change func(*replay.Scenario)) float64 {
	if m.replays == nil {
		m.compileReplays()
	}
	changed := m.recordedScenario()
	change(changed)
	var before, after float64
	for _, c := range m.replays {
		before += c.weight * float64(c.baseline)
		after += c.weight * float64(c.Run(changed))
	}
	return m.covered * max(tally.Ratio(before-after, before), 0)
}

// compileReplays takes evenly spaced points of the roots' weighted time, so a long window is never left out.
func (m *Model) compileReplays() {
	length := func(r root) float64 { return float64(r.end - r.graph.Start()) }
	roots := slices.SortedStableFunc(slices.Values(m.roots), func(a, b root) int { return cmp.Compare(length(a), length(b)) })
	var total, passed float64
	for _, r := range roots {
		total += r.weight * length(r)
	}
	recorded := m.recordedScenario()
	for _, r := range roots {
		from := int(tally.Ratio(passed, total)*maxReplays + 0.5)
		passed += r.weight * length(r)
		if points := int(tally.Ratio(passed, total)*maxReplays+0.5) - from; points > 0 {
			program := replay.Compile(r.graph, r.g, r.end)
			m.replays = append(m.replays, &compiled{program, float64(points) / length(r), program.Run(recorded)})
		}
	}
}

// recordedScenario is the program as it would run untraced.
func (m *Model) recordedScenario() *replay.Scenario {
	scenario := replay.NewScenario(m.Run.Sites, m.Cores())
	for _, site := range m.Run.Sites {
		switch role := m.Role(site); {
		case site.Reason == summary.Started && site.Group.System && !site.Group.Entry.Is("runtime.gcBgMarkWorker"):
			scenario.Work[site.ID] = 0
		case site.Reason == summary.Started:
			scenario.Work[site.ID] = 1 - m.CPU.tracingOf[site.Group]
		case m.TimerUse(site) == Ticker && site.External() > site.Woken():
			scenario.Waits[site.ID] = replay.Deadline
		case role == Remote, m.OfRun(site.Queue.Total) < incidentalWait:
			scenario.Waits[site.ID] = replay.Delay
		}
	}
	return scenario
}
