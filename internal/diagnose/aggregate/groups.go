package aggregate

import (
	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// mainGoroutine is the ID that the runtime always gives to main.
const mainGoroutine trace.GoID = 1

type groupKey struct {
	creation *stack // nil for goroutines that are older than the trace
	entry    string
}

// startedGroup is the group that a go statement gives to goroutines with this first stack.
type startedGroup struct {
	start *stack
	group *summary.Group
}

// enrol puts a new goroutine in the group of its go statement.
func (b *book) enrol(g *goroutine, s *step) {
	creation, start := b.stacks[s.stack], b.stacks[min(int(s.detail), len(b.stacks)-1)]
	b.identify(b.goroutines.get(s.actor), creation)
	if creation.lastStarted.start != start {
		creation.lastStarted = startedGroup{start, b.group(creation, start, b.groupOf(s.actor))}
	}
	g.group = creation.lastStarted.group
	g.group.Starts.Add(b.now, 1)
	g.resumes = &g.group.Launches
}

// identify groups a goroutine that is older than the trace, at the first sight of its stack.
func (b *book) identify(g *goroutine, at *stack) {
	if g != nil && g.group == nil && len(at.frames) > 0 {
		g.group = b.group(nil, at, nil)
	}
}

func (b *book) mainGroup() *summary.Group {
	group := b.group(nil, &stack{frames: summary.Stack{{Function: "main.main"}}}, nil)
	group.Main = true
	return group
}

func (b *book) group(creation, at *stack, parent *summary.Group) *summary.Group {
	var entry summary.Frame
	if n := len(at.frames); n > 0 {
		entry = at.frames[n-1]
	}
	key := groupKey{creation, entry.Function}
	group := b.groups[key]
	if group == nil {
		group = &summary.Group{Entry: entry, Parent: parent, System: entry.Is("runtime.", "unique.") || entry.Tooling()}
		if creation != nil {
			group.Creation = creation.frames
		}
		b.groups[key] = group
		b.run.Groups = append(b.run.Groups, group)
	}
	return group
}

// groupOf returns nil if there is no such goroutine, or it has not shown a stack yet.
func (b *book) groupOf(id trace.GoID) *summary.Group {
	if g := b.goroutines.get(id); g != nil {
		return g.group
	}
	return nil
}

// retire adds a goroutine's own totals to its group.
func (b *book) retire(g *goroutine) {
	if g.group == nil {
		g.group = b.group(nil, &stack{}, nil)
	}
	g.group.Count++
	g.group.Interruptions.Count += g.interruptions.Count
	g.group.Interruptions.Delay += g.interruptions.Delay
	g.group.Running += g.running
	g.group.Runnable += g.runnable
	g.group.InSyscall += g.inSyscall
}
