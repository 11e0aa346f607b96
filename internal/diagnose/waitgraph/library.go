package waitgraph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// startsOf returns the user's calls that may have started a group which has only a library's frames.
// Those that leave something open come first.
func (g *graph) startsOf(gr *group) []held.Start {
	if gr.system || len(gr.stack) == 0 || slices.ContainsFunc(gr.stack, g.isUsers) ||
		gr.creator.File != "" && g.isUsers(gr.creator) {
		return nil
	}
	var starts []held.Start
	outermost := len(gr.stack) - 1
	if entry := gr.places[outermost].Func; entry != nil {
		starts = g.program.StartsOf(entry)
	}
	// Of the goroutines of net and net/http, only the reader of an idle connection says that something is left open.
	frame := gr.stack[outermost]
	keptAlive := frame.Is("net/http.(*persistConn).readLoop") && gr.wait.kind == onNetwork
	if len(starts) == 0 && (keptAlive || !frame.Is("net.", "net/")) {
		starts = g.program.StartsIn(frame.Package())
	}
	leaves := func(start held.Start) bool { return start.LeftOpen.Func != nil }
	return append(slices.DeleteFunc(slices.Clone(starts), func(start held.Start) bool { return !leaves(start) }),
		slices.DeleteFunc(starts, leaves)...)
}

// findLeftOpen reports a library's goroutines that outlive the call which started them, if that call can return
// without closing what they belong to.
func (g *graph) findLeftOpen() {
	var starts []held.Start
	started := map[held.Start][]*group{}
	for _, gr := range largestFirst(g.groups) {
		if gr.role != "" || gr.count < crowd || gr.wait.kind == running {
			continue
		}
		if found := g.startsOf(gr); len(found) > 0 && found[0].LeftOpen.Func != nil && g.outlive(gr, found) {
			if started[found[0]] == nil {
				starts = append(starts, found[0])
			}
			started[found[0]] = append(started[found[0]], gr)
		}
	}
	for _, start := range starts {
		roots := started[start]
		d := g.newDraft(GoroutineLeak, report.Medium, roots, nil)
		if d.Lasting = roots[0].grew(); d.Lasting {
			d.Severity = report.High
		}
		d.Location = g.locatePlace(start.Place)
		d.Summary = fmt.Sprintf("This call starts goroutines in %s, and %s does not always close %s. %s are left.",
			roots[0].stack[len(roots[0].stack)-1].Package(), units.Function(d.Location.Function), start.Handle,
			units.Count(total(roots)))
		d.Fix = fmt.Sprintf("Close or stop %s once it is no longer needed, on every way out, or make one and share it.",
			start.Handle)
		if roots[0].stack.Has("net/http.(*persistConn).") {
			d.Summary = fmt.Sprintf("%s makes a new http.Transport each time, and the old ones keep %s.",
				units.Function(d.Location.Function), units.Plural(total(roots), "idle connection"))
			d.Fix = "Make one Transport and share it, or call CloseIdleConnections with defer."
		}
		d.observe(report.FromSource, "line %d leaves it open. The leaked goroutines have no frame of the caller.",
			start.LeftOpen.Line)
		d.relate("leaves it open", g.locatePlace(start.LeftOpen))
		d.relate("they wait", g.locationOf(roots[0]))
		g.add(d)
	}
}

// outlive reports whether a crowd of a group belongs to no call that is under way, and is not what the program
// set up once. Starts are the calls that may have started them, the suspect first.
func (g *graph) outlive(gr *group, starts []held.Start) bool {
	suspect := starts[0].Func
	if g.earlier != nil && gr.unmoved == 0 && !g.latest.Grouped && !g.earlier.Grouped {
		return false
	}
	maybeSetUpOnce := g.latest.Grouped || startedByMain(gr) || startedTogether(gr.members)
	if maybeSetUpOnce && !suspect.ServesRequests() && !gr.grew() {
		return false
	}
	callers := map[*held.Func]bool{}
	for _, start := range starts {
		maps.Copy(callers, start.Func.Callers())
	}
	users := g.where(func(other *group) bool {
		return slices.ContainsFunc(other.places, func(at held.Place) bool { return callers[at.Func] })
	})
	inUse := total(users) * g.startedByEach(users, gr)
	return gr.count-inUse >= crowd || gr.grew() && gr.unmoved > inUse
}

// startedByEach estimates how many of a group one call starts: as many as each of its users has, if they agree.
func (g *graph) startedByEach(users []*group, gr *group) int {
	children := map[int64]int{}
	for _, member := range gr.members {
		children[member.Parent]++
	}
	each := children[gr.members[0].Parent]
	for parent, count := range children {
		if count != each || !slices.Contains(users, g.byID[parent]) {
			return 1
		}
	}
	return each
}

func startedByMain(gr *group) bool {
	return !slices.ContainsFunc(gr.members, func(member *dump.Goroutine) bool { return member.Parent != 1 })
}

// blameStart moves a finding on a library's goroutines to the user's call that starts them, if the source has one.
func (g *graph) blameStart(d *draft, gr *group) {
	starts := g.startsOf(gr)
	if len(starts) == 0 {
		return
	}
	waits := d.Location
	d.Location = g.locatePlace(starts[0].Place)
	d.Summary = "This call makes a library start goroutines. " + strings.Replace(d.Summary, " here", "", 1)
	d.observe(report.FromSource, "%s to them. They have no frame of the caller.",
		agreeing(len(starts), "call may lead", "calls may lead"))
	d.relate("they wait", waits)
	for _, start := range starts[1:min(len(starts), maxListed)] {
		d.relate("may start them too", g.locatePlace(start.Place))
	}
}
