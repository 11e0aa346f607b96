package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

func starvedServer(t *testing.T) *scene {
	s := hogged(t)
	server := s.group(4)
	s.stops(server, summary.Network, "net.(*conn).Read @read", 100, 20*us, 5*ms)
	server.Delay.AddN(150*ms, 20)
	server.BehindCPUBound = 20
	return s
}

func TestTurnsThatTheSystemStretchedAreNoHogs(t *testing.T) {
	s := starvedServer(t)
	s.cpuTime = s.Busy
	s.finds(report.High, "run-queue", "@go")
	if notes := strings.Join(s.apply().Notes, "\n"); strings.Contains(notes, "other processes") {
		t.Errorf("a quiet machine is blamed: %s", notes)
	}

	s.cpuTime = s.Busy / 10
	s.isHealthy()
	out := s.apply()
	mentions(t, strings.Join(out.Notes, "\n"), "only 11% of the CPU time", "other processes")
	for _, kind := range []string{"run-queue", "lock-contention", "serial-stage"} {
		if !slices.Contains(out.Unchecked, kind) {
			t.Errorf("%s is ruled out on a starved run: %v", kind, out.Fine)
		}
	}
}

func TestMorePsThanCoresIsNoBusyNeighbour(t *testing.T) {
	s := starvedServer(t)
	s.Procs, s.Cores, s.Busy, s.cpuTime = 8, 2, 8*s.Duration, 2*s.Duration
	s.main.Running = 6 * s.Duration
	notes := strings.Join(s.apply().Notes, "\n")
	mentions(t, notes, "GOMAXPROCS is 8 on 2 cores")
	if strings.Contains(notes, "other processes") {
		t.Errorf("a quiet machine is blamed: %s", notes)
	}
}

func TestAStretchedDelayIsGradedLowerButReportedAsSeen(t *testing.T) {
	s := allocating(t, 10, 2*leastCycles, 200e6)
	s.main.Assists = times(40, 30*ms)
	s.stops(s.main, summary.Network, "net.(*conn).Read @use", 1000, 100*us, ms)
	s.finds(report.Medium, "gc-pressure", "@big")

	s.main.Running, s.cpuTime = s.Busy, s.Busy/4
	mentions(t, s.finds(report.Low, "gc-pressure", "@big").Summary, "30 ms at p99")
}

func TestTimeInSyscallsIsNotOwedByTheSystem(t *testing.T) {
	s := newScene(t, "")
	s.main.Running, s.cpuTime = s.Busy/2, s.Busy/2
	if notes := strings.Join(s.apply().Notes, "\n"); strings.Contains(notes, "other processes") {
		t.Errorf("a quiet machine is blamed: %s", notes)
	}
}

func TestAnIdleProgramIsHealthyWithACaveat(t *testing.T) {
	s := newScene(t, "")
	s.Busy = ms
	s.isHealthy()
	mentions(t, strings.Join(s.apply().Notes, "\n"), "nearly idle")
}

func TestALockDelayThatTheSystemAccountsForIsNoFinding(t *testing.T) {
	s := newScene(t, store)
	peers := s.group(4)
	s.wakes(s.stops(peers, summary.Lock, "sync.(*Mutex).Lock @get", 10, ms, 12*ms), peers, "sync.(*Mutex).Unlock @got")
	s.finds(report.Medium, "lock-contention", "@get")

	s.main.Running, s.cpuTime = s.Busy, s.Busy/4
	if findings := s.apply().Findings; len(findings) > 0 {
		t.Errorf("got %+v", findings)
	}
}
