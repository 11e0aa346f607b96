package aggregate

import (
	"time"
)

// maxDelegates is how many goroutines one turn can pass its urgency on to. More are a batch.
const maxDelegates = 16

// turn is a goroutine's answer to a timer or a socket, or its part in another's.
type turn struct {
	site  *site // nil outside a turn
	start time.Duration
	// delegates is how many more goroutines may begin a turn because this one starts or wakes them.
	delegates int8
}

func (a *Aggregator) endTurn(g *goroutine, end time.Duration) {
	if g.turn.site != nil {
		a.latency.AddTurn(&g.turn.site.Site, g.id, g.turn.start, end)
		g.turn = turn{}
	}
}

// delegate begins a turn for g if by, which has just started it or given it an item at a site, is in its own.
func (a *Aggregator) delegate(by, g *goroutine, at *site) {
	if by.turn.delegates > 0 && g.turn.site == nil && !at.Group.System {
		by.turn.delegates--
		g.turn = turn{site: at, start: a.now}
	}
}
