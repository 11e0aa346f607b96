package exectrace

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var moreTraces = flag.String("traces", "", "a glob of further traces to compare with x/exp/trace")

// load returns a trace from a file, which may be gzipped.
func load(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err == nil && strings.HasSuffix(name, ".gz") {
		var unpacked io.Reader
		if unpacked, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(unpacked)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// eachTrace runs a subtest for each trace in a format that the decoder knows.
func eachTrace(t *testing.T, test func(t *testing.T, data []byte)) {
	names, _ := filepath.Glob("testdata/*.trace*")
	more, err := filepath.Glob(*moreTraces)
	if err != nil || len(names) == 0 || *moreTraces != "" && len(more) == 0 {
		t.Fatalf("no traces: %v", err)
	}
	for _, name := range append(names, more...) {
		data := load(t, name)
		if format, _ := parseHeader(data[:headerSize]); knownFormat(format) {
			t.Run(filepath.Base(name), func(t *testing.T) { test(t, data) })
		}
	}
}

// plainEvent is an event without the IDs that each reading gives out in its own order.
type plainEvent struct {
	Event
	stack, byStack, name string
	detail               Detail
}

// recorder keeps the whole stream.
type recorder struct {
	events []plainEvent
	stacks []string
}

func (r *recorder) Consume(b *Batch) {
	for _, stack := range b.Stacks[len(r.stacks):] {
		r.stacks = append(r.stacks, fmt.Sprint(stack))
	}
	for _, e := range b.Events {
		plain := plainEvent{Event: e, stack: r.stacks[e.Stack], byStack: r.stacks[e.ByStack], name: b.Strings[e.Name]}
		if e.Kind == TaskBegin || e.Kind == Log {
			plain.detail = Detail{b.Parent(&e), b.Message(&e)}
		}
		plain.Stack, plain.ByStack, plain.Name, plain.Detail = 0, 0, 0, 0
		r.events = append(r.events, plain)
	}
}

func record(r io.Reader, decode decodeFunc) ([]plainEvent, Result, error) {
	var all recorder
	result, err := read(context.Background(), r, Options{}, defaultLimits, decode, []Consumer{&all})
	return all.events, result, err
}

func mustRecord(t *testing.T, data []byte) []plainEvent {
	t.Helper()
	events, result, err := record(bytes.NewReader(data), decodeAny)
	if err != nil || result.Cut {
		t.Fatalf("cut %v, error %v", result.Cut, err)
	}
	return events
}

// compareWithLibrary returns false if the library finds the trace damaged.
func compareWithLibrary(t *testing.T, data []byte) bool {
	t.Helper()
	want, wantResult, err := record(bytes.NewReader(data), decodeWithLibrary)
	if err != nil || wantResult.Cut {
		return false
	}
	got, result, err := record(bytes.NewReader(data), decodeAny)
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("event %d is\n%+v, and the library's is\n%+v", i, got[i], want[i])
		}
	}
	if err != nil || result.Cut || len(got) != len(want) || result.Bytes != wantResult.Bytes {
		t.Fatalf("%d events of %d, %d bytes of %d, cut %v, error %v",
			len(got), len(want), result.Bytes, wantResult.Bytes, result.Cut, err)
	}
	return true
}

func TestTheDecoderEqualsTheLibrary(t *testing.T) {
	eachTrace(t, func(t *testing.T, data []byte) {
		if !compareWithLibrary(t, data) {
			t.Error("the library refuses it")
		}
	})
}

// In a real trace an event hardly ever has to wait for its sequence number. With skewed clocks many do.
func TestTheDecoderEqualsTheLibraryWithSkewedClocks(t *testing.T) {
	eachTrace(t, func(t *testing.T, data []byte) {
		random := rand.New(rand.NewPCG(1, 2))
		compared := 0
		for _, maxTicks := range []uint64{30, 3000, 300_000} {
			if compareWithLibrary(t, skewClocks(data, random, maxTicks)) {
				compared++
			}
		}
		if compared == 0 {
			t.Error("the library refuses them all")
		}
	})
}

// eachBatch visits the batches and the ends of generations in an undamaged trace. An end has a zero header.
func eachBatch(data []byte, visit func(offset int, header batchHeader)) {
	for offset := headerSize; offset < len(data); {
		header, _ := parseBatchHeader(data[offset:])
		visit(offset, header)
		offset += max(header.size+header.bodySize, 1)
	}
}

// skewClocks puts each thread's clock forward by an amount of its own.
func skewClocks(data []byte, random *rand.Rand, maxTicks uint64) []byte {
	skewed := slices.Clone(data[:headerSize])
	skews := map[uint64]uint64{wireNoThread: 0}
	eachBatch(data, func(offset int, h batchHeader) {
		if data[offset] != wireBatch {
			skewed = append(skewed, data[offset:][:max(h.size+h.bodySize, 1)]...)
			return
		}
		if _, ok := skews[h.thread]; !ok {
			skews[h.thread] = random.Uint64N(maxTicks)
		}
		skewed = append(skewed, wireBatch)
		for _, field := range []uint64{h.generation, h.thread, h.ticks + skews[h.thread], uint64(h.bodySize)} {
			skewed = binary.AppendUvarint(skewed, field)
		}
		skewed = append(skewed, data[offset+h.size:][:h.bodySize]...)
	})
	return skewed
}

// The comparison is worth only as much as the traces cover.
func TestTheRecordedTracesHaveEveryKindOfEvent(t *testing.T) {
	kinds, coroutineKinds := map[Kind]bool{}, map[Kind]bool{}
	callbacks := 0
	eachTrace(t, func(t *testing.T, data []byte) {
		for _, e := range mustRecord(t, data) {
			kinds[e.Kind] = true
			if e.Reason == Coroutine {
				coroutineKinds[e.Kind] = true
			}
			if e.Kind == GoExit && e.From == Syscall {
				callbacks++
			}
		}
	})
	for kind := GoCreate; kind <= Log; kind++ {
		// A sweep or an assist takes microseconds, so it rarely spans two generations.
		if !kinds[kind] && kind != SweepActive && kind != AssistActive {
			t.Errorf("no event is of kind %d", kind)
		}
	}
	for _, kind := range []Kind{GoCreate, GoUnblock, GoBlock, GoStart, GoExit} {
		if !coroutineKinds[kind] {
			t.Errorf("no coroutine's event is of kind %d", kind)
		}
	}
	if callbacks == 0 {
		t.Error("no C thread calls back")
	}
}
