package waitgraph

import "github.com/schedscope/schedscope/internal/diagnose/dump"

func (g *graph) compareWithEarlier() {
	if g.earlier == nil {
		return
	}
	shapes, counts, keyByID := map[*dump.Trace]*shape{}, map[string]int{}, map[int64]string{}
	// added is how many more goroutines begin in each function than did in the first dump.
	added := map[string]int{}
	for _, member := range g.earlier.Goroutines {
		if shapes[member.Trace] == nil {
			shapes[member.Trace] = shapeOf(member.Trace)
		}
		s := shapes[member.Trace]
		counts[s.key] += member.Count
		added[s.outermost()] -= member.Count
		keyByID[member.ID] = s.key
	}
	alike := map[string]int{}
	for _, gr := range g.groups {
		alike[gr.key] += gr.count
		added[gr.outermost()] += gr.count
	}
	before, now := requestsOf(g.earlier), requestsOf(g.latest)
	hasIDs := !g.earlier.Grouped && !g.latest.Grouped
	joined := map[string]bool{}
	for _, gr := range g.groups {
		gr.earlier, gr.alike = counts[gr.key], alike[gr.key]
		for _, member := range gr.members {
			key, existed := keyByID[member.ID]
			nextRequest := before[member.ID] != 0 && now[member.ID] != 0 && before[member.ID] != now[member.ID]
			if hasIDs && key == gr.key && !nextRequest {
				gr.unmoved++
			}
			if gr.endpoint != "" || hasIDs && !existed || !hasIDs && added[gr.outermost()] > 0 {
				joined[gr.key] = true
			}
		}
	}
	for _, gr := range g.groups {
		gr.joined = joined[gr.key]
	}
}

// requestsOf tells apart the requests that one connection's goroutine serves, by the goroutine that net/http
// starts for each to watch the connection.
func requestsOf(d *dump.Dump) map[int64]int64 {
	watchers := map[int64]int64{}
	for i := range d.Goroutines {
		if member := &d.Goroutines[i]; member.Creator.Is("net/http.(*connReader).startBackgroundRead") {
			watchers[member.Parent] = max(watchers[member.Parent], member.ID)
		}
	}
	return watchers
}

func (s *shape) outermost() string {
	if len(s.stack) == 0 {
		return ""
	}
	return s.stack[len(s.stack)-1].Function
}

// lasting reports whether any has been seen to stay. A long-lived worker may also be at one line twice by chance.
func (gr *group) lasting() bool { return gr.minutes > 0 || gr.unmoved > 0 || gr.leaked }

// grew reports whether new goroutines have come, and nearly all from before are still there.
func (gr *group) grew() bool {
	stayed := gr.members[0].ID == 0 || 10*gr.unmoved >= 9*gr.earlier
	return gr.earlier > 0 && gr.alike > gr.earlier && gr.joined && stayed
}
