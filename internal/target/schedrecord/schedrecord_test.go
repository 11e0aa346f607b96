package schedrecord

import "testing"

func TestRecordsAmongAProgramsOutput(t *testing.T) {
	const (
		first  = "SCHED 0ms: gomaxprocs=8 idleprocs=7 threads=2 idlethreads=0 runqueue=0 [0 0 0 0 0 0 0 0]\n"
		second = "SCHED 9ms: gomaxprocs=2 idleprocs=0 threads=5 idlethreads=1 runqueue=3 [ 4 0 ] schedticks=[ 7 8 ]\r\n"
		own    = "config gomaxprocs=64\n"
		torn   = "SCHED 12ms: gomaxprocs=215 items done\n"
	)
	output := []byte(first + own + "working" + second + torn)
	if procs, records := LastProcs(output); procs != 2 || records != 2 {
		t.Errorf("got %d Ps in %d records", procs, records)
	}
	if got := string(Strip(output)); got != own+"working"+torn {
		t.Errorf("stripped to %q", got)
	}
	if HasPiece([]byte(own)) || !HasPiece([]byte(" runqueue=3 [4 0]\n")) {
		t.Error("the program's own line and the end of a torn record were not told apart")
	}
}
