package model

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
)

// Sites are places where goroutines stop, taken together.
type Sites []*summary.Site

// Where returns those that keep accepts.
func (all Sites) Where(keep func(*summary.Site) bool) (some Sites) {
	for _, site := range all {
		if keep(site) {
			some = append(some, site)
		}
	}
	return some
}

// Because returns those with one of the reasons.
func (all Sites) Because(reasons ...summary.Reason) Sites {
	return all.Where(func(site *summary.Site) bool { return slices.Contains(reasons, site.Reason) })
}

// Set is for asking about many sites in turn.
func (all Sites) Set() map[*summary.Site]bool {
	set := make(map[*summary.Site]bool, len(all))
	for _, site := range all {
		set[site] = true
	}
	return set
}

func (all Sites) merge(part func(*summary.Site) summary.Histogram) (merged summary.Histogram) {
	for _, site := range all {
		merged.Merge(part(site))
	}
	return merged
}

// Waits has each wait that ended.
func (all Sites) Waits() summary.Histogram {
	return all.merge(func(site *summary.Site) summary.Histogram { return site.Wait })
}

// Runs has the run before each stop.
func (all Sites) Runs() summary.Histogram {
	return all.merge(func(site *summary.Site) summary.Histogram { return site.Ran })
}

// Stuck has each wait that never ended.
func (all Sites) Stuck() summary.Histogram {
	return all.merge(func(site *summary.Site) summary.Histogram { return site.Stuck.For })
}

// Sum adds up a count.
func (all Sites) Sum(count func(*summary.Site) int) (total int) {
	for _, site := range all {
		total += count(site)
	}
	return total
}

// Queue adds up the sites' queues. Where they overlap in time, Peak and Occupied are upper bounds.
func (all Sites) Queue() (sum summary.Queue) {
	for _, site := range all {
		sum.Peak += site.Queue.Peak
		sum.Total += site.Queue.Total
		sum.Occupied += site.Queue.Occupied
		sum.Squared += site.Queue.Squared
	}
	return sum
}

// Groups lists whose they are.
func (all Sites) Groups() (groups []*summary.Group) {
	for _, same := range tally.Partition(all, func(site *summary.Site) *summary.Group { return site.Group }) {
		groups = append(groups, same[0].Group)
	}
	return groups
}

// Longest returns the site with the most waiting. There must be one.
func (all Sites) Longest() *summary.Site {
	return slices.MaxFunc(all, func(a, b *summary.Site) int { return cmp.Compare(a.Queue.Total, b.Queue.Total) })
}

// Busiest returns the site with the most stops. There must be one.
func (all Sites) Busiest() *summary.Site {
	return slices.MaxFunc(all, func(a, b *summary.Site) int { return cmp.Compare(a.Ran.Count, b.Ran.Count) })
}

// MainWake returns the edge that ended most of the waiting, or nil if no goroutine ended any.
func MainWake(sites ...*summary.Site) (main *summary.Wake) {
	for _, site := range sites {
		for _, wake := range site.Wakes {
			if main == nil || wake.Wait > main.Wait {
				main = wake
			}
		}
	}
	return main
}

// ByLine puts together the sites that one line of the user's leads to.
func (m *Model) ByLine(all Sites) []Sites { return tally.Partition(all, m.LineOf) }

// InFlight is how many goroutines wait at the sites at once, while any does.
func (m *Model) InFlight(all Sites) float64 {
	queue := all.Queue()
	return tally.Ratio(queue.Total, min(queue.Occupied, m.Run.Duration))
}

// SentFirst reports whether the waits at a site follow a send that is earlier in the code. A server's wait
// follows a send too, but one from the iteration before. One request can take a few waits: net/http's takes two.
func SentFirst(site *summary.Site) bool {
	if site.Requests == 0 || 3*site.Requests < site.Ran.Count {
		return false
	}
	i, j, ok := site.Request.Fork(site.Stack)
	return ok && site.Request[i].Line <= site.Stack[j].Line
}
