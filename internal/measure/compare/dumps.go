package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

// maxGroupChanges keeps the table to what can be read.
const maxGroupChanges = 30

// compareDumps adds the groups of goroutines that changed in size, or that are held up. They are matched by their
// functions and not their lines, so that two versions of a program can be compared.
func compareDumps(document *report.Comparison, before, after *report.Dump) {
	var changes []*report.GroupChange
	byStack, heldUp := map[string]*report.GroupChange{}, map[*report.GroupChange]bool{}
	for _, side := range []*report.Dump{after, before} {
		for _, group := range side.Groups {
			if group.Role == report.RuntimeRole {
				continue
			}
			var functions []string
			for _, frame := range group.Stack {
				functions = append(functions, frame.Function)
			}
			key := strings.Join(functions, "\n")
			change := byStack[key]
			if change == nil {
				change = &report.GroupChange{Location: group.Location, Does: group.Does}
				byStack[key], changes = change, append(changes, change)
			}
			heldUp[change] = heldUp[change] || group.Role == report.RootRole || group.Role == report.VictimRole
			if side == before {
				change.Old += group.Count
				continue
			}
			change.New += group.Count
			if after.Dumps > 1 {
				change.Unmoved = new(*cmp.Or(change.Unmoved, new(0)) + group.Unmoved)
			}
		}
	}
	changes = slices.DeleteFunc(changes, func(c *report.GroupChange) bool { return c.Old == c.New && !heldUp[c] })
	size := func(c *report.GroupChange) int { return max(c.New-c.Old, c.Old-c.New) }
	slices.SortStableFunc(changes, func(a, b *report.GroupChange) int { return cmp.Compare(size(b), size(a)) })
	for _, change := range changes[:min(len(changes), maxGroupChanges)] {
		document.Groups = append(document.Groups, *change)
	}
	if len(changes) > maxGroupChanges {
		document.Notes = append(document.Notes, "Only the groups that changed most are listed.")
	}
	if after.Dumps > 1 {
		document.Notes = append(document.Notes,
			"The dumps are of one process. What grows is often the victims of a root that stays "+
				"the same: `schedscope diagnose` on both files names it.")
	}
}
