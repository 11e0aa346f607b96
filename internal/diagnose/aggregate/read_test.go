package aggregate

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// recorded returns a trace of testdata/scenes.
func recorded(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".trace"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fold(data []byte, decoders int, limit limits) (Result, error) {
	return read(context.Background(), bytes.NewReader(data), 0, func(int64) {}, decoders, limit)
}

func mustFold(t *testing.T, data []byte) Result {
	t.Helper()
	result, err := fold(data, 2, defaultLimits)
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

func TestAccountsOfKnownScenes(t *testing.T) {
	for name, rounds := range map[string]int{"brief": 1, "go1.21": 1, "long": 10} {
		t.Run(name, func(t *testing.T) {
			data := recorded(t, name)
			run := mustFold(t, data)
			if want := countSwitches(t, bytes.NewReader(data)); run.Switches != want || run.Cut || run.Procs != 2 || run.GC.Cycles == 0 {
				t.Errorf("%d switches of %d, cut %v, %d Ps, %d collections", run.Switches, want, run.Cut, run.Procs, run.GC.Cycles)
			}

			lock, hold := siteIn(t, run.Run, "main.contend", summary.Lock), siteIn(t, run.Run, "main.contend", summary.Sleep)
			if lock.Queue.Peak != 4 || lock.Wait.Count != 4*rounds || lock.Woken() != 4*rounds || lock.Group.Ended != 4*rounds {
				t.Errorf("lock: %+v", lock)
			}
			// Four wait and both Ps idle for as long as the holder sleeps.
			if slept := hold.Wait.Sum; (lock.Queue.Occupied-slept).Abs() > slept/10 || (lock.Queue.Lost-2*slept).Abs() > slept/5 || hold.External() != rounds {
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

func TestAnIdlePWithNoCoreIsNoLoss(t *testing.T) {
	run, err := Read(t.Context(), bytes.NewReader(recorded(t, "long")), 1, func(int64) {})
	if err != nil {
		t.Fatal(err)
	}
	if queue := siteIn(t, run.Run, "main.contend", summary.Lock).Queue; (queue.Lost - queue.Occupied).Abs() > queue.Occupied/10 {
		t.Errorf("two Ps on one core: %+v", queue)
	}
}

func TestPiecesAgreeWithOneReader(t *testing.T) {
	data := recorded(t, "long")
	book := newBook()
	err := newDecoder(newStackTable(defaultLimits)).run(bytes.NewReader(data), make([]packedStep, 0, chunkSteps), func(c chunk) []packedStep {
		book.record(c)
		return c.packed[:0]
	})
	if err != nil {
		t.Fatal(err)
	}
	one, pieces := book.close(), mustFold(t, data)
	if one.Switches != pieces.Switches || len(one.Sites) != len(pieces.Sites) || len(one.Groups) != len(pieces.Groups) {
		t.Fatalf("one reader: %+v\npieces: %+v", one, pieces.Run)
	}
	// One reader moves equal and overlapping timestamps apart, across a boundary too.
	const tolerance = time.Millisecond
	for i, want := range one.Sites {
		got := pieces.Sites[i]
		if got.Wait.Count != want.Wait.Count || got.Queue.Peak != want.Queue.Peak || (got.Queue.Total-want.Queue.Total).Abs() > tolerance {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	for _, decoders := range []int{1, 4} {
		if again, err := fold(data, decoders, defaultLimits); err != nil || !reflect.DeepEqual(again, pieces) {
			t.Errorf("%d decoders give other accounts: %v", decoders, err)
		}
	}
}

func TestACutTraceGivesItsCompleteGenerations(t *testing.T) {
	data := recorded(t, "long")
	ends := []int{}
	for s, end := newSplitter(data[headerSize:], true), headerSize; ; {
		p, err := s.next()
		if err != nil {
			break
		}
		end += int(p.size)
		ends = append(ends, end)
	}
	if len(ends) < 3 {
		t.Fatalf("only %d generations", len(ends))
	}
	damaged := slices.Clone(data)
	copy(damaged[ends[1]+5:], bytes.Repeat([]byte{0xff}, 200))
	for name, input := range map[string][]byte{"cut": data[:ends[2]-1], "cut in a header": data[:ends[1]+1], "damaged": damaged} {
		got := mustFold(t, input)
		if want := countSwitches(t, bytes.NewReader(data[:ends[1]])); !got.Cut || got.Switches != want || got.Bytes != int64(ends[1]) {
			t.Errorf("%s: cut %v, %d switches of %d, %d bytes", name, got.Cut, got.Switches, want, got.Bytes)
		}
	}
	if mustFold(t, data[:ends[1]]).Cut {
		t.Error("a cut that leaves no sign is reported")
	}
	old := recorded(t, "go1.21")
	for name, input := range map[string][]byte{"header": data[:headerSize], "first generation": data[:ends[0]-1], "old format": old[:len(old)/2]} {
		if _, err := fold(input, 2, defaultLimits); !errors.Is(err, ErrEmpty) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	long, old := recorded(t, "long"), recorded(t, "go1.21")
	with := func(change func(*limits)) limits {
		limit := defaultLimits
		change(&limit)
		return limit
	}
	for want, c := range map[string]struct {
		data  []byte
		limit limits
	}{
		"too old":         {[]byte("go 1.10 trace\x00\x00\x00"), defaultLimits},
		"too new":         {[]byte("go 1.99 trace\x00\x00\x00"), defaultLimits},
		"one generation":  {long, with(func(l *limits) { l.generation = 1000 })},
		"load whole":      {old, with(func(l *limits) { l.oldFormat = 1000 })},
		"distinct stacks": {long, with(func(l *limits) { l.stacks = 5 })},
		"frames":          {long, with(func(l *limits) { l.frames = 5 })},
	} {
		if _, err := fold(c.data, 2, c.limit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAFailureToReadIsNoCut(t *testing.T) {
	failure := errors.New("input/output error")
	for _, name := range []string{"long", "go1.21"} {
		data := recorded(t, name)
		_, err := Read(t.Context(), io.MultiReader(bytes.NewReader(data[:len(data)-100]), iotest.ErrReader(failure)), 0, func(int64) {})
		if !errors.Is(err, failure) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	data := recorded(f, "long")
	first, err := newSplitter(data[headerSize:], true).next()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(data[:headerSize+first.size])
	f.Fuzz(func(t *testing.T, data []byte) {
		if result, err := fold(data, 2, defaultLimits); err == nil && (result.Duration < 0 || result.Procs < 1 || result.Bytes > int64(len(data))) {
			t.Errorf("%+v", result)
		}
	})
}
