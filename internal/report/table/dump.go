package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Dumped is a sentence on what was read of a diagnosis that has only dumps.
func Dumped(d *report.Diagnosis) string {
	text := "Read " + units.Plural(d.Totals.Dumped, "goroutine")
	if d.Dump != nil && d.Dump.Dumps > 1 {
		text += " in " + units.Plural(d.Dump.Dumps, "dump")
	}
	return text + "."
}

// RoleCounts divides the goroutines of a dump, as in "2 at the root, 24 victims, 44 idle".
func RoleCounts(d *report.Dump) string {
	var parts []string
	for _, role := range d.Roles {
		switch role.Role {
		case report.RootRole:
			parts = append(parts, units.Count(role.Count)+" at the root")
		case report.VictimRole:
			parts = append(parts, units.Plural(role.Count, "victim"))
		case report.RuntimeRole:
			parts = append(parts, units.Count(role.Count)+" of the runtime and the profiler")
		default:
			parts = append(parts, units.Count(role.Count)+" "+string(role.Role))
		}
	}
	text := cmp.Or(strings.Join(parts, ", "), "none")
	if d.Dumps > 1 {
		text = "in the last dump, " + text
	}
	return text
}

// GroupCount is a group's size, after its size in the first dump if that differs.
func GroupCount(g report.StackGroup) string {
	if g.Earlier != nil && *g.Earlier != g.Count {
		return units.Count(*g.Earlier) + "→" + units.Count(g.Count)
	}
	return units.Count(g.Count)
}

// GroupDoes says what a group does, what it holds, and whom it waits for.
func GroupDoes(g report.StackGroup) string {
	text := g.Does
	if g.Minutes > 0 {
		text += fmt.Sprintf(" (%d min)", g.Minutes)
	}
	if len(g.Holds) > 0 {
		text += ", holding " + strings.Join(g.Holds, " and ")
	}
	if g.Endpoint != "" {
		text += ", serving " + g.Endpoint
	}
	var others []string
	for _, wait := range g.WaitsFor {
		others = append(others, fmt.Sprintf("#%d", wait.Group))
	}
	if len(others) > 0 {
		text += " → " + strings.Join(others, " or ")
	}
	return text
}

// NotableGroups returns the groups that a short report lists: those at work or held up, and the largest idle ones.
// Rest is a sentence on the others, or "".
func NotableGroups(d *report.Dump) (groups []report.StackGroup, rest string) {
	const maxBusy, maxIdle = 15, 3
	var busy, idle, goroutines int
	for _, role := range d.Roles {
		goroutines += role.Count
	}
	for _, g := range d.Groups {
		switch {
		case g.Role == report.IdleRole && idle < maxIdle && g.Count > 1:
			idle++
		case g.Role != report.IdleRole && g.Role != report.RuntimeRole && busy < maxBusy:
			busy++
		default:
			continue
		}
		groups, goroutines = append(groups, g), goroutines-g.Count
	}
	if others := len(d.Groups) + d.GroupsDropped - len(groups); others > 0 {
		rest = fmt.Sprintf("And %s in %s. The HTML page and the JSON have the stacks.",
			units.Plural(goroutines, "more goroutine"), units.Plural(others, "group"))
	}
	return groups, rest
}

func groupTables(changes []report.GroupChange) []Table {
	if len(changes) == 0 {
		return nil
	}
	t := Table{Title: "goroutines", Columns: []string{"old", "new", "change"}}
	if slices.ContainsFunc(changes, func(c report.GroupChange) bool { return c.Unmoved != nil }) {
		t.Columns = append(t.Columns, "in both")
	}
	for _, c := range changes {
		figures := []string{
			units.Count(c.Old),
			units.Count(c.New),
			fmt.Sprintf("%+d", c.New-c.Old),
			units.Count(*cmp.Or(c.Unmoved, new(0))),
		}
		t.Rows = append(t.Rows, Row{Name: Describe(c.Location), Figures: figures[:len(t.Columns)], Details: []string{c.Does}})
	}
	return []Table{t}
}

// inputLength counts the goroutines of a dump, which has no length in time.
func inputLength(t report.Totals) string {
	if t.Seconds == 0 && t.Dumped > 0 {
		return units.Plural(t.Dumped, "goroutine")
	}
	return units.Seconds(t.Seconds)
}
