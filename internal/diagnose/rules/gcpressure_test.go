package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

func allocating(t *testing.T, collecting, cycles int, bytes uint64) *scene {
	s := newScene(t, "func page() {\nb := make([]byte, n) // big\nuse(b) // use\n}")
	s.GC = summary.GC{Cycles: cycles, Allocated: bytes}
	s.burns(nil, "runtime.gcDrain runtime.gcBgMarkWorker", collecting)
	s.burns(s.main, "runtime.mallocgc runtime.makeslice @big", 10)
	s.burns(s.main, "@use", 90-collecting)
	return s
}

func TestGCPressure(t *testing.T) {
	if f := allocating(t, 30, 20, 200e6).finds(report.High, "gc-pressure", "@big"); f.Try["GOGC"] == "" {
		t.Error("nothing to try")
	}
	allocating(t, 7, 180, 1e9).finds(report.Medium, "gc-pressure", "@big")
}

func TestOrdinaryGarbageIsFine(t *testing.T) {
	s := allocating(t, 17, 20, 200e6)
	s.burns(nil, "runtime.gcDrainMarkWorkerIdle runtime.gcBgMarkWorker", 80)
	s.isHealthy()
}

func TestAssistsCountOnlyAgainstThoseInAHurry(t *testing.T) {
	s := allocating(t, 10, 5, 200e6)
	s.main.Assists = times(40, 30*ms)
	s.isHealthy()

	s.stops(s.main, summary.Network, "net.(*conn).Read @use", 1000, 100*us, ms)
	mentions(t, s.finds(report.Medium, "gc-pressure", "@big").Summary, "30 ms at p99")
}

func TestAnAssistFarLongerThanACycleIsNotTheCollectorsDoing(t *testing.T) {
	s := allocating(t, 2, 40, 200e6)
	s.main.Assists = times(40, 30*ms)
	s.stops(s.main, summary.Network, "net.(*conn).Read @use", 1000, 100*us, ms)
	s.isHealthy()
}

func TestAllocationThatIsSpreadOutLeadsWithTheSetting(t *testing.T) {
	mentions(t, allocating(t, 30, 20, 200e6).finds(report.High, "gc-pressure", "@big").Fix, "Allocate less at main.go")

	s := newScene(t, "func page() {\na() // a\nb() // b\nc() // c\nd() // d\n}")
	s.GC = summary.GC{Cycles: 20, Allocated: 200e6}
	s.burns(nil, "runtime.gcDrain runtime.gcBgMarkWorker", 30)
	for i, line := range []string{"@a", "@b", "@c", "@d"} {
		s.burns(s.main, "runtime.mallocgc "+line, 19-i)
	}
	mentions(t, s.finds(report.High, "gc-pressure", "@a").Fix, "spread over many lines", "GOGC=400")
}
