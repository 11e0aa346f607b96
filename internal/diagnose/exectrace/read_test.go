package exectrace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTheStreamKeepsItsPromises(t *testing.T) {
	eachTrace(t, func(t *testing.T, data []byte) {
		if result, err := checkAnyInput(t, data, Window{}); err != nil || result.Cut || result.Bytes != int64(len(data)) {
			t.Errorf("%d bytes of %d, cut %v, error %v", result.Bytes, len(data), result.Cut, err)
		}
	})
	var check checker
	if _, err := Read(t.Context(), bytes.NewReader(load(t, "testdata/go1.21.trace")), Options{}, &check); err != nil || check.err != nil {
		t.Errorf("Go 1.21: %v", errors.Join(err, check.err))
	}
}

func TestEventsSayWhatTheProgramDid(t *testing.T) {
	events := mustRecord(t, load(t, "testdata/everything.trace.gz"))
	for what, matches := range map[string]func(plainEvent) bool{
		"a stop of the world outside the GC": func(e plainEvent) bool {
			return e.Kind == StopTheWorldBegin && e.name == "read mem stats" && strings.Contains(e.stack, "main.round") && e.GoID == 1
		},
		"its end":                func(e plainEvent) bool { return e.Kind == StopTheWorldEnd && e.name == "read mem stats" },
		"a change of GOMAXPROCS": func(e plainEvent) bool { return e.Kind == GOMAXPROCS && e.Value == 3 },
		"a task with a parent":   func(e plainEvent) bool { return e.Kind == TaskBegin && e.name == "request" && e.detail.Parent == 1 },
		"a log":                  func(e plainEvent) bool { return e.name == "number" && e.detail.Message == "request 7" },
		"a wait for a lock":      func(e plainEvent) bool { return e.Reason == Lock && e.name == "sync" },
		"a WaitGroup":            func(e plainEvent) bool { return e.Reason == WaitGroup && e.GoID == 1 },
		"a waker's stack":        func(e plainEvent) bool { return e.Kind == GoUnblock && strings.Contains(e.byStack, "main.walk") },
		"a sample":               func(e plainEvent) bool { return e.Kind == CPUSample && strings.Contains(e.stack, "main.spin") },
	} {
		if !slices.ContainsFunc(events, matches) {
			t.Errorf("the stream lacks %s", what)
		}
	}
	for _, e := range events {
		if strings.Count(e.stack, "main.walk ") > 1 || strings.Contains(e.stack, "runtime.goexit ") && e.Kind != CPUSample {
			t.Fatalf("not folded: %s", e.stack)
		}
	}
}

func TestEventsCostNoAllocations(t *testing.T) {
	data := load(t, "testdata/brief.trace")
	events := len(mustRecord(t, data))
	allocations := testing.AllocsPerRun(1, func() { _, _ = Read(t.Context(), bytes.NewReader(data), Options{}) })
	if int(allocations) > events/10 {
		t.Errorf("%v allocations for %d events", allocations, events)
	}
}

func TestAStreamReadsLikeAFile(t *testing.T) {
	temp := t.TempDir()
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, temp)
	}
	data := load(t, "testdata/everything.trace.gz")
	want := mustRecord(t, data)
	for _, memory := range []int{spoolMemory, 5000} {
		spooled := false
		got, _, err := record(iotest.HalfReader(bytes.NewReader(data)), func(_ []byte, format int, r io.Reader, out *output) error {
			s := &spool{input: bufio.NewReaderSize(r, 2*maxBatchSize), memory: make([]byte, 0, memory)}
			defer func() { spooled = s.file != nil }()
			return decodeGenerations(s, format, out)
		})
		if err != nil || !slices.Equal(got, want) || spooled != (memory < spoolMemory) {
			t.Errorf("in %d bytes: %d events of %d, used a file %v, error %v", memory, len(got), len(want), spooled, err)
		}
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestAStreamThatBreaksOffBetweenGenerationsIsCut(t *testing.T) {
	data := load(t, "testdata/long.trace")
	whole := bytes.NewReader(data[:generationEnds(data)[1]])
	result, err := Read(t.Context(), io.MultiReader(whole, iotest.ErrReader(io.ErrUnexpectedEOF)), Options{})
	if err != nil || !result.Cut || result.Bytes != whole.Size() {
		t.Errorf("%d bytes of %d, cut %v, error %v", result.Bytes, whole.Size(), result.Cut, err)
	}
}

func TestAFailureToReadIsNoCut(t *testing.T) {
	failure := errors.New("input/output error")
	for _, name := range []string{"long.trace", "go1.21.trace"} {
		data := load(t, "testdata/"+name)
		input := io.MultiReader(bytes.NewReader(data[:len(data)-100]), iotest.ErrReader(failure))
		if _, err := Read(t.Context(), input, Options{}); !errors.Is(err, failure) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestUnknownHeadersAreRefused(t *testing.T) {
	for header, want := range map[string]string{
		"go 1.10 trace\x00\x00\x00": "too old", "go 1.99 trace\x00\x00\x00": "too new", "this is no trace": "not a Go",
	} {
		if _, err := Read(t.Context(), strings.NewReader(header), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAnOldTraceHasALimit(t *testing.T) {
	_, err := io.ReadAll(&countingReader{reader: bytes.NewReader(make([]byte, 2000)), limit: 1000})
	if err == nil || !strings.Contains(err.Error(), "load whole") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingDoesNotWaitForAStuckInput(t *testing.T) {
	stuck, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	input := io.MultiReader(bytes.NewReader(load(t, "testdata/everything.trace.gz")), stuck)
	if _, err := Read(ctx, input, Options{}, ConsumerFunc(func(*Batch) { cancel() })); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
