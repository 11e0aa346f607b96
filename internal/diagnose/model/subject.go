package model

import (
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	// maxWorkerGroups bounds the paths that are walked when main does not lead to the work.
	maxWorkerGroups = 6
	// minActivity is how often others must stop, if they use little CPU, for main's waiting to be beside the point.
	minActivity = 100
)

// root is a goroutine whose path is walked back from some time.
type root struct {
	graph  *wakegraph.Graph
	g      wakegraph.GoID
	end    time.Duration
	weight float64
}

// chooseSubject decides whose time the budget divides, and walks its path.
func (m *Model) chooseSubject() {
	m.Endpoints = slices.DeleteFunc(slices.Clone(m.Latency.Endpoints), func(e *latency.Series) bool {
		return m.Endpoint != nil && !m.Endpoint.MatchString(e.Name)
	})
	m.Subject = report.RunSubject
	m.walk(m.mainRoots(), 1)
	workers := m.workerRoots()
	m.MainOnlyWaits = len(m.Path) == 0 || m.onlyWaits()
	othersWork := len(m.Path) == 0 || len(workers) > 0 && m.MainOnlyWaits
	switch serves := m.Endpoint != nil || m.Latency.Flagged != nil || m.Facts.Remote || m.Facts.UnderLoad || othersWork; {
	case serves && len(m.Endpoints) > 0:
		m.Subject, m.Path, m.roots = report.RequestsSubject, nil, nil
	case othersWork:
		m.Subject = report.WorkersSubject
		m.walk(workers, m.coveredBy(workers))
	}
}

// walk sets the path. Its parts are scaled to add up to the run, unless the roots are said to cover less of it.
func (m *Model) walk(roots []root, covered float64) {
	var paths wakegraph.Paths
	for _, r := range roots {
		visit := func(step wakegraph.Step) { paths.Add(step, r.weight) }
		walker := wakegraph.Walker{Graph: r.graph, Paths: &paths, Visit: visit, Collects: m.collects}
		walker.Walk(r.g, r.graph.Start(), r.end)
	}
	var total time.Duration
	for _, part := range paths.Parts {
		total += part.Time
	}
	scale := covered * tally.Ratio(m.Run.Duration, total)
	m.roots, m.covered, m.Path = roots, covered, nil
	for _, part := range paths.Parts {
		if part.Time > 0 {
			m.Path = append(m.Path,
				Spent{m.newPart(part, true), time.Duration(scale * float64(part.Time)), scale * part.Steps})
		}
	}
	if total > 0 && covered < 1 {
		idle := &Part{Cause: wakegraph.Cause{State: wakegraph.Idle}, Kind: report.OtherState}
		m.Path = append(m.Path, Spent{Part: idle, Time: time.Duration((1 - covered) * float64(m.Run.Duration))})
	}
}

// collects reports whether a site takes one result after another from several goroutines, or hands them their jobs.
func (m *Model) collects(site *summary.Site) bool {
	role := m.Role(site)
	if site.Reason == summary.WaitGroup || !slices.Contains([]Role{Join, NextItem, Answer, Send}, role) ||
		site.Group.PeakAlive > 1 {
		return false
	}
	wake := MainWake(site)
	return wake != nil && wake.Group.PeakAlive > 1
}

// coveredBy is the share of the run that lies before the roots' ends.
func (m *Model) coveredBy(roots []root) float64 {
	var walked, whole float64
	for _, r := range roots {
		walked += r.weight * float64(r.end-r.graph.Start())
	}
	for _, graph := range m.Graphs {
		whole += graph.Weight * float64(graph.End()-graph.Start())
	}
	return min(tally.Ratio(walked, whole), 1)
}

// mainRoots has main in each graph. A window in the middle of one of main's waits does not say who will end it,
// so there a goroutine of the group that usually does stands in.
func (m *Model) mainRoots() (roots []root) {
	i := slices.IndexFunc(m.Run.Groups, func(g *summary.Group) bool { return g.Main })
	if i < 0 {
		return nil
	}
	candidates := m.awaitedBy(m.Run.Groups[i])
	for _, graph := range m.Graphs {
		best := root{graph: graph, weight: graph.Weight, end: graph.Start()}
		for _, group := range candidates {
			if last := lastOf(graph, group); last != nil && last.End > best.end {
				best.g, best.end = last.G, last.End
			}
			if best.end > (graph.Start()+graph.End())/2 {
				break
			}
		}
		if best.g != 0 {
			roots = append(roots, best)
		}
	}
	return roots
}

// awaitedBy lists a group, the one that ends most of its waiting, and so on. It stops at a wait that no goroutine ends.
func (m *Model) awaitedBy(group *summary.Group) []*summary.Group {
	groups := []*summary.Group{group}
	for {
		waits := m.sitesOf[group]
		wake := MainWake(waits...)
		if wake == nil || slices.Contains(groups, wake.Group) || 2*wake.Wait < waits.Longest().Queue.Total {
			return groups
		}
		group = wake.Group
		groups = append(groups, group)
	}
}

func lastOf(graph *wakegraph.Graph, group *summary.Group) *wakegraph.Segment {
	return graph.Last(func(s *wakegraph.Segment) bool { return graph.Sites[s.Site].Group == group })
}

// onlyWaits reports whether main spends most of the run waiting to be stopped: for a signal, a deadline, a
// connection, or the end of work that it only reports on.
func (m *Model) onlyWaits() bool {
	var idle time.Duration
	for _, spent := range m.Path {
		if m.isIdle(spent.Part) {
			idle += spent.Time
		}
	}
	return 2*idle > m.Run.Duration || m.coveredBy(m.roots) < 0.5
}

func (m *Model) isIdle(part *Part) bool {
	site := part.Site
	switch {
	case part.State == wakegraph.Unknown, part.State == wakegraph.Unborn && part.Group().Count == 1:
		return true
	case part.State == wakegraph.InSyscall:
		return site.Wait.Count <= 1 && part.Queue == nil
	case part.State != wakegraph.Waiting || part.ByRuntime():
		return false
	case site.Reason == summary.Network:
		return site.Stack.Has("internal/poll.(*FD).Accept")
	}
	// It did nothing for others between its waits there, and nobody else waits there.
	return site.Wait.Count-site.Repeats <= 1 && site.Group.Count == 1 && (part.Queue == nil || part.Queue == site)
}

// workerRoots has a goroutine of each of the busiest groups, weighted by the group's share of the work.
// It is empty if they did next to nothing.
func (m *Model) workerRoots() (roots []root) {
	var work, serving tally.Sums[*summary.Group]
	stops := 0
	for _, group := range m.Run.Groups {
		sites := m.sitesOf[group]
		if group.System || group.Main || len(sites) == 0 {
			continue
		}
		stops += sites.Runs().Count
		if longest := sites.Longest(); m.Role(longest) == Listen || !m.HasUserFrame(longest) && longest.Reason.Blocks() {
			serving.Add(group, float64(group.Running))
		} else {
			work.Add(group, float64(group.Running))
		}
	}
	if stops < minActivity && work.Total+serving.Total < float64(m.Run.Duration)/10 {
		return nil
	}
	if work.Total < serving.Total/10 {
		work = serving
	}
	var busiest tally.Sums[*summary.Group]
	for _, group := range work.Ranked()[:min(len(work.Keys), maxWorkerGroups)] {
		busiest.Add(group, work.Weight[group])
	}
	for _, group := range busiest.Keys {
		for _, graph := range m.Graphs {
			if last := lastOf(graph, group); last != nil {
				roots = append(roots, root{graph, last.G, last.End, graph.Weight * busiest.Share(group)})
			}
		}
	}
	return roots
}

// Coverage is the share of the trace's time that was walked, or zero if it all was.
func (m *Model) Coverage() float64 {
	var walked time.Duration
	for _, graph := range m.Graphs {
		walked += graph.End() - graph.Start()
	}
	if walked >= m.Run.Duration || m.Subject == report.RequestsSubject {
		return 0
	}
	return m.OfRun(walked)
}

// Paced is the share of the run whose length tickers and rate limiters set. No fix shortens it.
func (m *Model) Paced() float64 {
	byGroup := map[*summary.Group]time.Duration{}
	for _, spent := range m.Path {
		byGroup[spent.Group()] += spent.Time
	}
	var paced, shared float64
	for _, spent := range m.Path {
		if site := spent.Site; spent.Kind == report.OnTimer && m.TimerUse(site) == Ticker {
			// Each wait stands for its whole period. Periods that overran are longer, and are not paced.
			periods := min(spent.steps, float64(site.Wait.Count)) * float64(site.Period.Quantile(0.25))
			paced += m.OfRun(max(spent.Time, time.Duration(periods)))
			// While any of a group's goroutines waits for its turn, more of them would only wait too.
			shared = max(shared, m.OfRun(site.Queue.Occupied)*m.OfRun(byGroup[site.Group]))
		}
	}
	return min(max(paced, shared), 1)
}
