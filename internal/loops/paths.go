// Package waiting finds the ways round a loop on which it only waits: it does
// no work, changes nothing and never blocks.
//
// It follows every path, but keeps only the distinct sets of traits, so its
// time is linear in the size of the loop. Whatever it doesn't know counts as work.
package loops

import (
	"cmp"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// Traits are what happens on one way.
type Traits uint16

const (
	Selects    Traits = 1 << iota // takes the default of a select
	Polls                         // reads an atomic, a channel's length or a context, or takes a lock
	PollsAgain                    // does so more than once
	Asks                          // calls a function that can't be seen into, for an answer
	Fails                         // gets an error from a call
	Tests                         // branches on something other than the clock or a counter
	Yields                        // calls runtime.Gosched
	Naps                          // sleeps for a constant time under a millisecond
	Timed                         // reads the clock
	Counts                        // adds to a counter that the loop never looks at
	Bounded                       // adds to a counter that decides when to stop
	Unlisted                      // matches none of several alternatives, which may well be all there are

	// unanswered marks a call whose result has not yet shown it to have come to nothing.
	unanswered
	holding // a lock. To sleep with it is to stand in for work
)

// Has reports whether the way has any of the traits.
func (t Traits) Has(traits Traits) bool { return t&traits != 0 }

// A Way is one path from the top of a loop back to it.
type Way struct {
	Traits
	Select *ast.SelectStmt // the first whose default it takes
	Nap    *ast.CallExpr   // the first sleep
}

// Ways returns the idle ways round the for or range statement at c.
func Ways(pkg *code.Package, loop inspector.Cursor) []Way {
	w := newWalker(pkg, loop, 0)
	var round ways
	switch stmt := loop.Node().(type) {
	case *ast.ForStmt:
		round, _ = w.branch(stmt.Cond, ways{{}})
		round = w.statement(stmt.Post, w.pass(stmt, round))
	case *ast.RangeStmt:
		if w.onlyCounts(stmt) {
			round = w.pass(stmt, ways{{Traits: Bounded}})
		}
	}
	return round.without(unanswered)
}

// ways is a set, in which ways with equal traits count as one.
type ways []Way

func (ws ways) or(others ways) ways {
	ws = slices.Clone(ws)
	for _, other := range others {
		if !slices.ContainsFunc(ws, func(way Way) bool { return way.Traits == other.Traits }) {
			ws = append(ws, other)
		}
	}
	return ws
}

// then returns each way followed by each of the steps.
func (ws ways) then(steps ...Way) (longer ways) {
	for _, way := range ws {
		for _, step := range steps {
			joined := Way{way.Traits | step.Traits, cmp.Or(way.Select, step.Select), cmp.Or(way.Nap, step.Nap)}
			if way.Has(Polls) && step.Has(Polls) {
				joined.Traits |= PollsAgain
			}
			longer = append(longer, joined)
		}
	}
	return ways{}.or(longer)
}

func (ws ways) with(traits Traits) ways { return ws.then(Way{Traits: traits}) }

// without drops the ways that have any of the traits.
func (ws ways) without(traits Traits) ways {
	return slices.DeleteFunc(slices.Clone(ws), func(way Way) bool { return way.Has(traits) })
}

// settled replaces a mark, on the ways that have it, with what it came to.
func (ws ways) settled(mark, outcome Traits) ways {
	ws = slices.Clone(ws)
	for i, way := range ws {
		if way.Has(mark) {
			ws[i].Traits = way.Traits&^mark | outcome
		}
	}
	return ways{}.or(ws)
}
