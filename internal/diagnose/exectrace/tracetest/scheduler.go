package tracetest

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

// timeSlice is how long a goroutine keeps its P while others are runnable.
const timeSlice = 10 * time.Millisecond

// Simulate runs a program on so many Ps, with one run queue and no cost for a switch, until main returns or
// nothing can happen. expand turns the program's stacks into the form that Trace.Stack takes.
func Simulate(procs int, expand func(stack string) string, main func(*Goroutine)) *Trace {
	s := &scheduler{Trace: New(procs), expand: expand, idle: procs - 1}
	first := s.newGoroutine(s.Main(), main)
	s.resume(first)
	for !first.exited && s.step() {
	}
	for _, g := range s.all {
		g.stop()
	}
	return s.Trace
}

type scheduler struct {
	*Trace
	expand        func(string) string
	idle          int
	all, runnable []*Goroutine
	// timed are computing, or waiting for the outside.
	timed []*Goroutine
}

// Goroutine is one of a simulated program's. Each method takes the stack of its call, without the runtime's frames.
type Goroutine struct {
	*G
	scheduler *scheduler
	next      func() (struct{}, bool)
	yield     func(struct{}) bool
	stop      func()
	due       time.Duration
	sliceEnd  time.Duration
	exited    bool
	// selecting is the channel of a Select, until its timer fires.
	selecting *Chan
}

// stopped unwinds a goroutine that is still alive when the program ends.
type stopped struct{}

func (s *scheduler) newGoroutine(g *G, body func(*Goroutine)) *Goroutine {
	r := &Goroutine{G: g, scheduler: s, sliceEnd: s.now + timeSlice}
	r.next, r.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if failure := recover(); failure != nil && failure != (stopped{}) {
				panic(failure)
			}
		}()
		r.yield = yield
		body(r)
	})
	s.all = append(s.all, r)
	return r
}

func (s *scheduler) resume(g *Goroutine) {
	if _, alive := g.next(); !alive {
		g.exited = true
		g.Exit()
		s.idle++
	}
}

// step starts a runnable goroutine, or else moves the clock. It reports whether there was anything to do.
func (s *scheduler) step() bool {
	if s.idle > 0 && len(s.runnable) > 0 {
		g := s.runnable[0]
		s.runnable = s.runnable[1:]
		s.idle--
		g.Start()
		g.sliceEnd = s.now + timeSlice
		s.resume(g)
		return true
	}
	if len(s.timed) == 0 {
		return false
	}
	g := slices.MinFunc(s.timed, func(a, b *Goroutine) int { return cmp.Compare(a.due, b.due) })
	s.timed = slices.DeleteFunc(s.timed, func(other *Goroutine) bool { return other == g })
	s.Advance(g.due - s.now)
	if g.state == exectrace.Running {
		s.resume(g)
	} else {
		if c := g.selecting; c != nil {
			c.receivers = slices.DeleteFunc(c.receivers, func(other *Goroutine) bool { return other == g })
			g.selecting = nil
		}
		g.Ready()
		s.runnable = append(s.runnable, g)
	}
	return true
}

func (g *Goroutine) suspend() {
	if !g.yield(struct{}{}) {
		panic(stopped{})
	}
}

func (g *Goroutine) suspendFor(d time.Duration) {
	g.due = g.Now() + d
	g.scheduler.timed = append(g.scheduler.timed, g)
	g.suspend()
}

func (g *Goroutine) block(reason exectrace.Reason, stack string) {
	g.Block(reason, g.scheduler.expand(stack))
	g.scheduler.idle++
}

func (g *Goroutine) wake(other *Goroutine, stack string) {
	g.Wake(other.G, g.scheduler.expand(stack))
	g.scheduler.runnable = append(g.scheduler.runnable, other)
	g.scheduler.timed = slices.DeleteFunc(g.scheduler.timed, func(timed *Goroutine) bool { return timed == other })
}

// Now is the simulated time.
func (g *Goroutine) Now() time.Duration { return g.scheduler.now }

// Spawn starts a goroutine in the function of entry.
func (g *Goroutine) Spawn(entry, stack string, body func(*Goroutine)) {
	s := g.scheduler
	s.runnable = append(s.runnable, s.newGoroutine(g.Go(s.expand(entry), s.expand(stack)), body))
}

// Fork starts n goroutines, and waits for them on a WaitGroup at join.
func (g *Goroutine) Fork(n int, entry, stack, join string, body func(g *Goroutine, i int)) {
	left := n
	for i := range n {
		g.Spawn(entry, stack, func(child *Goroutine) {
			body(child, i)
			if left--; left == 0 {
				child.wake(g, "sync.(*WaitGroup).Done; "+entry)
			}
		})
	}
	g.block(exectrace.WaitGroup, "sync.(*WaitGroup).Wait; "+join)
	g.suspend()
}

// Compute uses a core.
func (g *Goroutine) Compute(stack string, d time.Duration) {
	s := g.scheduler
	g.Work(s.expand(stack))
	for d > 0 {
		if g.Now() >= g.sliceEnd {
			g.Preempt(s.expand(stack))
			s.idle++
			s.runnable = append(s.runnable, g)
			g.suspend()
		}
		run := min(d, g.sliceEnd-g.Now())
		g.suspendFor(run)
		d -= run
	}
}

// Sleep is time.Sleep.
func (g *Goroutine) Sleep(stack string, d time.Duration) {
	g.block(exectrace.Sleep, "time.Sleep; "+stack)
	g.suspendFor(d)
}

// Tick receives from a ticker with that period.
func (g *Goroutine) Tick(stack string, period time.Duration) {
	g.block(exectrace.Receive, "runtime.chanrecv1; "+stack)
	g.suspendFor(period - g.Now()%period)
}

// Call writes to a socket, and waits for an answer that takes d.
func (g *Goroutine) Call(stack string, d time.Duration) {
	g.Syscall(g.scheduler.expand("syscall.write; net.(*conn).Write; " + stack)).Return()
	g.block(exectrace.Network, "internal/poll.runtime_pollWait; net.(*conn).Read; "+stack)
	g.suspendFor(d)
}

// Mutex is a fair sync.Mutex.
type Mutex struct {
	locked  bool
	waiters []*Goroutine
}

// Lock takes m.
func (g *Goroutine) Lock(m *Mutex, stack string) {
	if m.locked {
		m.waiters = append(m.waiters, g)
		g.block(exectrace.Lock, "sync.(*Mutex).Lock; "+stack)
		g.suspend()
	}
	m.locked = true
}

// Unlock releases m.
func (g *Goroutine) Unlock(m *Mutex, stack string) {
	if m.locked = len(m.waiters) > 0; m.locked {
		g.wake(m.waiters[0], "sync.(*Mutex).Unlock; "+stack)
		m.waiters = m.waiters[1:]
	}
}

// Chan is a channel whose items are all alike.
type Chan struct {
	Capacity           int
	length             int
	senders, receivers []*Goroutine
}

// Send sends on c.
func (g *Goroutine) Send(c *Chan, stack string) {
	stack = "runtime.chansend1; " + stack
	switch {
	case len(c.receivers) > 0:
		g.wake(c.receivers[0], stack)
		c.receivers = c.receivers[1:]
	case c.length < c.Capacity:
		c.length++
	default:
		c.senders = append(c.senders, g)
		g.block(exectrace.Send, stack)
		g.suspend()
	}
}

// Receive receives from c.
func (g *Goroutine) Receive(c *Chan, stack string) {
	stack = "runtime.chanrecv1; " + stack
	switch {
	case len(c.senders) > 0:
		g.wake(c.senders[0], stack)
		c.senders = c.senders[1:]
	case c.length > 0:
		c.length--
	default:
		c.receivers = append(c.receivers, g)
		g.block(exectrace.Receive, stack)
		g.suspend()
	}
}

// Select receives from c unless a timer fires first, and reports whether it did.
func (g *Goroutine) Select(c *Chan, stack string, timeout time.Duration) (received bool) {
	if len(c.senders) > 0 || c.length > 0 {
		g.Receive(c, stack)
		return true
	}
	c.receivers = append(c.receivers, g)
	g.block(exectrace.Select, "runtime.selectgo; "+stack)
	g.selecting = c
	g.suspendFor(timeout)
	received, g.selecting = g.selecting != nil, nil
	return received
}

// Close wakes every receiver of c.
func (g *Goroutine) Close(c *Chan, stack string) {
	for _, receiver := range c.receivers {
		g.wake(receiver, "runtime.closechan; "+stack)
	}
	c.receivers = nil
}
