package aggregate

import "time"

// gomaxprocs tracks how long each value of GOMAXPROCS held. The first counts from the start of the trace.
type gomaxprocs struct {
	current int // zero until the trace gives it
	since   time.Duration
	held    map[int]time.Duration
}

func (g *gomaxprocs) set(value int, now time.Duration) {
	if g.current != 0 {
		if g.held == nil {
			g.held = map[int]time.Duration{}
		}
		g.held[g.current] += now - g.since
		g.since = now
	}
	g.current = value
}

// longestHeld returns the value that held for most of the time up to now, and the larger of two that tie.
func (g *gomaxprocs) longestHeld(now time.Duration) int {
	g.set(g.current, now)
	longest := g.current
	for value, held := range g.held {
		if held > g.held[longest] || held == g.held[longest] && value > longest {
			longest = value
		}
	}
	return longest
}
