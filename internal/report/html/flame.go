package html

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	rowHeight = 20 // as in flame.js
	// These bound a graph's size in the page.
	maxBoxes     = 1200
	maxNameWidth = 100
	// A narrower box has no room for a label until it is zoomed, and then the script writes it.
	labelledShare = 0.02
)

type flame struct {
	ID, Title, About string
	Height           int
	Boxes            []box // each before its callees, from left to right
	Hidden           int
}

type box struct {
	X, Width            float64
	Y                   int
	Class               string
	Name, Place, Amount string
	// Symbol has the import path, for the search. It is empty if Name says as much.
	Symbol   string
	Labelled bool
}

// node is a function under one chain of callers. The profile tells lines apart, and a flame graph does not.
type node struct {
	frame   report.Frame // its heaviest line
	weight  int64        // of that line
	total   int64
	order   int
	shown   bool
	callees map[string]*node
}

func flames(p *report.Profile) (graphs []flame) {
	if p == nil {
		return nil
	}
	for _, measure := range p.Measures {
		f := flame{ID: measure.Name}
		switch measure.Name {
		case report.CPUMeasure:
			f.Title, f.About = "CPU", "CPU samples, without the tracer's."
			if measure.Estimated {
				f.Title = "CPU, estimated"
				f.About = "The trace has no CPU samples. This shows only the time slices that were used up."
			}
		case report.DelayMeasure:
			f.Title = "Run-queue delay"
			f.About = "Time spent waiting for a core, by where the goroutine had stopped."
		case report.BlockedMeasure:
			f.Title = "Blocked time"
			f.About = "Time spent waiting, summed over goroutines. An idle worker is wide here and costs nothing."
		default:
			continue
		}
		if root, count := merge(p, measure); root.total > 0 {
			f.place(root, 0, 0, root.total, measure.Unit)
			f.Hidden = count - len(f.Boxes)
			graphs = append(graphs, f)
		}
	}
	return graphs
}

// merge builds the tree of one measure, and marks the nodes that there is room for.
func merge(p *report.Profile, measure report.ProfileMeasure) (root *node, count int) {
	root = &node{frame: report.Frame{Function: "all"}, callees: map[string]*node{}}
	all, nodes := []*node{root}, make([]*node, len(p.Calls))
	for i, total := range p.Totals(measure) {
		if total <= 0 {
			continue
		}
		caller, frame := root, p.Frames[p.Calls[i]]
		if p.Callers[i] < 0 {
			root.total += total
		} else if caller = nodes[p.Callers[i]]; caller == nil { // only if a sum overflowed
			continue
		}
		n := caller.callees[frame.Function]
		if n == nil {
			n = &node{callees: map[string]*node{}, order: len(all)}
			caller.callees[frame.Function], all = n, append(all, n)
		}
		if nodes[i], n.total = n, n.total+total; total > n.weight {
			n.frame, n.weight = frame, total
		}
	}
	slices.SortFunc(all, heaviestFirst)
	for _, n := range all[:min(len(all), maxBoxes)] {
		n.shown = true
	}
	return root, len(all)
}

func heaviestFirst(a, b *node) int {
	return cmp.Or(cmp.Compare(b.total, a.total), cmp.Compare(a.order, b.order))
}

func (f *flame) place(n *node, depth int, before, whole int64, unit string) {
	if !n.shown {
		return
	}
	amount := units.Duration(time.Duration(n.total))
	if unit == report.CountUnit {
		amount = units.Plural(int(n.total), "sample")
	}
	b := box{
		X: float64(before) / float64(whole), Width: float64(n.total) / float64(whole), Y: depth * rowHeight,
		Name:  units.KeepEnd(units.Function(n.frame.Function), maxNameWidth),
		Place: units.KeepEnd(table.ShortPath(report.Location{File: n.frame.File, Line: n.frame.Line}), maxNameWidth/2),
	}
	b.Amount, b.Labelled = amount+", "+units.Percent(b.Width), b.Width >= labelledShare
	if strings.Contains(n.frame.Function, "/") {
		b.Symbol = units.KeepEnd(strings.ReplaceAll(n.frame.Function, "%2e", "."), 2*maxNameWidth)
	}
	if n.frame.Own {
		b.Class = "own"
	} else if n.frame.File == "" {
		b.Class = "remark"
	} else if strings.HasPrefix(n.frame.Function, "runtime.") {
		b.Class = "runtime"
	}
	f.Boxes, f.Height = append(f.Boxes, b), max(f.Height, b.Y+rowHeight)
	for _, callee := range slices.SortedFunc(maps.Values(n.callees), heaviestFirst) {
		f.place(callee, depth+1, before, whole, unit)
		before += callee.total
	}
}
