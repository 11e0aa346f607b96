package aggregate

import "golang.org/x/exp/trace"

// recentSize covers the goroutines that take most turns in a busy program.
const recentSize = 1 << 10

// roster holds the live goroutines. Nearly every step looks one up, so a direct-mapped cache stands before the map.
type roster struct {
	all    map[trace.GoID]*goroutine
	recent [recentSize]*goroutine
	spare  []*goroutine
}

// get returns nil if there is no such goroutine.
func (r *roster) get(id trace.GoID) *goroutine {
	if id == trace.NoGoroutine {
		return nil
	}
	slot := &r.recent[uint64(id)%recentSize]
	if g := *slot; g != nil && g.id == id {
		return g
	}
	g := r.all[id]
	if g != nil {
		*slot = g
	}
	return g
}

func (r *roster) add(fresh goroutine) (g *goroutine) {
	if n := len(r.spare); n > 0 {
		g, r.spare = r.spare[n-1], r.spare[:n-1]
	} else {
		g = new(goroutine)
	}
	*g = fresh
	r.all[g.id], r.recent[uint64(g.id)%recentSize] = g, g
	return g
}

// remove makes g's record free for another goroutine.
func (r *roster) remove(g *goroutine) {
	delete(r.all, g.id)
	if slot := &r.recent[uint64(g.id)%recentSize]; *slot == g {
		*slot = nil
	}
	if len(r.spare) < recentSize {
		r.spare = append(r.spare, g)
	}
}
