package waitgraph

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
)

// These bound the size of a report.
const (
	maxGroups = 500
	maxIDs    = 10
	maxEdges  = 8
)

func (g *graph) roleOf(gr *group) report.Role {
	switch w := gr.wait; {
	case gr.role != "":
		return gr.role
	case gr.system:
		return report.RuntimeRole
	case w.kind <= inSyscall || w.woken:
		return report.ActiveRole
	case w.kind.hasHolder() || gr.endpoint != "":
		return report.WaitingRole
	case gr.at < 0, g.awaitsWork(gr), gr.stack.Has("internal/poll.(*FD).Accept"), gr.isMain() && !w.sends() && w.onPeer():
		return report.IdleRole
	}
	return report.WaitingRole
}

func (g *graph) list(dumps int) *report.Dump {
	listing := &report.Dump{Dumps: dumps, Reason: g.latest.Reason, Roles: []report.RoleCount{}, Groups: []report.StackGroup{}}
	roles, counts := map[*group]report.Role{}, map[report.Role]int{}
	for _, gr := range g.groups {
		roles[gr] = g.roleOf(gr)
		counts[roles[gr]] += gr.count
	}
	for _, role := range report.Roles {
		if counts[role] > 0 {
			listing.Roles = append(listing.Roles, report.RoleCount{Role: role, Count: counts[role]})
		}
	}
	groups := largestFirst(g.groups)
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Compare(slices.Index(report.Roles, roles[a]), slices.Index(report.Roles, roles[b]))
	})
	listing.GroupsDropped = max(0, len(groups)-maxGroups)
	groups = groups[:len(groups)-listing.GroupsDropped]
	for i, gr := range groups {
		listed := g.listGroup(gr)
		listed.ID, listed.Role = i+1, roles[gr]
		for _, e := range gr.edges {
			if to := slices.Index(groups, e.to); to >= 0 && len(listed.WaitsFor) < maxEdges && roles[gr] != report.IdleRole {
				listed.WaitsFor = append(listed.WaitsFor, report.Wait{Group: to + 1, Basis: e.basis})
			}
		}
		listing.Groups = append(listing.Groups, listed)
	}
	return listing
}

func (g *graph) listGroup(gr *group) report.StackGroup {
	listed := report.StackGroup{
		Count: gr.count, Unmoved: gr.unmoved, Does: doing(gr), Minutes: gr.minutes,
		Location: g.locationOf(gr), Endpoint: gr.endpoint, Stack: []report.Location{},
	}
	if g.earlier != nil && gr.alike == gr.count {
		listed.Earlier = &gr.earlier
	}
	if gr.creator.File != "" {
		listed.CreatedBy = g.tree.Locate(gr.creator)
	}
	for _, hold := range gr.holds {
		if name := holdName(hold); !slices.Contains(listed.Holds, name) {
			listed.Holds = append(listed.Holds, name)
		}
	}
	for _, member := range gr.members[:min(len(gr.members), maxIDs)] {
		if member.ID != 0 {
			listed.Goroutines = append(listed.Goroutines, member.ID)
		}
	}
	for _, frame := range gr.stack {
		listed.Stack = append(listed.Stack, g.tree.Locate(frame))
	}
	return listed
}
