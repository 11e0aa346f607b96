package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

func hogged(t *testing.T) *scene {
	s := newScene(t, `
func batch() {
	go crunch() // go
}
func crunch() {
	hash() // hot
}
func answer() {
	conn.Read(b) // read
	<-ticker.C // tick
}`)
	s.Busy = 2 * s.Duration
	hogs := s.group(32, "@go")
	s.stops(hogs, summary.Preempted, "@hot", 190, 10*ms, 0)
	hogs.Delay, hogs.BehindCPUBound = times(32, 300*ms), 32
	return s
}

func TestALongRunQueueAloneIsHealthy(t *testing.T) {
	hogged(t).isHealthy()
}

func TestRunQueueNamesTheHogsAndThenTheVictims(t *testing.T) {
	s := hogged(t)
	server := s.group(4)
	s.stops(server, summary.Network, "net.(*conn).Read @read", 100, 20*us, 5*ms)
	server.Delay.AddN(150*ms, 20)
	s.isHealthy() // the operating system can do that too

	server.BehindCPUBound = 20
	f := s.finds(report.High, "run-queue", "@go")
	s.relates(f, "victim", "@read")
	s.relates(f, "computes at", "@hot")
}

func TestOnlyAQuickTimerMindsBeingHeld(t *testing.T) {
	s := hogged(t)
	tick := s.stops(s.group(1), summary.Receive, "@tick", 10, 20*us, 100*ms)
	tick.TimerLateness = times(10, 18*ms)
	s.isHealthy()

	tick.Wait, tick.TimerLateness = times(50, 19*ms), times(50, 18*ms)
	s.finds(report.Medium, "run-queue", "@go")
}

func TestCollectingAChildsOutputIsInNoHurry(t *testing.T) {
	s := hogged(t)
	copier := s.group(4)
	s.stops(copier, summary.Network, "os.(*File).Read io.Copy os/exec.(*Cmd).writerDescriptor.func1", 100, 20*us, 5*ms)
	copier.Delay.AddN(150*ms, 20)
	copier.BehindCPUBound = 20
	s.isHealthy()
}

func TestOneBusyGoroutineBesideAPollerIsLow(t *testing.T) {
	s := hogged(t)
	s.Groups[1].Count = 1
	poller := s.group(1)
	s.stops(poller, summary.Sleep, "time.Sleep @tick", 50, 20*us, 10*ms)
	poller.Delay.AddN(30*ms, 10)
	poller.BehindCPUBound = 10
	mentions(t, s.finds(report.Low, "run-queue", "@go").Fix, "a limit on them won't help")

	s.stops(poller, summary.Network, "net.(*conn).Read @read", 100, 20*us, 5*ms)
	s.finds(report.Medium, "run-queue", "@go")
}
