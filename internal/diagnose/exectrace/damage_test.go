package exectrace

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
)

// generationEnds returns the offsets at which the generations of an undamaged trace end.
func generationEnds(data []byte) (ends []int) {
	var last uint64
	eachBatch(data, func(offset int, h batchHeader) {
		if h.generation != 0 && h.generation != last {
			if last != 0 {
				ends = append(ends, offset)
			}
			last = h.generation
		}
	})
	return append(ends, len(data))
}

func TestACutTraceGivesItsCompleteGenerations(t *testing.T) {
	for _, name := range []string{"long.trace", "everything-go1.22.trace.gz", "everything-go1.25.trace.gz"} {
		data := load(t, "testdata/"+name)
		ends := generationEnds(data)
		whole := ends[len(ends)-2]
		want := mustRecord(t, data[:whole])
		garbled := slices.Clone(data)
		copy(garbled[whole+5:], bytes.Repeat([]byte{0xff}, 200))
		for how, input := range map[string][]byte{
			"cut in a body": data[:len(data)-2], "cut in a header": data[:whole+1], "garbled": garbled,
			"repeated": slices.Concat(data[:whole], data[headerSize:ends[0]], data[whole:]),
		} {
			if how == "repeated" && len(ends) == 2 { // with no end marks, that would only lengthen the generation
				continue
			}
			got, result, err := record(bytes.NewReader(input), decodeAny)
			if err != nil || !result.Cut || result.Bytes != int64(whole) || !slices.Equal(got, want) {
				t.Errorf("%s, %s: %d events of %d, %d bytes of %d, cut %v, error %v",
					name, how, len(got), len(want), result.Bytes, whole, result.Cut, err)
			}
		}
	}
}

func TestATraceWithNoCompleteGenerationIsEmpty(t *testing.T) {
	data, old := load(t, "testdata/long.trace"), load(t, "testdata/go1.21.trace")
	for name, input := range map[string][]byte{
		"nothing": nil, "header": data[:headerSize], "first generation": data[:generationEnds(data)[0]-1],
		"old format": old[:len(old)/2],
	} {
		if _, err := Read(t.Context(), bytes.NewReader(input), Options{}); !errors.Is(err, ErrEmpty) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// damage changes a few bytes after the header, in one of the ways that a file is harmed.
func damage(data []byte, random *rand.Rand) []byte {
	data = slices.Clone(data)
	for range 1 + random.IntN(3) {
		if len(data) <= headerSize {
			break
		}
		at := headerSize + random.IntN(len(data)-headerSize)
		part := data[at:min(at+1+random.IntN(20), len(data))]
		switch random.IntN(8) {
		case 0:
			data = data[:at]
		case 1:
			data = slices.Delete(data, at, at+len(part))
		case 2:
			copy(part, bytes.Repeat([]byte{0xff}, len(part)-1))
		case 3:
			data[at] = byte(random.IntN(wireEndOfGeneration + 1))
		default:
			data[at] ^= 1 << random.IntN(8)
		}
	}
	return data
}

// checkAnyInput fails unless the stream keeps its promises, and takes memory in proportion to the input.
func checkAnyInput(t *testing.T, data []byte, window Window) (result Result, err error) {
	t.Helper()
	var before, after runtime.MemStats
	var check checker
	runtime.ReadMemStats(&before)
	result, err = Read(t.Context(), bytes.NewReader(data), Options{Window: window}, &check)
	runtime.ReadMemStats(&after)
	if check.err != nil {
		t.Fatal(check.err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 8<<20+200*uint64(len(data)) {
		t.Fatalf("%d bytes were allocated for %d", allocated, len(data))
	}
	if err == nil && (result.Bytes > int64(len(data)) || result.Duration != check.now) {
		t.Fatalf("%d bytes of %d; it lasts %v, and its last event is at %v", result.Bytes, len(data), result.Duration, check.now)
	}
	return result, err
}

func TestDamageNeverBreaksTheStream(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	noticed := 0
	for _, name := range []string{"everything.trace.gz", "everything-go1.22.trace.gz", "allocfree.trace.gz"} {
		data := load(t, "testdata/"+name)
		for i := range 200 {
			window := []Window{{}, {From: 10 * time.Millisecond, To: 20 * time.Millisecond}}[i%2]
			if result, err := checkAnyInput(t, damage(data, random), window); err != nil || result.Cut {
				noticed++
			}
		}
	}
	if noticed < 200 {
		t.Errorf("only %d of 600 were found to be damaged", noticed)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"long.trace", "everything-go1.24.trace.gz"} {
		data := load(f, "testdata/"+name)
		f.Add(data[:generationEnds(data)[0]])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if format, _ := parseHeader(data[:min(len(data), headerSize)]); !knownFormat(format) {
			t.Skip("the library reads it")
		}
		_, _ = checkAnyInput(t, data, Window{})
	})
}
