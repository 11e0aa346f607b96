package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// sites are places where goroutines stop, taken together.
type sites []*summary.Site

func (all sites) where(keep func(*summary.Site) bool) (some sites) {
	for _, site := range all {
		if keep(site) {
			some = append(some, site)
		}
	}
	return some
}

func (all sites) because(reasons ...summary.Reason) sites {
	return all.where(func(site *summary.Site) bool { return slices.Contains(reasons, site.Reason) })
}

func (all sites) merge(part func(*summary.Site) summary.Histogram) (merged summary.Histogram) {
	for _, site := range all {
		merged.Merge(part(site))
	}
	return merged
}

func (all sites) waits() summary.Histogram {
	return all.merge(func(site *summary.Site) summary.Histogram { return site.Wait })
}

func (all sites) turns() summary.Histogram {
	return all.merge(func(site *summary.Site) summary.Histogram { return site.Ran })
}

func (all sites) stuck() summary.Histogram {
	return all.merge(func(site *summary.Site) summary.Histogram { return site.Stuck.For })
}

// queue adds up the sites' queues. Where they overlap in time, Peak and Occupied are upper bounds.
func (all sites) queue() (sum summary.Queue) {
	for _, site := range all {
		sum.Peak += site.Queue.Peak
		sum.Total += site.Queue.Total
		sum.Occupied += site.Queue.Occupied
		sum.Busy += site.Queue.Busy
		sum.Lost += site.Queue.Lost
	}
	return sum
}

func (all sites) groups() (groups []*summary.Group) {
	for _, part := range partition(all, func(site *summary.Site) *summary.Group { return site.Group }) {
		groups = append(groups, part[0].Group)
	}
	return groups
}

func (all sites) wakes() (wakes []*summary.Wake) {
	for _, site := range all {
		wakes = append(wakes, site.Wakes...)
	}
	return wakes
}

// longest returns the site with the most waiting. There must be one.
func (all sites) longest() *summary.Site {
	return slices.MaxFunc(all, func(a, b *summary.Site) int { return cmp.Compare(a.Queue.Total, b.Queue.Total) })
}

// busiest returns the site with the most stops. There must be one.
func (all sites) busiest() *summary.Site {
	return slices.MaxFunc(all, func(a, b *summary.Site) int { return cmp.Compare(a.Ran.Count, b.Ran.Count) })
}

// mainWake returns the edge that ended most of the waiting, or nil if no goroutine ended any.
func (all sites) mainWake() *summary.Wake {
	wakes := all.wakes()
	if len(wakes) == 0 {
		return nil
	}
	return slices.MaxFunc(wakes, func(a, b *summary.Wake) int { return cmp.Compare(a.Wait, b.Wait) })
}

func population(groups []*summary.Group) (goroutines int) {
	for _, group := range groups {
		goroutines += group.Count
	}
	return goroutines
}

// atOnce counts the goroutines that take part at any one time: for each group, the most at one site.
func (all sites) atOnce() (goroutines int) {
	for _, part := range partition(all, func(site *summary.Site) *summary.Group { return site.Group }) {
		goroutines += slices.MaxFunc(part, func(a, b *summary.Site) int { return cmp.Compare(a.Queue.Peak, b.Queue.Peak) }).Queue.Peak
	}
	return goroutines
}

func (s *study) lineOf(site *summary.Site) summary.Frame { return s.blame(site.Group, site.Stack) }

// byLine puts together the sites that one line of the user's leads to.
func (s *study) byLine(all sites) []sites { return partition(all, s.lineOf) }

// occupied is the time for which any of the sites had a waiter, at most.
func (s *study) occupied(all sites) time.Duration { return min(all.queue().Occupied, s.Run.Duration) }

// winnable is the share of the run that would be saved if the waiters had used the Ps that idled beside them.
func (s *study) winnable(all sites) float64 { return s.ofRun(s.occupied(all)) * idleShare(all.queue()) }

func idleShare(queue summary.Queue) float64 { return ratio(queue.Lost, queue.Lost+queue.Busy) }

// sentFirst reports whether the waits at a site follow a send that is earlier in the code. A server's wait
// follows a send too, but one from the pass before. One request can take a few waits: net/http's takes two.
func sentFirst(site *summary.Site) bool {
	return 3*site.Requests >= site.Ran.Count && site.Requests > 0 && notAfter(site.Request, site.Stack)
}

// notAfter reports whether, in the innermost call that two stacks share, a is on b's line or before it.
func notAfter(a, b summary.Stack) bool {
	i, j, ok := a.Fork(b)
	return ok && a[i].Line <= b[j].Line
}
