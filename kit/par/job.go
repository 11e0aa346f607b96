package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// The caller can't read the clock in the middle of an item, so a timer
// starts the workers if the job is still running after this long. An idle
// runtime rounds shorter timers up to a millisecond anyway.
const inlineTimeout = 900 * time.Microsecond

// The bits of job.flags.
const (
	stopped = 1 << iota // start no further item
	hasIdle             // a worker found nothing to do and has left
)

// A job is one call's shared state.
type job struct {
	plan
	item   func(i int)
	cancel context.CancelCauseFunc // nil without a context

	// flags are read before every item. They are seldom written, so the read is free.
	flags atomic.Uint32

	next    atomic.Int64 // the first index that the caller has not taken inline
	spans   []span       // one for each worker
	running sync.WaitGroup

	mu        sync.Mutex
	stealable []int // the workers whose spans may hold items
	idle      []int // the workers that have left
	panicked  *Panic
	exited    bool // an item called runtime.Goexit
}

func (j *job) run(p plan, item func(i int)) {
	j.plan, j.item = p, item
	defer j.finish()
	switch {
	case p.workers <= 1:
		j.guard(j.runAlone)
	case p.eager:
		j.spreadRest(p.workers)
	default:
		j.guard(j.runWhileSmall)
	}
}

// finish waits for the workers, and ends the caller as an item ended.
func (j *job) finish() {
	j.running.Wait()
	if j.panicked != nil {
		panic(j.panicked)
	}
	if j.exited {
		runtime.Goexit()
	}
}

func (j *job) runAlone() {
	for i := 0; i < j.items && j.flags.Load() == 0; i++ {
		j.item(i)
	}
}

// runWhileSmall runs items on the caller's goroutine until none is left or the
// job has shown that it needs workers.
func (j *job) runWhileSmall() {
	j.running.Add(1)
	timer := time.AfterFunc(inlineTimeout, func() {
		defer j.running.Done()
		j.spreadRest(j.workers - 1) // the caller is still in an item
	})
	defer func() {
		if timer.Stop() {
			j.running.Done()
		}
	}()

	pace := estimator{start: time.Now(), due: 1}
	for j.flags.Load()&stopped == 0 {
		i := int(j.next.Add(1) - 1)
		if i >= j.items {
			break
		}
		j.item(i)
		if pace.needsWorkers(i+1, j.items) && j.spreadRest(j.workers) {
			return
		}
	}
	// If the timer has started workers, the last place among them is the caller's.
	j.mu.Lock()
	shared := j.spans != nil
	j.mu.Unlock()
	if shared {
		j.work(j.workers - 1)
	}
}

// spreadRest gives to workers the items that the caller has not taken, and
// reports whether there were any.
func (j *job) spreadRest(workers int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	from := int(j.next.Swap(int64(j.items)))
	if from >= j.items {
		return false
	}
	j.spread(from, workers)
	return true
}

// spread divides the items that start at from, and starts a worker on each part. The caller holds j.mu.
func (j *job) spread(from, workers int) {
	workers = min(workers, j.items-from)
	j.spans = make([]span, j.workers)
	j.stealable = make([]int, 0, j.workers)
	for w := range workers {
		lo, hi := share(j.items-from, workers, w)
		j.assign(w, from+lo, from+hi)
	}
	for w := range workers {
		j.start(w)
	}
}

func (j *job) start(w int) {
	j.running.Add(1)
	go func() {
		defer j.running.Done()
		j.guard(func() { j.work(w) })
	}()
}

// guard calls f, and stops the job if f panics or ends its goroutine.
func (j *job) guard(f func()) {
	returned := false
	defer func() {
		if returned {
			return
		}
		j.flags.Or(stopped) // first, since taking a stack is slow
		value := recover()
		j.mu.Lock()
		defer j.mu.Unlock()
		if value == nil {
			j.exited = true
			j.stop(context.Canceled)
		} else if j.panicked == nil {
			j.panicked = asPanic(value)
			j.stop(j.panicked)
		}
	}()
	f()
	returned = true
}

func (j *job) stop(cause error) {
	j.flags.Or(stopped)
	if j.cancel != nil {
		j.cancel(cause)
	}
}
