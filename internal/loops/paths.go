// Package loops finds the idle paths of a loop: those on which an iteration does
// no work, changes nothing and never blocks. vet asks through IdlePaths, about a
// package that compiles. diagnose asks through a File, about a line of a stack.
//
// The walk follows every path but keeps only the distinct sets of traits, so its
// time is linear in the size of the loop. Unknown statements count as work.
package loops

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// Traits are what happens on one path.
type Traits uint16

const (
	Selects    Traits = 1 << iota // takes the default of a select
	Polls                         // reads an atomic, a channel's length or a context, or takes a lock
	PollsAgain                    // does so more than once
	Queries                       // calls a function whose body is unknown
	Fails                         // gets an error from a call
	Tests                         // branches on something other than the clock or a counter
	Yields                        // calls runtime.Gosched
	Sleeps                        // sleeps for a constant time under a millisecond
	Timed                         // reads the clock
	Counts                        // adds to a counter that the loop never reads
	Bounded                       // adds to a counter that decides when to stop
	NoMatch                       // matches none of several alternatives, which may well be all there are

	unchecked // made a call that may have done work, and has not yet seen it fail
	locked    // holds a lock, so a sleep stands in for work
)

// Has reports whether the path has any of the traits.
func (t Traits) Has(traits Traits) bool { return t&traits != 0 }

// A Path leads from the top of a loop back to it.
type Path struct {
	Traits
	Select *ast.SelectStmt // the first whose default it takes
	Sleep  *ast.CallExpr   // the first sleep
	last   *step
}

// A step is a range of source on a path, linked to the steps before it. Merged paths share their steps.
type step struct {
	pos, end token.Pos
	before   [2]*step
}

// IdlePaths returns the idle paths of the for or range statement at loop.
func IdlePaths(pkg *code.Package, loop inspector.Cursor) []Path {
	return newWalker(pkg, loop, policy{}).loop()
}

// paths is a set, in which paths with equal traits count as one.
type paths []Path

func (ps paths) or(others paths) paths {
	ps = slices.Clone(ps)
	for _, other := range others {
		i := slices.IndexFunc(ps, func(path Path) bool { return path.Traits == other.Traits })
		if i < 0 {
			ps = append(ps, other)
		} else if ps[i].last != other.last {
			ps[i].last = &step{before: [2]*step{ps[i].last, other.last}}
		}
	}
	return ps
}

// then returns each path followed by each of the others.
func (ps paths) then(others ...Path) paths {
	var longer paths
	for _, path := range ps {
		for _, next := range others {
			joined := Path{
				path.Traits | next.Traits, cmp.Or(path.Select, next.Select), cmp.Or(path.Sleep, next.Sleep), path.last,
			}
			if path.Has(Polls) && next.Has(Polls) {
				joined.Traits |= PollsAgain
			}
			longer = append(longer, joined)
		}
	}
	return paths{}.or(longer)
}

func (ps paths) with(traits Traits) paths { return ps.then(Path{Traits: traits}) }

// through records that the paths cross the source from pos to end.
func (ps paths) through(pos, end token.Pos) paths {
	ps = slices.Clone(ps)
	for i := range ps {
		ps[i].last = &step{pos, end, [2]*step{ps[i].last}}
	}
	return ps
}

// without drops the paths that have any of the traits.
func (ps paths) without(traits Traits) paths {
	return slices.DeleteFunc(slices.Clone(ps), func(path Path) bool { return path.Has(traits) })
}

// only keeps the paths that have any of the traits.
func (ps paths) only(traits Traits) paths {
	return slices.DeleteFunc(slices.Clone(ps), func(path Path) bool { return !path.Has(traits) })
}

// settled replaces a mark, on the paths that have it, with its outcome.
func (ps paths) settled(mark, outcome Traits) paths {
	ps = slices.Clone(ps)
	for i, path := range ps {
		if path.Has(mark) {
			ps[i].Traits = path.Traits&^mark | outcome
		}
	}
	return paths{}.or(ps)
}

// lines returns the lines that the paths cross.
func (ps paths) lines(pkg *code.Package) map[int]bool {
	lines := map[int]bool{}
	seen := map[*step]bool{nil: true}
	var visit func(*step)
	visit = func(s *step) {
		if seen[s] {
			return
		}
		seen[s] = true
		for line := pkg.Line(s.pos); line > 0 && line <= pkg.Line(s.end); line++ {
			lines[line] = true
		}
		visit(s.before[0])
		visit(s.before[1])
	}
	for _, path := range ps {
		visit(path.last)
	}
	return lines
}
