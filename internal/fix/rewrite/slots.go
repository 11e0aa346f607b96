package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// slotSites are the buffered channels that limit how much goes on at once: a semaphore, or a pool of things to borrow.
func slotSites(p *flow.Program) (sites []site) {
	for _, c := range channels(p) {
		if len(c.made.Args) < 2 || !c.holdsSlots(p) {
			continue
		}
		size := limit(c.made.Args[1], "the number of slots")
		size.along = func(e *editor, made assignment) {
			for _, count := range c.countedLoops(p) { // they fill a pool, or wait for all the slots
				e.followSuit(count, made)
			}
		}
		found := size.site(p, c.anchors(p)...)
		switch {
		case c.limitsRate(p):
			found.changes = func() ([]Change, error) { return nil, rateLimiter(p, c.made, "a timer hands out its slots") }
		case types.ExprString(size.use) == "1":
			found.changes = func() ([]Change, error) {
				return nil, fmt.Errorf(
					"the channel at %s has one slot, so it may be a lock. More slots could make a data race",
					place(p, c.made),
				)
			}
		}
		sites = append(sites, found)
	}
	return sites
}

// holdsSlots tells slots from a queue. Either nothing is done with what is received, or a counted loop
// fills the channel beforehand and what is taken is put back.
func (c channel) holdsSlots(p *flow.Program) bool {
	var sends, receives, used int
	for _, o := range c.operations {
		switch _, isRange := o.node.(*ast.RangeStmt); {
		case o.sends:
			sends++
		case isRange:
			return false
		case is[*ast.ExprStmt](p.Parent(o.node)):
			receives++
		default:
			used++
		}
	}
	if used == 0 {
		return sends > 0 && receives > 0
	}
	return sends > 1 && slices.ContainsFunc(c.operations, func(o operation) bool {
		size, count := c.made.Args[1], passes(p, p.Loop(o.node))
		return o.sends && count != nil && (p.Shares(count, size) || types.ExprString(count) == types.ExprString(size))
	})
}

// countedLoops lists the counts of the loops that use the channel on each pass.
func (c channel) countedLoops(p *flow.Program) (counts []ast.Expr) {
	for _, o := range c.operations {
		if count := passes(p, p.Loop(o.node)); count != nil && !startsGoroutines(p, p.Loop(o.node)) {
			counts = append(counts, count)
		}
	}
	return counts
}

func is[N ast.Node](node ast.Node) bool {
	_, ok := node.(N)
	return ok
}
