package rules

import (
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

func blockedInSyscalls(t *testing.T, goroutines int, each time.Duration) *scene {
	s := newScene(t, "func open() {\nos.Open(name) // open\n}")
	s.stops(s.group(goroutines), summary.Syscall, "syscall.openat os.Open @open", goroutines, 0, each).Queue.Peak = goroutines
	s.PeakSyscalls = goroutines
	return s
}

func TestSyscallThreads(t *testing.T) {
	mentions(t, blockedInSyscalls(t, 200, 400*ms).finds(report.High, "syscall-threads", "@open").Summary, "200 goroutines", "os.Open")
}

func TestSyscallsThatHoldNoThreadsToSpeakOf(t *testing.T) {
	blockedInSyscalls(t, 200, 2*ms).isHealthy()
	blockedInSyscalls(t, 16, 400*ms).isHealthy()

	s := blockedInSyscalls(t, 100, 400*ms)
	s.Procs = 64
	s.isHealthy()
}
