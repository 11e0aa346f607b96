package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const stages = `
func call() {
	requests <- r
	<-r.done // ask
}
func stage() {
	for r := range requests {
		time.Sleep(d) // slow
		close(r.done) // answer
	}
}
func worker() {
	for job := range jobs { // idle
	}
}
func borrow() {
	c := <-pool // take
	c.Query() // use
	pool <- c // give
}`

// queueAt has 20 goroutines wait at a line for one that sleeps all the time.
func queueAt(t *testing.T, line string) (*scene, *summary.Wake) {
	s := newScene(t, stages)
	s.Busy = 10 * ms
	s.stops(s.main, summary.Sleep, "time.Sleep @slow", 500, 5*us, 2*ms)
	return s, s.wakes(s.stops(s.group(20), summary.Receive, line, 500, 5*us, 38*ms), s.main, "@answer")
}

func TestSerialStagePointsAtWhatTheStageDoes(t *testing.T) {
	s, _ := queueAt(t, "@ask")
	f := s.finds(report.High, "serial-stage", "@slow")
	mentions(t, f.Summary, "About 19 goroutines", "sleeps")
	s.relates(f, "waits at", "@ask")
}

func TestWorkersWithNoWorkAreNoQueue(t *testing.T) {
	s, _ := queueAt(t, "@idle")
	s.isHealthy()
}

func TestAStageThatAnswersInBatchesIsFine(t *testing.T) {
	s, wake := queueAt(t, "@ask")
	wake.Runs = wake.Count / 20
	s.isHealthy()
}

func TestOnlyANarrowPoolIsASerialStage(t *testing.T) {
	pool := func(slots int) *scene {
		s := newScene(t, stages)
		s.Busy = 10 * ms
		clients := s.group(60)
		s.wakes(s.stops(clients, summary.Receive, "@take", 200*slots, 5*us, 100*ms), clients, "@give")
		s.stops(clients, summary.Sleep, "time.Sleep lib.Query @use", 200*slots, 5*us, 5*ms)
		return s
	}
	mentions(t, pool(2).finds(report.Medium, "serial-stage", "@take").Summary, "2 slots")
	pool(16).isHealthy()
}
