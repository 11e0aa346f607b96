// Package waitgraph finds the root of a hang or a leak in goroutine dumps. It groups the goroutines, links each
// group to those that could wake it, and reports where those links end or form a cycle.
package waitgraph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// The kinds of finding that a dump can show.
const (
	Deadlock       = "deadlock"
	GoroutineLeak  = "goroutine-leak"
	LockContention = "lock-contention"
	poolLimit      = "pool-limit"
	serialStage    = "serial-stage"
	ioWait         = "io-wait"
)

const (
	// crowd is the number of goroutines in one wait that a healthy program seldom has by chance.
	crowd = 10
	// few is enough where the source shows a fault too.
	few = 3
)

// Outcome is what dumps show.
type Outcome struct {
	Findings []Finding // the worst first
	Dump     *report.Dump
	// Fine lists the kinds that two dumps rule out.
	Fine  []string
	Notes []string
}

// Finding is a root.
type Finding struct {
	report.Finding
	// Waits lists the lines of the user's code where the root and its victims are.
	Waits []report.Location
	// Lasting is set if its goroutines are known to stay where they are and, for a leak, to be growing in number.
	Lasting bool
}

type graph struct {
	latest, earlier *dump.Dump // earlier is nil if there is one dump
	tree            *source.Tree
	program         *held.Program
	groups          []*group
	byID            map[int64]*group
	parents         map[int64]int64
	findings        []Finding
}

// Analyze takes dumps of one process, the earliest first. Tree and program have the source of their stacks.
func Analyze(dumps []*dump.Dump, tree *source.Tree, program *held.Program) Outcome {
	g := &graph{latest: dumps[len(dumps)-1], tree: tree, program: program}
	if len(dumps) > 1 {
		g.earlier = dumps[0]
	}
	g.groupGoroutines()
	g.separateAbandoned()
	g.compareWithEarlier()
	g.link()
	g.markStuck()

	g.findLeftOpen()
	g.findRoots()
	g.findOpenBodies()
	g.findOpenPipes()
	g.findQueues()
	g.findWithoutSource()
	g.findLeftRunning()
	g.findGrowth()
	g.findProvedByRuntime()
	// Among equals, a deadlock is the likelier cause of the rest.
	rank := func(f Finding) int {
		if f.Kind == Deadlock {
			return 2*f.Severity.Rank() + 1
		}
		return 2 * f.Severity.Rank()
	}
	slices.SortStableFunc(g.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(b.Cost.Value, a.Cost.Value))
	})
	return Outcome{Findings: mergeSameID(g.findings), Dump: g.list(len(dumps)), Fine: g.ruledOut(), Notes: g.notes()}
}

func (g *graph) isUsers(frame callstack.Frame) bool { return g.tree.Owner(frame) == source.User }

// complete reports whether a goroutine that is not in the dump, or not at some line, is known not to exist.
func (g *graph) complete() bool {
	return !g.latest.Cut && !g.latest.OnlyLeaked && g.latest.Count() > 1 || g.latest.AllAsleep()
}

func (g *graph) hasSource() bool {
	return slices.ContainsFunc(
		g.groups,
		func(gr *group) bool { return gr.at >= 0 && gr.places[gr.at].Func != nil && g.isUsers(gr.stack[gr.at]) },
	)
}

// ruledOut needs the source, and two dumps in which nobody but the idle has stayed in one wait.
func (g *graph) ruledOut() []string {
	if g.earlier == nil || g.latest.Grouped || g.earlier.Grouped || !g.complete() || g.earlier.Cut || !g.hasSource() {
		return nil
	}
	if g.earlier.Goroutines[0].ID == g.latest.Goroutines[0].ID { // it may be one dump, named twice
		return nil
	}
	fine := []string{Deadlock, GoroutineLeak}
	stayed := func(gr *group) bool { return gr.unmoved > 0 && g.roleOf(gr) != report.IdleRole && gr.wait.onPeer() }
	if slices.ContainsFunc(g.groups, stayed) {
		fine = fine[1:]
	}
	grew := slices.ContainsFunc(g.groups, func(gr *group) bool { return gr.grew() && !gr.system })
	return slices.DeleteFunc(fine, func(kind string) bool {
		return kind == GoroutineLeak && grew ||
			slices.ContainsFunc(g.findings, func(f Finding) bool { return f.Kind == kind })
	})
}

func (g *graph) notes() (notes []string) {
	switch d := g.latest; {
	case d.Cut && d.Stated > 0:
		notes = append(notes, fmt.Sprintf("The dump was cut short: it has %s of its %s. The root may be among the rest.",
			units.Count(d.Count()), units.Plural(d.Stated, "goroutine")))
	case d.Cut:
		notes = append(notes,
			fmt.Sprintf("The dump was cut short after %s. The root may be among the rest.",
				units.Plural(d.Count(), "goroutine")))
	case d.OnlyLeaked:
		notes = append(notes,
			"A goroutineleak profile lists only what nothing can reach any more, so it can miss a leak or a deadlock. "+
				"With debug=2 it has all goroutines.")
	case d.Count() == 1 && !d.AllAsleep():
		notes = append(notes, "It has only one goroutine. With GOTRACEBACK=all, a panic prints the others too.")
	case d.Grouped:
		notes = append(notes, "A goroutine profile has no IDs, creators or addresses. A dump taken with debug=2 tells more.")
	}
	if g.latest.Damaged > 0 {
		notes = append(notes,
			fmt.Sprintf("%s could not be read, so some stacks have gaps. A log that drops lines, or mixes processes, "+
				"does that.",
				units.Plural(g.latest.Damaged, "frame")))
	}
	if !g.hasSource() {
		notes = append(notes,
			"The program's source was not found, so who holds a lock is a guess. Name it with --source, "+
				"at the revision that was running.")
	}
	if g.program.Partial {
		notes = append(notes, "The source is too large to read whole. The packages on the stacks were read, and some others.")
	}
	if g.earlier == nil && !slices.ContainsFunc(g.findings, func(f Finding) bool { return f.Lasting }) {
		notes = append(notes,
			"One dump shows one moment. Take another in half a minute and name both, "+
				"to tell stuck from busy and a leak from a pool.")
	}
	return notes
}
