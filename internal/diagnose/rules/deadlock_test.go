package rules

import (
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const stalled = `
func publish() {
	mu.Lock()
	events <- e // send
	mu.Unlock()
}
func consume() {
	mu.Lock() // lock
}
func tick() {
	<-ticker.C // tick
}`

func standstill(t *testing.T) *scene {
	s := newScene(t, stalled)
	s.Duration, s.Busy = 10*time.Second, 0
	s.sticks(s.main, summary.Lock, "sync.(*Mutex).Lock @lock", 1, 9*time.Second)
	s.sticks(s.group(1), summary.Send, "@send", 1, 9*time.Second)
	return s
}

func TestDeadlockBlamesWhoeverBlocksWithTheLock(t *testing.T) {
	f := standstill(t).finds(report.High, "deadlock", "@send")
	mentions(t, f.Fix, "Release the lock")
	mentions(t, f.Chain[0].Does, "holding a lock")
}

func TestATickerMakesADeadlockOnlyProbable(t *testing.T) {
	s := standstill(t)
	s.sticks(s.group(1), summary.Receive, "@tick", 1, 9*time.Second)
	s.finds(report.Medium, "deadlock", "@send")
}

func TestWaitingForATimerIsNoDeadlock(t *testing.T) {
	s := newScene(t, stalled)
	s.Duration = 10 * time.Second
	s.sticks(s.main, summary.Receive, "@tick", 1, 9*time.Second)
	s.isHealthy()
}

func TestTheRuntimesWordHoldsHoweverShortTheRun(t *testing.T) {
	s := newScene(t, stalled)
	s.Duration, s.deadlocked = 50*ms, true
	s.sticks(s.main, summary.Send, "@send", 1, 49*ms)
	s.finds(report.High, "deadlock", "@send")
}
