// Package replay simulates a wake graph with some of its waits or work taken out, to estimate what a fix would gain.
//
// Goroutines that have work share the cores evenly, so there is no run queue to model. A wait that another
// goroutine ended lasts until that goroutine gets as far as it had then.
package replay

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// Wait says how the waits at a site are replayed.
type Wait uint8

const (
	// Edge waits for the waker, or for as long as recorded if there was none.
	Edge Wait = iota
	// Delay waits for as long as recorded. It suits a waker that only relays an answer from outside.
	Delay
	// Deadline waits until the recorded time, as a ticker or a rate limiter does.
	Deadline
	// Skip does not wait.
	Skip
)

// Scenario is a program as recorded or as changed. Its slices are indexed by site ID.
type Scenario struct {
	Cores int
	Waits []Wait
	// Work scales the running time of the group that starts at the site.
	Work []float64
	// Spread lets each goroutine of the group that starts at the site use every core.
	Spread []bool
	// NoSwitch takes out the cost of resuming from the site.
	NoSwitch []bool
	// NoAssists takes out the work that goroutines did for the GC.
	NoAssists bool
}

// NewScenario returns the program as it was recorded.
func NewScenario(sites []*summary.Site, cores int) *Scenario {
	s := &Scenario{
		Cores: cores, Waits: make([]Wait, len(sites)), Work: make([]float64, len(sites)),
		Spread: make([]bool, len(sites)), NoSwitch: make([]bool, len(sites)),
	}
	for i := range s.Work {
		s.Work[i] = 1
	}
	return s
}

// maxSwitch is the longest that a free P takes to pick up a goroutine. More is the operating system's doing.
const maxSwitch = 200 * time.Microsecond

// Program is a graph, arranged by goroutine.
type Program struct {
	start      time.Duration
	goroutines []goroutine
	root       int32
}

type goroutine struct {
	steps   []step
	signals []signal // in order of time
}

// step is a segment, cut to the graph's length.
type step struct {
	end    time.Duration // as recorded
	length time.Duration
	waker  int32 // -1 for none
	site   int32
	state  wakegraph.State
}

// signal says that a goroutine woke another at a recorded time.
type signal struct {
	at     time.Duration
	target int32
}

// Compile prepares a graph up to a time. A replay ends when root gets there.
func Compile(graph *wakegraph.Graph, root wakegraph.GoID, end time.Duration) *Program {
	p := &Program{start: graph.Start()}
	indexes := map[wakegraph.GoID]int32{}
	indexOf := func(id wakegraph.GoID) int32 {
		i, ok := indexes[id]
		if !ok {
			i = int32(len(p.goroutines))
			indexes[id] = i
			p.goroutines = append(p.goroutines, goroutine{})
		}
		return i
	}
	p.root = indexOf(root)
	freeSince := map[int16]time.Duration{}
	for _, window := range graph.Windows {
		for _, segment := range window.Segments {
			if segment.End > end {
				return p
			}
			g := indexOf(segment.G)
			s := step{
				end: segment.End, length: segment.End - max(segment.Start, p.start), waker: -1, site: segment.Site,
				state: segment.State,
			}
			switch {
			case segment.State <= wakegraph.InSyscall:
				freeSince[segment.P] = segment.End
			case segment.State == wakegraph.Runnable: // only the switch is work; the rest was queueing
				s.length = min(s.length, segment.End-freeSince[segment.P], maxSwitch)
			case segment.Waker != 0:
				s.waker = indexOf(segment.Waker)
				p.goroutines[s.waker].signals = append(p.goroutines[s.waker].signals, signal{segment.End, g})
			}
			p.goroutines[g].steps = append(p.goroutines[g].steps, s)
		}
	}
	return p
}
