package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const timers = `
func route() {
	ctx, cancel := context.WithTimeout(ctx, d) // make
	lookUp(ctx) // work
	cancel() // stop
}
func await() {
	for !done.Load() {
		time.Sleep(tiny) // poll
	}
}
func pace() {
	for more() {
		send()
		time.Sleep(tiny) // pace
	}
}`

func TestMakingTimersIsChargedWithStoppingThem(t *testing.T) {
	s := newScene(t, timers)
	s.burns(s.main, "runtime.mallocgc time.AfterFunc context.WithTimeout @make", 30)
	s.burns(s.main, "time.(*Timer).Stop context.WithDeadlineCause.func3 @stop", 10)
	s.burns(s.main, "@work", 60)
	mentions(t, s.finds(report.High, "timer-churn", "@make").Summary, "40% of the CPU")

	s.burns(s.main, "@work", 900)
	s.isHealthy()
}

func TestOnlySleepsThatPollAreChurn(t *testing.T) {
	sleeping := func(line string, wakes int) *scene {
		s := newScene(t, timers)
		s.Busy, s.SchedulerTime = 10*ms, 40*ms
		s.stops(s.main, summary.Sleep, "time.Sleep "+line, wakes, us, ms)
		return s
	}
	sleeping("@poll", 900).finds(report.Medium, "timer-churn", "@poll")
	sleeping("@poll", 50).isHealthy()
	sleeping("@pace", 900).isHealthy()
}
