package exectrace

import (
	"fmt"
	"time"
)

// checker is a consumer that notes the first breach of what the stream promises to all consumers.
type checker struct {
	now        time.Duration
	goroutines []checkedGoroutine
	events     int
	err        error
}

type checkedGoroutine struct {
	id    uint64
	state State // Undetermined for a free slot
}

func (c *checker) Consume(b *Batch) {
	c.goroutines = append(c.goroutines, make([]checkedGoroutine, b.Slots-len(c.goroutines))...)
	for _, e := range b.Events {
		if problem := c.check(b, e); problem != "" && c.err == nil {
			c.err = fmt.Errorf("event %d: %s: %+v", c.events, problem, e)
		}
		c.now = e.Time
		c.events++
	}
}

func (c *checker) check(b *Batch, e Event) string {
	switch {
	case e.Kind == 0 || e.Kind > Log || e.Reason > Forever:
		return "unknown kind or reason"
	case e.Time < c.now:
		return "time goes back"
	case int(max(e.Stack, e.ByStack)) >= len(b.Stacks) || int(e.Name) >= len(b.Strings) || int(max(e.G, e.By)) >= b.Slots:
		return "an ID is out of range"
	case (e.Kind == Log || e.Kind == TaskBegin) && int(e.Detail) >= len(b.Details):
		return "no detail"
	case e.P < NoProc || e.P == NoProc && e.Kind >= ProcStart && e.Kind <= ProcStatus:
		return "no P"
	case e.By != NoSlot && c.goroutines[e.By].state == Undetermined:
		return "By is not live"
	}
	g := &c.goroutines[e.G]
	if e.Kind > GoStatus {
		if e.G != NoSlot && (g.state == Undetermined || g.id != e.GoID) {
			return "G is not live"
		}
		return ""
	}
	isNew := e.From == Undetermined || e.From == NotExist
	if e.G == NoSlot || isNew && g.state != Undetermined || !isNew && *g != (checkedGoroutine{e.GoID, e.From}) {
		return fmt.Sprintf("its slot has %+v", *g)
	}
	if *g = (checkedGoroutine{e.GoID, e.To}); e.To == NotExist {
		*g = checkedGoroutine{}
	}
	return ""
}
