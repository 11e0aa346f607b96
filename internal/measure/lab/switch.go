package lab

import (
	"iter"
	"runtime"
	"sync"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
)

var switchExperiment = &experiment{
	name:     "switch",
	question: "What does it cost to pass control from one goroutine to another?",
	claim: claim{
		text: "A hand-off between locked threads costs %s as much as a Gosched.",
		of:   cell{row: "channel, locked threads"}, over: cell{row: "Gosched"}, atLeast: 20,
	},
	advice: "Hand a locked goroutine batches and not single items, and where two goroutines only take turns, " +
		"use iter.Pull or a plain call.",
	variants: func(s setup) []variant {
		each := seconds("one switch")
		return []variant{
			{name: "plain call", measure: each, procs: 1, run: s.timed(callLoop)},
			{name: "state machine", measure: each, procs: 1, run: s.timed(stateMachineLoop)},
			{name: "iter.Pull", measure: each, procs: 1, run: s.timedTurns(pullLoop)},
			{name: "Gosched", measure: each, procs: 1, run: s.timedTurns(yieldLoop(false))},
			{name: "channel, one P", measure: each, procs: 1, run: s.timedTurns(channelLoop(false))},
			{name: "channel", measure: each, run: s.timedTurns(channelLoop(false))},
			{name: "Gosched, locked threads", measure: each, procs: 1, run: s.timedTurns(yieldLoop(true))},
			{name: "channel, locked threads", measure: each, run: s.timedTurns(channelLoop(true))},
			{name: "pipe between threads", measure: each, run: s.pipeTurns},
		}
	},
}

// timedTurns is for a loop whose operation is a round trip, which is two switches.
func (s setup) timedTurns(loop func(n int)) func() (reading, error) {
	return func() (reading, error) {
		got, err := s.timeEach(loop)
		return reading{Value: got.Value / 2}, err
	}
}

//go:noinline
func successor(x uint64) uint64 { return x + 1 }

func callLoop(n int) {
	var x uint64
	for range n {
		x = successor(x)
	}
	keep(x)
}

// stackless is a coroutine as a compiler for async functions would build it.
type stackless struct {
	state int
	total uint64
}

//go:noinline
func (m *stackless) resume() {
	switch m.state {
	case 0:
		m.total, m.state = m.total+1, 1
	case 1:
		m.total, m.state = m.total^3, 0
	}
}

func stateMachineLoop(n int) {
	var machines [2]stackless
	for i := range n {
		machines[i&1].resume()
	}
	keep(machines[0].total + machines[1].total)
}

func pullLoop(n int) {
	next, stop := iter.Pull(func(yield func(uint64) bool) {
		for x := uint64(0); yield(x); x++ {
		}
	})
	defer stop()
	var last uint64
	for range n {
		last, _ = next()
	}
	keep(last)
}

// together runs each side in a goroutine of its own, and waits for them.
func together(locked bool, sides ...func()) {
	var group sync.WaitGroup
	for _, side := range sides {
		group.Go(func() {
			if locked {
				runtime.LockOSThread()
				defer runtime.UnlockOSThread()
			}
			side()
		})
	}
	group.Wait()
}

func yieldLoop(locked bool) func(int) {
	return func(n int) {
		side := func() {
			for range n {
				runtime.Gosched()
			}
		}
		together(locked, side, side)
	}
}

func channelLoop(locked bool) func(int) {
	return func(n int) {
		there, back := make(chan int), make(chan int)
		together(locked, func() {
			for i := range n {
				there <- i
				<-back
			}
		}, func() {
			for range n {
				back <- <-there
			}
		})
	}
}

// pipeTurns raises GOMAXPROCS if need be: threads that share one P would time its hand-off, not the kernel's switch.
func (s setup) pipeTurns() (reading, error) {
	runtime.GOMAXPROCS(max(s.Procs, 3))
	there, err := host.NewPipe()
	if err != nil {
		return reading{}, err
	}
	back, err := host.NewPipe()
	if err != nil {
		return reading{}, err
	}
	return s.timedTurns(func(n int) {
		together(true, func() {
			for range n {
				there.Send()
				back.Receive()
			}
		}, func() {
			for range n {
				there.Receive()
				back.Send()
			}
		})
	})()
}
