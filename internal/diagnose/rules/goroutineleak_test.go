package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const leaky = `
func fetch() {
	lib.Dial(url) // dial
	<-results // wait
}`

func steadily(site *summary.Site) *summary.Site {
	for period := range site.Stuck.Born {
		site.Stuck.Born[period] = site.Stuck.For.Count / summary.Periods
	}
	return site
}

func TestALeakInALibraryIsTracedToTheUsersCall(t *testing.T) {
	s := newScene(t, leaky)
	readers := s.group(300, "lib.connect")
	readers.Parent = s.group(300, "lib.Dial @dial")
	steadily(s.sticks(readers, summary.Select, "lib.readLoop", 300, 500*ms))
	mentions(t, s.finds(report.High, "goroutine-leak", "@dial").Summary, "300 goroutines", "lib.readLoop")
}

func TestParkedGoroutinesThatAreNoLeak(t *testing.T) {
	s := newScene(t, leaky)
	s.sticks(s.group(300), summary.Receive, "@wait", 300, 900*ms).Stuck.Born[0] = 300 // a pool
	steadily(s.sticks(s.group(300), summary.Sleep, "time.Sleep @wait", 300, 500*ms))
	steadily(s.sticks(s.group(300), summary.Receive, "@wait", 300, 500*ms)).Wait = times(100, 450*ms) // a backlog
	s.isHealthy()
}
