package a

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// None of these has a safe fix.

func continuesPastWork(jobs chan int) {
	for { // want "default of a select"
		var j int
		select {
		case j = <-jobs:
		default:
			continue
		}
		work(j)
	}
}

func conditionChangesElsewhere(stop *atomic.Bool, jobs chan int) {
	for !stop.Load() { // want "default of a select"
		select {
		case <-jobs:
		default:
		}
	}
}

func conditionIsShared(jobs chan int) {
	running := true
	go func() { running = false }()
	for running { // want "default of a select"
		select {
		case <-jobs:
		default:
		}
	}
}

func timerWouldStartToFire(jobs chan int) {
	for { // want "default of a select"
		select {
		case <-jobs:
		case <-time.After(time.Second):
			return
		default:
		}
	}
}

func labelWouldBeUnused(jobs chan int) {
again:
	for { // want "default of a select"
		select {
		case <-jobs:
		default:
			continue again
		}
	}
}

func roundRobin(inputs []chan int) {
	for { // want "default of a select"
		for _, in := range inputs {
			select {
			case j := <-in:
				work(j)
			default:
			}
		}
	}
}

func tryReceive(jobs chan int) (int, bool) {
	select {
	case j := <-jobs:
		return j, true
	default:
		return 0, false
	}
}

func stopped(done chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func selectInHelper(done chan struct{}) {
	for !stopped(done) { // want "default of a select"
	}
}

func attemptInHelper(jobs chan int) {
	for { // want "default of a select"
		if j, ok := tryReceive(jobs); ok {
			work(j)
		}
	}
}

func pollsAndYields(ctx context.Context, ready *atomic.Bool, lock *int32, mu *sync.Mutex, jobs chan int, q queue) {
	for !ready.Load() { // want "polls and yields"
		runtime.Gosched()
	}
	for !atomic.CompareAndSwapInt32(lock, 0, 1) { // want "polls and yields"
		runtime.Gosched()
	}
	for !mu.TryLock() { // want "polls and yields"
		time.Sleep(0)
	}
	for len(jobs) == 0 && ctx.Err() == nil { // want "polls and yields"
		pause()
	}
	for q.Len() > 0 { // want "polls and yields"
		runtime.Gosched()
	}
	for spins := 0; !ready.Load(); spins++ { // want "polls and yields"
		if spins%64 == 0 {
			runtime.Gosched()
		}
	}
	for v := atomic.LoadInt32(lock); v != 0; v = atomic.LoadInt32(lock) { // want "polls and yields"
		runtime.Gosched()
	}
	for { // want "polls and yields"
		j, ok := q.Pop()
		if !ok {
			runtime.Gosched()
			continue
		}
		work(j)
	}
}

func pause() { runtime.Gosched() }

type gate struct {
	mu   sync.Mutex
	open bool
}

func (g *gate) isOpen() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.open
}

func onlyPolls(ready *atomic.Bool, g *gate) {
	for !ready.Load() { // want "only polls,"
	}
	for !g.isOpen() { // want "only polls,"
	}
	for { // want "only polls,"
		g.mu.Lock()
		open := g.open
		g.mu.Unlock()
		if open {
			break
		}
	}
}

func parks() {
	go work(1)
	for { // want "empty loop"
	}
}
