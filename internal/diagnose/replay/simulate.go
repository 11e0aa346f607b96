package replay

import (
	"container/heap"
	"math"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// progress is how far a goroutine has got.
type progress struct {
	step, signal int
	// reached is the recorded time up to which it has been replayed, and target what it is working or waiting towards.
	reached, target time.Duration
	blocked         bool
	demand          int // the cores that it could use while it works
}

type simulation struct {
	*Program
	*Scenario
	progress []progress
	ready    []int32

	now float64
	// served is the time that a goroutine would have had on a core, had it worked from the start.
	served           float64
	demand           int
	working, delayed queue // by served, and by now
	work             float64
}

// Run returns how long the program takes in a scenario.
func (p *Program) Run(scenario *Scenario) time.Duration {
	s := &simulation{Program: p, Scenario: scenario, progress: make([]progress, len(p.goroutines))}
	for i := range p.goroutines {
		s.progress[i].target = p.start
		s.ready = append(s.ready, int32(i))
	}
	rootEnd := -1.0
	for {
		for last := len(s.ready) - 1; last >= 0; last = len(s.ready) - 1 {
			g := s.ready[last]
			s.ready = s.ready[:last]
			s.resume(g)
		}
		if rootEnd < 0 && s.progress[p.root].reached == math.MaxInt64 {
			rootEnd = s.now
		}
		if !s.advance() {
			break
		}
	}
	// A wake from a WaitGroup names only the last goroutine, but the others' work has to fit on the cores too.
	return time.Duration(max(rootEnd, s.work/float64(s.Cores)))
}

// advance moves the clock to the next end of some work or delay. It reports whether there was one.
func (s *simulation) advance() bool {
	rate := min(1, float64(s.Cores)/float64(max(s.demand, 1)))
	untilWorked, untilDelayed := math.Inf(1), math.Inf(1)
	if len(s.working) > 0 {
		untilWorked = (s.working[0].at - s.served) / rate
	}
	if len(s.delayed) > 0 {
		untilDelayed = s.delayed[0].at - s.now
	}
	elapsed := max(min(untilWorked, untilDelayed), 0)
	if math.IsInf(elapsed, 1) {
		return false
	}
	s.now += elapsed
	s.served += elapsed * rate
	if untilWorked <= untilDelayed {
		g := s.working.pop()
		s.demand -= s.progress[g].demand
		s.ready = append(s.ready, g)
	} else {
		s.ready = append(s.ready, s.delayed.pop())
	}
	return true
}

// resume has a goroutine reach its target, and go on until it needs time or another goroutine.
func (s *simulation) resume(g int32) {
	at, steps := &s.progress[g], s.goroutines[g].steps
	for {
		s.reach(g, at.target)
		for at.step < len(steps) && steps[at.step].end <= at.reached {
			at.step++
		}
		if at.step == len(steps) {
			s.reach(g, math.MaxInt64)
			return
		}
		at.target = steps[at.step].end
		if s.begin(g, &steps[at.step]) {
			return
		}
	}
}

// reach releases the goroutines that waited for g to get this far.
func (s *simulation) reach(g int32, recorded time.Duration) {
	at, signals := &s.progress[g], s.goroutines[g].signals
	at.reached = recorded
	for ; at.signal < len(signals) && signals[at.signal].at <= recorded; at.signal++ {
		signal := signals[at.signal]
		if waiter := &s.progress[signal.target]; waiter.blocked && waiter.target == signal.at {
			waiter.blocked = false
			s.ready = append(s.ready, signal.target)
		}
	}
}

// begin starts a step, or the next part of one. It reports whether that takes time.
func (s *simulation) begin(g int32, step *step) bool {
	at := &s.progress[g]
	switch wait := s.Waits[step.site]; {
	case step.state == wakegraph.Assisting && s.NoAssists:
		return false
	case step.state <= wakegraph.Assisting:
		if signals := s.goroutines[g].signals; at.signal < len(signals) {
			at.target = min(at.target, signals[at.signal].at)
		}
		length := at.target - max(at.reached, step.end-step.length)
		return s.startWork(g, float64(length)*s.Work[step.site], s.Spread[step.site])
	case step.state == wakegraph.Runnable:
		return !s.NoSwitch[step.site] && s.startWork(g, float64(step.length), false)
	case wait == Skip:
		return false
	case step.state == wakegraph.InSyscall && step.length <= summary.BusySyscall:
		return s.startWork(g, float64(step.length), false)
	case wait == Deadline:
		s.delayed.push(float64(step.end-s.start), g)
	case wait == Edge && step.waker >= 0:
		at.blocked = s.progress[step.waker].reached < step.end
		return at.blocked
	default:
		s.delayed.push(s.now+float64(step.length), g)
	}
	return true
}

func (s *simulation) startWork(g int32, work float64, spread bool) bool {
	if work <= 0 {
		return false
	}
	demand := 1
	if spread {
		demand = s.Cores
	}
	s.progress[g].demand = demand
	s.demand += demand
	s.work += work
	s.working.push(s.served+work/float64(demand), g)
	return true
}

// queue is a heap of goroutines by time.
type queue []due

type due struct {
	at float64
	g  int32
}

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].at < q[j].at }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }

// Push and Pop complete heap.Interface. The simulation uses push and pop, which don't allocate.
func (q *queue) Push(x any) { *q = append(*q, x.(due)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (q *queue) push(at float64, g int32) {
	*q = append(*q, due{at, g})
	heap.Fix(q, len(*q)-1)
}

func (q *queue) pop() int32 {
	first, last := (*q)[0], len(*q)-1
	(*q)[0] = (*q)[last]
	if *q = (*q)[:last]; last > 0 {
		heap.Fix(q, 0)
	}
	return first.g
}
