package lab

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/report"
)

func TestMain(m *testing.M) {
	if !IsChild() {
		// The race detector otherwise holds each child for a second as it ends.
		_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
		os.Exit(m.Run())
	}
	if err := ServeChild(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

// heavy rows have more goroutines than the race detector can afford. Each has a smaller twin.
func heavy(row string) bool {
	sizes := []string{"100,000", "50,000", "10,000", "behind 64"}
	return slices.ContainsFunc(sizes, func(size string) bool { return strings.Contains(row, size) })
}

func withRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

const tooHeavy = "Too heavy for a test."

// maySkip reports whether this machine is a reason for an experiment to go without its claim.
func maySkip(e *experiment, s setup, reason string) bool {
	switch {
	case reason == tooHeavy:
		return withRaceDetector()
	case slices.Contains([]skip{fewThreads, fewDescriptors, littleMemory}, skip(reason)):
		return true
	case e == stealExperiment:
		return s.Procs < 2
	case e == pinningExperiment:
		return runtime.GOOS != "linux" || len(s.CPUs) < 2
	case e == pollExperiment:
		return runtime.GOOS != "linux"
	}
	return false
}

// counted bounds the evidence of the claims that count something, and so don't depend on the machine's speed.
var counted = map[*experiment]report.Interval{
	spawnExperiment: {Low: 1 << 10, High: 32 << 10},
	timerExperiment: {Low: 1, High: 5},
}

// TestEveryExperimentRuns checks what is reported, in real children, and nothing about how long it took.
func TestEveryExperimentRuns(t *testing.T) {
	s := newSetup(host.Describe(), pace{length: time.Millisecond})
	for _, whole := range experiments {
		t.Run(whole.name, func(t *testing.T) {
			t.Parallel()
			e := *whole
			e.variants = func(s setup) []variant {
				variants := whole.variants(s)
				for i := range variants {
					if withRaceDetector() && heavy(variants[i].name) {
						variants[i].skip = tooHeavy
					}
				}
				return variants
			}
			got, err := e.measure(t.Context(), s, plan(1), runChild)
			if err != nil {
				t.Fatal(err)
			}
			names := map[string]bool{}
			for _, row := range got.Rows {
				if names[row.Name] || (row.Sample == nil) == (row.Skipped == "") ||
					row.Sample != nil && (row.Median < 0 || row.Median == 0 && row.Unit != report.ShareUnit) {
					t.Errorf("the row %+v is repeated, or has no figure and no reason", row)
				}
				names[row.Name] = true
			}
			if !names[e.claim.of.row] || e.claim.isRatio() && !names[e.claim.over.row] {
				t.Errorf("the claim names a row that is not among %v", names)
			}
			if got.Status == report.ClaimSkipped && !maySkip(whole, s, got.Reason) {
				t.Errorf("it was skipped: %s", got.Reason)
			}
			if got.Evidence != nil {
				want, bounded := counted[whole]
				if bounded && (got.Evidence.Value < want.Low || got.Evidence.Value > want.High) {
					t.Errorf("the evidence is %v, want it within %v", got.Evidence.Value, want)
				}
				if !strings.Contains(got.Evidence.Quantity, e.claim.of.row) {
					t.Errorf("the evidence is of %q, which does not name its row", got.Evidence.Quantity)
				}
			}
			if got.Status != report.ClaimSkipped && (got.Status != report.ClaimInconclusive || got.Evidence == nil) {
				t.Errorf("one round gave %s, with the evidence %v", got.Status, got.Evidence)
			}
			if got.Status != report.ClaimSkipped && e.remarks != nil && len(got.Remarks) == 0 {
				t.Error("the remarks found none of their rows")
			}
			if (e.claim.atLeast > 0) == (e.claim.atMost > 0) || strings.Contains(got.Claim, "%!") || e.question == "" ||
				e.advice == "" {
				t.Errorf("it is not fully described: %+v", got)
			}
			for _, row := range got.Rows {
				share := (results{rows: got.Rows}).sample(cell{row.Name, arrived.Name})
				if whole == mqttExperiment && row.Sample != nil && (share == nil || share.Median != 1) {
					t.Errorf("of the messages of %s, %v arrived", row.Name, share)
				}
			}
		})
	}
}

func TestRemovedWorkIsRefused(t *testing.T) {
	if got, err := (setup{Length: time.Minute}).timeEach(func(int) {}); !errors.Is(err, errNoWork) {
		t.Errorf("an empty loop gave %v, %v", got, err)
	}
}

func TestEachAndChunksDoTheSameWork(t *testing.T) {
	want := slices.Repeat([]uint64{compute(3)}, 2*chunkItems)
	for _, b := range []batch{{}, {each: true}, {write: true}, {each: true, write: true}} {
		got := make([]uint64, len(want))
		if b.pass(got, 3, func() {}); !slices.Equal(got, want) {
			t.Errorf("%s left items undone", b.name())
		}
	}
}

func TestBrokerURL(t *testing.T) {
	for given, want := range map[string]string{
		"mqtt://localhost":               "mqtt://localhost:1883",
		"mqtts://[::1]":                  "mqtts://[::1]:8883",
		"tcp://ann:s%2Fcret@localhost:9": "tcp://ann:s%2Fcret@localhost:9",
		"ws://ann@localhost/mqtt":        "ws://ann:fallback@localhost:80/mqtt",
		"localhost:1883":                 "",
		"http://localhost":               "",
		"mqtt://ann:hidden%zz@localhost": "",
		"mqtt://ann:1/hidden@localhost":  "",
	} {
		got, err := brokerURL(given, "fallback")
		if want == "" && (err == nil || strings.Contains(err.Error(), "hidden")) ||
			want != "" && (err != nil || got.String() != want) {
			t.Errorf("%s gives %v, %v; want %q", given, got, err, want)
		}
	}
}
