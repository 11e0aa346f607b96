package perfetto

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const ms = time.Millisecond

type record struct {
	Ph, Name string
	Pid      process
	Tid, ID  uint64
	ID2      struct {
		Local uint64 `json:",string"`
	}
	TS, Dur float64
	Args    map[string]any
}

func (r record) from() time.Duration { return time.Duration(math.Round(r.TS * 1e3)) }
func (r record) to() time.Duration   { return r.from() + time.Duration(math.Round(r.Dur*1e3)) }

func outermost(stack summary.Stack) int { return len(stack) - 1 }

func write(t *testing.T, options Options, feed func(*Writer)) ([]record, Result) {
	t.Helper()
	var out bytes.Buffer
	options.Blame, options.Limit = outermost, cmp.Or(options.Limit, MaxBytes)
	w := NewWriter(&out, options)
	feed(w)
	result, err := w.Close()
	var file struct{ TraceEvents []record }
	if err := errors.Join(err, json.Unmarshal(out.Bytes(), &file)); err != nil {
		t.Fatal(err)
	}
	checkShape(t, file.TraceEvents)
	return file.TraceEvents, result
}

// checkShape holds a timeline to what viewers need: named tracks whose slices nest, and arrows between slices.
func checkShape(t *testing.T, records []record) {
	t.Helper()
	slicesOf, hasName, open := map[track][]record{}, map[track]bool{}, map[[2]uint64]int{}
	for _, r := range records {
		pair := [2]uint64{0, r.ID}
		if r.ID == 0 {
			pair = [2]uint64{uint64(r.Pid), r.ID2.Local}
		}
		switch on := (track{r.Pid, r.Tid}); r.Ph {
		case "X":
			slicesOf[on] = append(slicesOf[on], r)
		case "M":
			hasName[on] = true
		case "s", "b":
			open[pair]++
		case "f", "e":
			open[pair]--
		}
	}
	for pair, count := range open {
		if count != 0 {
			t.Errorf("%v has one end only", pair)
		}
	}
	for on, all := range slicesOf {
		slices.SortFunc(all, func(a, b record) int { return cmp.Or(cmp.Compare(a.TS, b.TS), cmp.Compare(b.Dur, a.Dur)) })
		var around []record
		for _, r := range all {
			around = slices.DeleteFunc(around, func(outer record) bool { return outer.to() <= r.from() })
			if len(around) > 0 && r.to() > around[len(around)-1].to() || !hasName[on] {
				t.Fatalf("on %v, named %v, %+v overlaps %+v", on, hasName[on], r, around)
			}
			around = append(around, r)
		}
	}
	for _, r := range records {
		within := func(s record) bool { return s.from() <= r.from() && r.from() <= s.to() }
		if r.Ph == "s" && !slices.ContainsFunc(slicesOf[track{r.Pid, r.Tid}], within) {
			t.Fatalf("%+v starts in no slice", r)
		}
	}
}

func TestAScriptedRun(t *testing.T) {
	const odd = "load \"x\"\n\xff"
	tr := tracetest.New(2)
	main := tr.Main().Run(ms)
	task := main.BeginTask("job", 0, "")
	worker := main.Go("sync.(*WaitGroup).Go.func1 /go/waitgroup.go:5", "main.main /src/main.go:10")
	main.Run(ms).Block(exectrace.Receive, "runtime.chanrecv1; main.main /src/main.go:11")
	worker.Start().Run(ms).BeginRegion(task, odd, "").Run(ms).Log(task, "row", "7")
	worker.Block(exectrace.Sleep, "time.Sleep; main.work /src/work.go:6")
	tr.Advance(5 * ms)
	worker.Ready().Start().Run(ms).EndRegion(task, odd).Run(ms).Wake(main, "main.work /src/work.go:8").Run(ms).Exit()
	main.Start().Emit(exectrace.StopTheWorldBegin, "read mem stats", "main.main /src/main.go:12").Run(ms)
	main.Emit(exectrace.StopTheWorldEnd, "read mem stats", "").EndTask(task)

	records, _ := write(t, Options{Start: time.Second}, func(w *Writer) {
		tr.Feed(w)
		w.AddRequest("GET /", 2*ms, 4*ms, worker.ID)
	})
	for _, want := range []struct {
		phase, name string
		tid         uint64
		from, to    time.Duration
	}{
		{"X", "running", 1, 0, 2 * ms},
		{"X", "chan receive main.go:11", 1, 2 * ms, 11 * ms},
		{"X", "runnable", 1, 11 * ms, 12 * ms},
		{"X", "sleep work.go:6", worker.ID, 4 * ms, 9 * ms},
		{"X", "load \"x\"\n\ufffd", worker.ID, 3 * ms, 10 * ms},
		{"X", "read mem stats main.go:12", pauseTrack.id, 12 * ms, 13 * ms},
		{"s", "go", 1, ms, ms},
		{"s", "wake", worker.ID, 11 * ms, 11 * ms},
		{"f", "wake", 1, 12*ms + 1, 12*ms + 1},
		{"b", "job", 0, ms, ms},
		{"e", "job", 0, 13 * ms, 13 * ms},
		{"e", "GET /", 0, 4 * ms, 4 * ms},
		{"i", "log", worker.ID, 4 * ms, 4 * ms},
		{"C", "GOMAXPROCS", 0, 0, 0},
	} {
		if !slices.ContainsFunc(records, func(r record) bool {
			return r.Ph == want.phase && r.Name == want.name && r.Tid == want.tid &&
				r.from() == time.Second+want.from && r.to() == time.Second+want.to
		}) {
			t.Errorf("the timeline lacks %+v", want)
		}
	}
	if !slices.ContainsFunc(records, func(r record) bool { return r.Args["name"] == "main.work" && r.Tid == worker.ID }) {
		t.Error("the worker's track is not named after it")
	}
}

func feedRecorded(t *testing.T, window exectrace.Window, consumer exectrace.Consumer) exectrace.Result {
	t.Helper()
	data, err := os.ReadFile("../exectrace/testdata/long.trace")
	if err != nil {
		t.Fatal(err)
	}
	result, err := exectrace.Read(t.Context(), bytes.NewReader(data), exectrace.Options{Window: window}, consumer)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTheSizerFindsAStretchThatFits(t *testing.T) {
	var length time.Duration
	_, whole := write(t, Options{}, func(w *Writer) { length = feedRecorded(t, exectrace.Window{}, w).Duration })
	sizer := NewSizer(length)
	feedRecorded(t, exectrace.Window{}, sizer)
	if window := sizer.Around(length/2, 2*whole.Bytes); window != (exectrace.Window{}) {
		t.Errorf("all fits, but it chose %v", window)
	}
	window := sizer.Around(length/2, whole.Bytes/10)
	_, part := write(t, Options{}, func(w *Writer) { feedRecorded(t, window, w) })
	if window.From > length/2 || window.To < length/2 || part.Bytes < whole.Bytes/20 || part.Bytes > whole.Bytes/8 {
		t.Errorf("%v of %v takes %d bytes of %d", window, length, part.Bytes, whole.Bytes)
	}
}

func TestTheLimitHoldsWhateverWasEstimated(t *testing.T) {
	tr := tracetest.New(1)
	for range 1000 {
		tr.Parked(exectrace.Receive, "main.idle main.go:1")
	}
	main := tr.Main()
	for range 1000 {
		main.Run(ms).Yield("main.main main.go:2").Start()
	}
	_, result := write(t, Options{Limit: 10_000}, func(w *Writer) { tr.Feed(w) })
	if !result.Full || result.End == 0 || result.End > 100*ms || result.Bytes > 13_500 || result.IdleLeftOut != 1000 {
		t.Errorf("got %+v", result)
	}
}

func TestAFailureToWriteIsReported(t *testing.T) {
	reader, out := io.Pipe()
	failure := errors.New("disk full")
	reader.CloseWithError(failure)
	if _, err := NewWriter(out, Options{}).Close(); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
