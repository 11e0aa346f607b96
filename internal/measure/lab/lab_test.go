package lab

import (
	"errors"
	"fmt"
	"os"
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

// heavy rows take seconds, or more goroutines than the race detector can afford. Each has a smaller twin.
func heavy(row string) bool {
	return slices.ContainsFunc([]string{"100,000", "50,000", "10,000", "behind 64"}, func(size string) bool { return strings.Contains(row, size) })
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
					if heavy(variants[i].name) {
						variants[i].skip = "Too heavy for a test."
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
				if names[row.Name] || (row.Sample == nil) == (row.Skipped == "") || row.Sample != nil && (row.Median < 0 || row.Median == 0 && row.Unit != report.ShareUnit) {
					t.Errorf("the row %+v is repeated, or has no figure and no reason", row)
				}
				names[row.Name] = true
			}
			if !names[e.claim.of.row] || e.claim.isRatio() && !names[e.claim.over.row] {
				t.Errorf("the claim names a row that is not among %v", names)
			}
			if got.Status != report.ClaimSkipped && (got.Status != report.ClaimInconclusive || got.Evidence == nil) {
				t.Errorf("one round gave %s, with the evidence %v", got.Status, got.Evidence)
			}
			if got.Status != report.ClaimSkipped && e.remarks != nil && len(got.Remarks) == 0 {
				t.Error("the remarks found none of their rows")
			}
			if (e.claim.atLeast > 0) == (e.claim.atMost > 0) || strings.Contains(got.Claim, "%!") || e.question == "" || e.advice == "" {
				t.Errorf("it is not fully described: %+v", got)
			}
			for _, row := range got.Rows {
				if share := (results{rows: got.Rows}).sample(cell{row.Name, arrived.Name}); whole == mqttExperiment && row.Sample != nil && (share == nil || share.Median != 1) {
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
		if want == "" && (err == nil || strings.Contains(err.Error(), "hidden")) || want != "" && (err != nil || got.String() != want) {
			t.Errorf("%s gives %v, %v; want %q", given, got, err, want)
		}
	}
}
