package aggregate

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// recorded returns a trace of exectrace's testdata/scenes.
func recorded(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "exectrace", "testdata", name+".trace"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustRead(t *testing.T, data []byte) Result {
	t.Helper()
	result, err := Read(t.Context(), bytes.NewReader(data), 0, exectrace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// countSwitches uses one reader and nothing of ours.
func countSwitches(t testing.TB, input io.Reader) (switches int64) {
	t.Helper()
	reader, err := trace.NewReader(bufio.NewReaderSize(input, 1<<20))
	for err == nil {
		var event trace.Event
		if event, err = reader.ReadEvent(); err == nil && event.Kind() == trace.EventStateTransition {
			if change := event.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
				if from, to := change.Goroutine(); from == trace.GoRunnable && to == trace.GoRunning {
					switches++
				}
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return switches
}

func siteIn(t *testing.T, run *summary.Run, function string, reason summary.Reason) *summary.Site {
	t.Helper()
	i := slices.IndexFunc(run.Sites, func(s *summary.Site) bool { return s.Reason == reason && s.Stack.Has(function) })
	if i < 0 {
		t.Fatalf("nobody waits %v in %s", reason, function)
	}
	return run.Sites[i]
}

func TestSummaryOfKnownScenes(t *testing.T) {
	for name, rounds := range map[string]int{"brief": 1, "go1.21": 1, "long": 10} {
		t.Run(name, func(t *testing.T) {
			data := recorded(t, name)
			run := mustRead(t, data)
			if want := countSwitches(t, bytes.NewReader(data)); run.Switches != want || run.Stream.Cut || run.Procs != 2 || run.GC.Cycles == 0 {
				t.Errorf("%d switches of %d, cut %v, %d Ps, %d collections", run.Switches, want, run.Stream.Cut, run.Procs, run.GC.Cycles)
			}

			lock, hold := siteIn(t, run.Run, "main.contend", summary.Lock), siteIn(t, run.Run, "main.contend", summary.Sleep)
			if lock.Queue.Peak != 4 || lock.Wait.Count != 4*rounds || lock.Woken() != 4*rounds || lock.Group.Ended != 4*rounds {
				t.Errorf("lock: %+v", lock)
			}
			// Four wait for as long as the holder sleeps.
			if slept := hold.Wait.Sum; (lock.Queue.Occupied-slept).Abs() > slept/10 || math.Abs(lock.Queue.Length()-4) > 0.2 || hold.External() != rounds {
				t.Errorf("queue %+v, behind a sleep of %v", lock.Queue, slept)
			}

			leak := siteIn(t, run.Run, "main.leak", summary.Send)
			if leak.Stuck.For.Count != rounds || leak.Group.Creation[0].Function != "main.leak" || !leak.Group.Parent.Main {
				t.Errorf("leak: %+v", leak)
			}
			if rounds > 1 && (slices.Max(leak.Stuck.Born[:]) > 2 || leak.Stuck.For.Max < run.Duration*9/10) {
				t.Errorf("leak: %+v in %v", leak.Stuck, run.Duration)
			}
		})
	}
}
