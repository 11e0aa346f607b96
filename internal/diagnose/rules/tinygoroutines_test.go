package rules

import (
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

func fanOut(t *testing.T, creation string, work time.Duration) (*scene, *summary.Group) {
	s := newScene(t, `
func spawn(f func()) {
	go f() // go
}
func each() {
	for i := range items {
		spawn(func() { items[i]++ }) // loop
	}
}`)
	group := s.group(300_000, creation)
	group.Work, group.Ended = times(300_000, work), 300_000
	s.burns(s.main, "runtime.newproc @go @loop", 50)
	s.burns(group, "@loop", 50)
	return s, group
}

func TestTinyGoroutinesPointAtTheLoopAndNotItsHelper(t *testing.T) {
	s, _ := fanOut(t, "@go @loop", 300)
	s.relates(s.finds(report.High, "tiny-goroutines", "@loop"), "go statement", "@go")
}

func TestGoroutinesThatAreNotTiny(t *testing.T) {
	s, _ := fanOut(t, "@go @loop", 50*us)
	s.isHealthy()

	s, _ = fanOut(t, "net/http.(*connReader).startBackgroundRead @loop", 300)
	s.isHealthy()

	s, waiters := fanOut(t, "@go @loop", 300)
	s.stops(waiters, summary.Sleep, "time.Sleep @loop", 300_000, 200, 5*ms)
	s.isHealthy()
}
