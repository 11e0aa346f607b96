package html

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

type dumpView struct {
	*report.Dump
	Counts string
	Graph  *waitGraph
	Rows   []stackRow
}

type stackRow struct {
	report.StackGroup
	Size, Words string
}

func newDumpView(d *report.Dump) *dumpView {
	if d == nil {
		return nil
	}
	view := &dumpView{Dump: d, Counts: table.RoleCounts(d), Graph: newWaitGraph(d.Groups)}
	for _, g := range d.Groups {
		view.Rows = append(view.Rows, stackRow{g, table.GroupCount(g), table.GroupDoes(g)})
	}
	return view
}

// The wait graph's measures, in pixels. Each column waits for the one to its right.
const (
	nodeWidth, nodeHeight = 280, 84
	columnGap, rowGap     = 70, 16
	// loopRoom is right of the last column, for the edges within it.
	loopRoom  = 70
	nodeChars = 38
	maxNodes  = 40
)

type waitGraph struct {
	Width, Height int
	Nodes         []waitNode
	Edges         []waitEdge
}

type waitNode struct {
	report.StackGroup
	X, Y                         int
	Name, Place, Action, Holding string
}

type waitEdge struct {
	Path  string
	Basis report.Basis
}

// newWaitGraph returns nil if no finding has goroutines, and none waits for another.
func newWaitGraph(groups []report.StackGroup) *waitGraph {
	columns := waitColumns(groups)
	if len(columns) == 0 {
		return nil
	}
	graph := &waitGraph{Width: len(columns)*(nodeWidth+columnGap) - columnGap + loopRoom}
	for _, column := range columns {
		graph.Height = max(graph.Height, len(column)*(nodeHeight+rowGap)-rowGap)
	}
	placed := map[int]waitNode{}
	for depth, column := range columns {
		top := (graph.Height - len(column)*(nodeHeight+rowGap) + rowGap) / 2
		for row, g := range column {
			node := waitNode{
				StackGroup: g, X: (len(columns) - 1 - depth) * (nodeWidth + columnGap), Y: top + row*(nodeHeight+rowGap),
				Name:  units.KeepEnd(table.Function(g.Location), nodeChars-6),
				Place: clip(fmt.Sprintf("#%d %s %s", g.ID, table.Position(g.Location), g.Endpoint)), Action: clip(g.Does),
			}
			if len(g.Holds) > 0 {
				node.Holding = clip("holding " + g.Holds[len(g.Holds)-1])
			}
			placed[g.ID], graph.Nodes = node, append(graph.Nodes, node)
		}
	}
	graph.Height += 4 // for the outlines
	for _, from := range graph.Nodes {
		for _, wait := range from.WaitsFor {
			if to, drawn := placed[wait.Group]; drawn {
				graph.Edges = append(graph.Edges, waitEdge{edgePath(from, to), wait.Basis})
			}
		}
	}
	return graph
}

func clip(text string) string { return ansi.Truncate(text, nodeChars, "…") }

// waitColumns starts with the roots, or else with those who are waited for, and goes on with who waits for them.
func waitColumns(groups []report.StackGroup) (columns [][]report.StackGroup) {
	awaited, drawn := map[int]bool{}, map[int]bool{}
	for _, g := range groups {
		for _, wait := range g.WaitsFor {
			awaited[wait.Group] = true
		}
	}
	addColumn := func(belongs func(report.StackGroup) bool) bool {
		var column []report.StackGroup
		for _, g := range groups {
			if !drawn[g.ID] && len(drawn)+len(column) < maxNodes && belongs(g) {
				column = append(column, g)
			}
		}
		for _, g := range column {
			drawn[g.ID] = true
		}
		if len(column) > 0 {
			columns = append(columns, column)
		}
		return len(column) > 0
	}
	waitsForDrawn := func(g report.StackGroup) bool {
		return slices.ContainsFunc(g.WaitsFor, func(wait report.Wait) bool { return drawn[wait.Group] })
	}
	more := addColumn(func(g report.StackGroup) bool { return g.Role == report.RootRole }) ||
		addColumn(func(g report.StackGroup) bool {
			return (awaited[g.ID] || g.Role == report.VictimRole) && len(g.WaitsFor) == 0
		})
	for more {
		more = addColumn(waitsForDrawn)
	}
	return columns
}

// edgePath runs from a node's right side to the next column's left side, or back to a right side within a column.
func edgePath(from, to waitNode) string {
	startX, startY, endY := from.X+nodeWidth, from.Y+nodeHeight/2, to.Y+nodeHeight/2
	if to.X > from.X {
		middle := (startX + to.X) / 2
		return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", startX, startY, middle, startY, middle, endY, to.X, endY)
	}
	// The two edges of a pair are kept apart: the one that goes up runs outside the other.
	bulge, shift := loopRoom/2, nodeHeight/5
	if to.Y <= from.Y {
		bulge, shift = loopRoom, -shift
	}
	startY, endY = startY+shift, endY-shift
	if to.Y < from.Y {
		startY, endY = startY-2*shift, endY+2*shift
	}
	endX := to.X + nodeWidth
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", startX, startY, startX+bulge, startY, endX+bulge, endY, endX, endY)
}
