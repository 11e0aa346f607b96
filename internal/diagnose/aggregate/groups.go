package aggregate

import (
	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// mainGoroutine is the ID that the runtime always gives to main.
const mainGoroutine = 1

type groupKey struct {
	creation *stack // nil for goroutines that are older than the trace
	entry    string
}

// startedGroup is the group that a go statement gives to goroutines with this first stack.
type startedGroup struct {
	start *stack
	group *summary.Group
}

// assignGroup puts a new goroutine in the group of its go statement.
func (a *Aggregator) assignGroup(g *goroutine, e *exectrace.Event) {
	creation, start := a.stacks[e.ByStack], a.stacks[e.Stack]
	a.identify(a.goroutines[e.By], creation)
	if creation.lastStarted.start != start {
		creation.lastStarted = startedGroup{start, a.group(creation, start, a.groupOf(e.By))}
	}
	g.group = creation.lastStarted.group
	g.group.Starts.Add(a.now, 1)
	g.schedDelay = &g.group.Launches
}

// identify groups a goroutine that is older than the trace, at the first sight of its stack.
func (a *Aggregator) identify(g *goroutine, at *stack) {
	if g != nil && g.group == nil && len(at.frames) > 0 {
		g.group = a.group(nil, at, nil)
	}
}

func (a *Aggregator) mainGroup() *summary.Group {
	group := a.group(nil, &stack{frames: summary.Stack{{Function: "main.main"}}}, nil)
	group.Main = true
	return group
}

func (a *Aggregator) group(creation, at *stack, parent *summary.Group) *summary.Group {
	var entry summary.Frame
	if n := len(at.frames); n > 0 {
		entry = at.frames[n-1]
	}
	key := groupKey{creation, entry.Function}
	group := a.groups[key]
	if group == nil {
		group = &summary.Group{Entry: entry, Parent: parent, System: entry.Is("runtime.", "unique.") || entry.Tooling()}
		if creation != nil {
			group.Creation = creation.frames
		}
		a.groups[key] = group
		a.run.Groups = append(a.run.Groups, group)
	}
	return group
}

// groupOf returns nil if there is no such goroutine, or it has not shown a stack yet.
func (a *Aggregator) groupOf(slot exectrace.Slot) *summary.Group {
	if g := a.goroutines[slot]; g != nil {
		return g.group
	}
	return nil
}

// addToGroup adds a goroutine's own totals to its group.
func (a *Aggregator) addToGroup(g *goroutine) {
	if g.group == nil {
		g.group = a.group(nil, &stack{}, nil)
	}
	g.group.Count++
	g.group.Interruptions.Count += g.interruptions.Count
	g.group.Interruptions.Delay += g.interruptions.Delay
	g.group.Running += g.running
	g.group.Runnable += g.runnable
	g.group.InSyscall += g.inSyscall
}
