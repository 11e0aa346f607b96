package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const loops = `
func idle() {
	for {
		select { // poll
		case job := <-jobs:
			handle(job) // serve
		default:
		}
	}
}
func work() {
	for {
		select { // check
		case <-ctx.Done():
			return
		default:
			sum += step(sum) // step
		}
	}
}
func yield() {
	for !ready.Load() {
		runtime.Gosched() // yield
	}
}
func drain() {
	for {
		select { // receive
		case v, ok := <-in:
			use(v, ok)
		case <-done:
			return
		}
	}
}
func fill() {
	in <- 1 // send
}`

func TestSpinOnDefault(t *testing.T) {
	s := newScene(t, loops)
	s.burns(s.main, "runtime.chanrecv runtime.selectnbrecv @poll", 80)
	s.burns(s.main, "@serve", 20)
	f := s.finds(report.High, "spin", "@poll")
	mentions(t, f.Summary, "main.idle", "80%")
	mentions(t, f.Fix, "default")
}

func TestALoopThatMostlyServesDoesNotSpin(t *testing.T) {
	s := newScene(t, loops)
	s.burns(s.main, "runtime.selectnbrecv @poll", 20)
	s.burns(s.main, "@serve", 80)
	s.isHealthy()
}

func TestCheckingAContextBetweenStepsIsNoSpin(t *testing.T) {
	s := newScene(t, loops)
	s.burns(s.main, "runtime.selectnbrecv @check", 70)
	s.burns(s.main, "@step", 30)
	s.isHealthy()
}

func TestSpinOnGoschedIsChargedTheSchedulersTime(t *testing.T) {
	s := newScene(t, loops)
	s.stops(s.main, summary.Yielded, "runtime.Gosched @yield", 2_000_000, 100, 0)
	s.burns(nil, "runtime.schedule runtime.gosched_m runtime.mcall", 100)
	mentions(t, s.finds(report.High, "spin", "@yield").Summary, "100%")
}

func TestTheRuntimesOwnYieldsAreNoSpin(t *testing.T) {
	s := newScene(t, loops)
	s.stops(s.main, summary.Yielded, "runtime.goschedguarded runtime.mallocgc @yield", 2_000_000, 100, 0)
	s.burns(nil, "runtime.gosched_m", 100)
	s.isHealthy()
}

func TestPreemptionsStandInForSamples(t *testing.T) {
	s := newScene(t, loops)
	s.stops(s.main, summary.Preempted, "runtime.selectnbrecv @poll", 90, 10*ms, 0)
	s.finds(report.Medium, "spin", "@poll") // an estimate is never high
}

func TestReceivingWhatNobodySendsIsASpin(t *testing.T) {
	s := newScene(t, loops)
	s.burns(s.main, "runtime.selectgo @receive", 100)
	mentions(t, s.finds(report.High, "spin", "@receive").Fix, "closed")

	s.burns(s.group(1), "runtime.chansend @send", 60)
	s.isHealthy()
}
