package watch

import (
	"fmt"
	"sync"
	"time"
)

// staleAfter is how long a gauge may take to answer before its last value is unknown.
const staleAfter = time.Second

// A gauge reads a signal of the user's on its own goroutine, since the lock
// that it takes may be the very one that the service is stuck on.
type gauge struct {
	signal Signal
	read   func() float64
	events *eventLog
	wanted chan struct{}

	mu    sync.Mutex
	value float64
	asked time.Time // zero when no read is under way
	// Each kind of trouble is reported once, or it would be ten times a second.
	hung, panicked sync.Once
}

func newGauge(signal Signal, read func() float64, events *eventLog) *gauge {
	return &gauge{signal: signal, read: read, events: events, wanted: make(chan struct{}, 1), value: unknown}
}

// poll asks for a new value, and returns the last.
func (g *gauge) poll(now time.Time) float64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.asked.IsZero() {
		g.asked = now
		g.wanted <- struct{}{}
	} else if now.Sub(g.asked) > staleAfter {
		g.value = unknown
		g.hung.Do(func() { g.report("has not returned for " + staleAfter.String()) })
	}
	return g.value
}

func (g *gauge) run(stop <-chan struct{}) {
	for {
		select {
		case <-stop:
			return
		case <-g.wanted:
		}
		value := unknown
		if panicked := guard(func() { value = g.read() }); panicked != nil {
			g.panicked.Do(func() { g.report(fmt.Sprint("panicked: ", panicked)) })
		}
		if !finite(value) {
			value = unknown
		}
		g.mu.Lock()
		g.value, g.asked = value, time.Time{}
		g.mu.Unlock()
	}
}

func (g *gauge) report(what string) {
	event := problem(fmt.Errorf("gauge %s is unknown because it %s", g.signal, what))
	event.Signal = g.signal
	g.events.add(event)
}
