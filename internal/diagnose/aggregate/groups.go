package aggregate

import (
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// mainGoroutine is the ID that the runtime always gives to main.
const mainGoroutine = 1

type groupKey struct {
	creation *stack // nil for goroutines that are older than the trace
	entry    string
}

type group struct {
	summary.Group
	start, interrupted *site

	alive, active int
	burst         int           // the most that have been active since none was
	settled       time.Duration // Activity is summed up to this time
}

// startedGroup is the group that a go statement gives to goroutines with this first stack.
type startedGroup struct {
	start *stack
	group *group
}

// assignGroup puts a new goroutine in the group of its go statement.
func (a *Aggregator) assignGroup(g *goroutine, e *exectrace.Event) {
	creation, start := a.stacks[e.ByStack], a.stacks[e.Stack]
	creator := a.goroutines[e.By]
	a.identify(creator, creation)
	if creation.lastStarted.start != start {
		creation.lastStarted = startedGroup{start, a.group(creation, start, a.groupOf(e.By))}
	}
	a.join(g, creation.lastStarted.group)
	g.group.start.Stops.Add(a.now, 1)
}

// identify groups a goroutine that is older than the trace, at the first sight of its stack.
func (a *Aggregator) identify(g *goroutine, at *stack) {
	if g != nil && g.group == nil && len(at.frames) > 0 {
		a.join(g, a.group(nil, at, nil))
	}
}

// groupFor returns g's group, or that of the goroutines that have not shown a stack.
func (a *Aggregator) groupFor(g *goroutine) *group {
	if g.group != nil {
		return g.group
	}
	return a.group(nil, a.stacks[exectrace.NoStack], nil)
}

func (a *Aggregator) join(g *goroutine, to *group) {
	g.group = to
	to.alive++
	to.PeakAlive = max(to.PeakAlive, to.alive)
}

func (a *Aggregator) mainGroup() *group {
	main := a.group(nil, &stack{frames: summary.Stack{{Function: "main.main"}}}, nil)
	main.Main = true
	return main
}

func (a *Aggregator) group(creation, at *stack, parent *summary.Group) *group {
	entry := entryOf(at.frames)
	key := groupKey{creation, entry.Function}
	if known := a.groups[key]; known != nil {
		return known
	}
	system := entry.Is("runtime.", "unique.") && !entry.Is("runtime.corostart") || entry.Tooling()
	g := &group{Group: summary.Group{Entry: entry, Parent: parent, System: system}}
	if creation != nil {
		g.Creation = creation.frames
	}
	g.start = a.newSite(g, nil, summary.Started)
	g.Start = &g.start.Site
	a.groups[key] = g
	a.run.Groups = append(a.run.Groups, &g.Group)
	return g
}

// entryOf returns the outermost frame, past the wrappers that the goroutines of unrelated go statements share.
func entryOf(stack summary.Stack) (entry summary.Frame) {
	for _, entry = range slices.Backward(stack) {
		if !entry.Is("sync.(*WaitGroup).Go", "golang.org/x/sync/errgroup.") {
			break
		}
	}
	return entry
}

// groupOf returns nil if there is no such goroutine, or it has not shown a stack yet.
func (a *Aggregator) groupOf(slot exectrace.Slot) *summary.Group {
	if g := a.goroutines[slot]; g != nil && g.group != nil {
		return &g.group.Group
	}
	return nil
}

// setActive counts g among its group's active goroutines, or no longer.
func (a *Aggregator) setActive(g *goroutine, active bool) {
	if g.active == active || g.group == nil {
		return
	}
	g.active = active
	a.settleActivity(g.group)
	if active {
		g.group.active++
		g.group.burst = max(g.group.burst, g.group.active)
	} else if g.group.active--; g.group.active == 0 {
		g.group.burst = 0
	}
}

func (a *Aggregator) settleActivity(g *group) {
	elapsed := a.now - g.settled
	g.settled = a.now
	if g.active == 0 {
		return
	}
	g.Activity.Time += elapsed
	g.Activity.Total += elapsed * time.Duration(g.active)
	if g.active == g.burst {
		return
	}
	if cores := min(g.burst, a.capacity()); g.active < cores {
		g.Activity.Uneven += elapsed * time.Duration(cores-g.active) / time.Duration(cores)
	}
	if g.active <= max(g.burst/4, 1) {
		g.Activity.Tail += elapsed * time.Duration(g.burst-g.active) / time.Duration(g.burst)
	}
}

// addToGroup adds a goroutine's own totals to its group.
func (a *Aggregator) addToGroup(g *goroutine) {
	a.setActive(g, false)
	if g.group == nil {
		a.join(g, a.groupFor(g))
	}
	g.group.alive--
	g.group.Count++
	g.group.Running += g.running
	g.group.Runnable += g.runnable
	g.group.InSyscall += g.inSyscall
}
