package a

import (
	"bufio"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

var total int

func work(n int) { total += n }

type queue interface {
	Len() int
	Pop() (int, bool)
	Next() bool
	Commit() error
}

func outsideALoop(jobs chan int) {
	select {
	case jobs <- 1:
	default:
	}
}

func worksBetweenChecks(done chan struct{}, sums []int) {
	for {
		select {
		case <-done:
			return
		default:
		}
		work(1)
	}
}

func computesBetweenChecks(done chan struct{}) (x, n int) {
	for {
		select {
		case <-done:
			return
		default:
			x = x*31 + 7
		}
	}
}

func countsPasses(done chan struct{}) (n int) {
	for {
		select {
		case <-done:
			return n
		default:
			n++
		}
	}
}

func prefersOneChannel(urgent, routine chan int) {
	for {
		select {
		case j := <-urgent:
			work(j)
			continue
		default:
		}
		select {
		case j := <-urgent:
			work(j)
		case j := <-routine:
			work(j)
		}
	}
}

func drains(jobs chan int) {
	for len(jobs) > 0 {
		select {
		case <-jobs:
		default:
		}
	}
	for more := true; more; {
		select {
		case <-jobs:
		default:
			more = false
		}
	}
drain:
	for {
		select {
		case <-jobs:
		default:
			break drain
		}
	}
}

func dropsTheOldest(latest chan int) {
	for {
		select {
		case latest <- 1:
			return
		default:
		}
		select {
		case <-latest:
		default:
		}
	}
}

func offers(subscribers []chan int, lines *bufio.Scanner, out chan string, in chan int) {
	for _, s := range subscribers {
		select {
		case s <- 1:
		default:
		}
	}
	for i := 0; i < len(subscribers); i++ {
		select {
		case subscribers[i] <- 1:
		default:
		}
	}
	for lines.Scan() {
		select {
		case out <- lines.Text():
		default:
		}
	}
	for {
		select {
		case subscribers[0] <- <-in:
		default:
		}
	}
}

func bounded(ready *atomic.Bool, limit int, deadline time.Time) {
	for i := 0; i < limit && !ready.Load(); i++ {
		runtime.Gosched()
	}
	for range 100 {
		runtime.Gosched()
	}
	for !ready.Load() && time.Now().Before(deadline) {
		runtime.Gosched()
	}
	for spins := 0; !ready.Load(); spins++ {
		if spins < 100 {
			runtime.Gosched()
		} else {
			time.Sleep(time.Millisecond)
		}
	}
}

type node struct{ next atomic.Pointer[node] }

func lockFree(counter *atomic.Int64, head *atomic.Pointer[node], version *atomic.Int64) {
	for {
		old := counter.Load()
		if counter.CompareAndSwap(old, old*2) {
			break
		}
		runtime.Gosched()
	}
	for n := head.Load(); n != nil; n = n.next.Load() {
	}
	for {
		before := version.Load()
		if counter.Load() > 0 && before == version.Load() {
			break
		}
	}
}

type machine struct{ left int }

func (m *machine) step() (finished bool) {
	if m.left == 0 {
		return true
	}
	m.left--
	return false
}

func worksAndYields(q queue, m *machine, stop *atomic.Bool) {
	for q.Next() {
		runtime.Gosched()
	}
	for !m.step() {
		runtime.Gosched()
	}
	for q.Commit() != nil {
		runtime.Gosched()
	}
	for !stop.Load() {
		work(1)
		runtime.Gosched()
	}
}

func blocks(ready *atomic.Bool, changed *sync.Cond, wake chan struct{}, q queue) {
	for !ready.Load() {
		changed.Wait()
	}
	for !ready.Load() {
		<-wake
	}
	for {
		if j, ok := q.Pop(); ok {
			work(j)
		}
	}
}

func neverReached(exit func()) {
	exit()
	for {
	}
}

type mailbox struct {
	mu      sync.Mutex
	arrived sync.Cond
	letters []*gate
}

func (m *mailbox) take() *gate {
	if len(m.letters) == 0 {
		return nil
	}
	first := m.letters[0]
	m.letters = m.letters[1:]
	return first
}

func (m *mailbox) findsAnOpenOne() {
	for len(m.letters) > 0 {
		if g := m.take(); g.isOpen() {
			return
		}
	}
}

// No run can both skip the wait and find nothing.
func (m *mailbox) delivers() {
	for {
		m.mu.Lock()
		if len(m.letters) == 0 {
			m.arrived.Wait()
		}
		if len(m.letters) > 0 {
			m.take()
		}
		m.mu.Unlock()
	}
}

func (m *mailbox) page() []*gate {
	if len(m.letters) == 0 {
		return nil
	}
	m.take()
	return m.letters
}

func (m *mailbox) forwardsPages(done chan struct{}, out chan *gate) {
	for {
		page := m.page()
		for _, g := range page {
			select {
			case <-done:
				return
			default:
			}
			if g != nil {
				out <- g
			}
		}
	}
}

func searchesWhatIsWaiting(jobs chan int) {
	for {
		j, ok := tryReceive(jobs)
		if !ok {
			return
		}
		if _, found := lookUp[j]; found || j > 0 {
			return
		}
	}
}

var lookUp map[int]string

func dispatches(done chan struct{}, state *atomic.Int32) {
	for {
		select {
		case <-done:
			return
		default:
		}
		switch state.Load() {
		case 0:
			work(0)
		case 1:
			work(1)
		}
	}
}

func dispatchesByIf(state *atomic.Int32) {
	for {
		if s := state.Load(); s == 0 {
			work(0)
		} else if s == 1 {
			work(1)
		}
	}
}
