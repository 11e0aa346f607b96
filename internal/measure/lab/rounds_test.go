package lab

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
)

func inProcess(_ context.Context, _ job, v variant) (reading, error) { return v.run() }

func plan(rounds int) trial.Plan { return trial.Plan{Config: pairedTest(0.05).Config, Runs: rounds} }

func fixed(name string, value float64, err error) variant {
	return variant{
		name: name, measure: seconds("each"),
		run: func() (reading, error) { return reading{Value: value}.with(allocations, 3), err },
	}
}

func slowAndFast(variants ...variant) *experiment {
	return &experiment{
		claim:    claim{text: "Slow takes %s as long.", of: cell{row: "slow"}, over: cell{row: "fast"}, atLeast: 2},
		variants: func(setup) []variant { return variants },
	}
}

func TestASkipLeavesTheOtherVariants(t *testing.T) {
	tries := 0
	refusedLater := variant{name: "crowd", measure: seconds("each"), run: func() (reading, error) {
		if tries++; tries == 3 {
			return reading{}, fmt.Errorf("dup: %w", syscall.EMFILE)
		}
		return reading{Value: 1}, nil
	}}
	e := slowAndFast(refusedLater, variant{name: "numa", skip: "One node."}, fixed("slow", 10, nil), fixed("fast", 1, nil))
	got, err := e.measure(t.Context(), setup{}, plan(8), inProcess)
	if err != nil || got.Status != report.ClaimHolds || got.Claim != "Slow takes at least 2 times as long." {
		t.Fatalf("got %+v, %v", got, err)
	}
	if row := got.Rows[0]; row.Skipped != string(fewDescriptors) || row.Sample != nil || tries != 3 {
		t.Errorf("after %d tries the refused row is %+v", tries, row)
	}
	if row := got.Rows[2]; len(row.Runs) != 8 || row.Median != 10 || row.Interval == nil || len(row.Secondary) != 1 ||
		row.Secondary[0].Median != 3 {
		t.Errorf("the measured row is %+v", row)
	}
}

func TestAClaimOnASkippedRowIsSkipped(t *testing.T) {
	got, err := slowAndFast(fixed("slow", 10, nil), fixed("fast", 0, oneProc)).measure(t.Context(), setup{},
		plan(8), inProcess)
	if err != nil || got.Status != report.ClaimSkipped || got.Reason != string(oneProc) || got.Rows[0].Median != 10 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFaultIsNoSkip(t *testing.T) {
	got, err := slowAndFast(fixed("slow", 10, errNoWork), fixed("fast", 1, nil)).measure(t.Context(), setup{},
		plan(8), inProcess)
	if !errors.Is(err, errNoWork) || !strings.HasPrefix(got.Reason, "It broke: slow") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnInterruptIsNoFault(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(interrupt.ErrInterrupted)
	got, err := slowAndFast(fixed("slow", 0, context.Canceled)).measure(ctx, setup{}, plan(8), inProcess)
	if !errors.Is(err, interrupt.ErrInterrupted) || got.Reason != interruptedReason {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCrashes(t *testing.T) {
	for stderr, want := range map[string]skip{
		"runtime: failed to create new OS thread (have 40 already; errno=11)":  fewThreads,
		"runtime/cgo: pthread_create failed: Resource temporarily unavailable": fewThreads,
		"runtime: epollcreate failed with 24":                                  fewDescriptors,
		"fatal error: runtime: out of memory":                                  littleMemory,
		"panic: index out of range":                                            "",
	} {
		if got := skipReason(crashError("exit status 2", []byte(stderr))); got != string(want) {
			t.Errorf("%q gives %q, want %q", stderr, got, want)
		}
	}
}
