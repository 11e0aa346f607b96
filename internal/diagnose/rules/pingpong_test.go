package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// relay has two goroutines that switch 200,000 times a second, with that percentage of the CPU in the scheduler.
func relay(t *testing.T, scheduler int) *scene {
	s := newScene(t, `
func produce() {
	out <- next() // send
}
func consume() {
	use(<-out) // receive
}`)
	consumer := s.group(1)
	s.wakes(s.stops(consumer, summary.Receive, "runtime.chanrecv1 @receive", 100_000, 3*us, 5*us), s.main, "@send")
	s.wakes(s.stops(s.main, summary.Send, "runtime.chansend1 @send", 100_000, 3*us, 5*us), consumer, "@receive")
	s.burns(nil, "runtime.schedule runtime.park_m", scheduler)
	s.burns(s.main, "@send", 100-scheduler)
	return s
}

func TestPingPongPointsAtTheSender(t *testing.T) {
	s := relay(t, 15)
	f := s.finds(report.Medium, "ping-pong", "@send")
	mentions(t, f.Summary, "2 goroutines", "200,000 times")
	if len(f.Chain) != 2 || f.Chain[1].Line != s.frame("@receive").Line || f.Try["GOMAXPROCS"] != "1" {
		t.Errorf("chain %+v, try %v", f.Chain, f.Try)
	}
}

func TestSwitchingOftenIsFineIfItIsCheap(t *testing.T) {
	relay(t, 4).isHealthy()
}

func TestGoroutinesThatOverlapMustLoseMore(t *testing.T) {
	s := relay(t, 15)
	s.Busy = 1900 * ms
	s.isHealthy()

	s = relay(t, 50)
	s.Busy = 1900 * ms
	if f := s.finds(report.High, "ping-pong", "@send"); f.Try != nil {
		t.Errorf("suggests %v to a program that uses both Ps", f.Try)
	}
}

func TestALockedThreadExplainsItsPingPong(t *testing.T) {
	s := relay(t, 30)
	s.burns(nil, "runtime.stoplockedm runtime.schedule", 10)
	locked := s.Groups[1]
	locked.ThreadHandoffs, locked.HandoffTime = 95_000, 800*ms
	s.main.ThreadHandoffs = 5_000 // by chance
	f := s.finds(report.High, "locked-thread", "@receive")
	s.relates(f, "woken by", "@send")
	mentions(t, f.Evidence[len(f.Evidence)-1], "ping-pong")
}

func TestALockedThreadThatIsSeldomWokenIsFine(t *testing.T) {
	s := newScene(t, "func render() {\nruntime.LockOSThread()\n<-frames // wait\n}")
	s.stops(s.main, summary.Receive, "@wait", 60, ms, 15*ms)
	s.main.ThreadHandoffs, s.main.HandoffTime = 60, 3*ms
	s.isHealthy()
}

func TestOnePIsNotOfferedWhenMuchElseRuns(t *testing.T) {
	s := relay(t, 50)
	s.stops(s.group(10_000), summary.Sleep, "time.Sleep @receive", 300_000, us, 10*ms)
	if f := s.finds(report.Medium, "ping-pong", "@send"); f.Try != nil {
		t.Errorf("suggests %v for a ring that is a part of the program", f.Try)
	}
}
