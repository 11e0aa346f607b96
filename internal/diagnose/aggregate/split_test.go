package aggregate

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

func newSplitter(body []byte, marked bool) *splitter {
	return &splitter{input: bufio.NewReader(bytes.NewReader(body)), marked: marked, largest: defaultLimits.generation}
}

func splitAll(body []byte, marked bool) (pieces [][]byte, err error) {
	for s := newSplitter(body, marked); ; {
		p, err := s.next()
		if err != nil {
			return pieces, err
		}
		pieces = append(pieces, slices.Concat(p.batches...))
	}
}

// madeUpGenerations fills batches with the very bytes that start a batch and end a generation.
func madeUpGenerations(random *rand.Rand, marked bool) (generations [][]byte) {
	first := 1 + random.Uint64N(300)
	for i := range 1 + random.Uint64N(5) {
		var g []byte
		for range 1 + random.IntN(4) {
			g = append(g, [][]byte{{eventBatch}, {experimentalBatch, 1}}[random.IntN(2)]...)
			size := random.Uint64N(200)
			for _, field := range []uint64{first + i, random.Uint64(), random.Uint64() >> random.IntN(64), size} {
				g = binary.AppendUvarint(g, field)
			}
			for range size {
				g = append(g, []byte{eventBatch, endOfGeneration, 0x80}[random.IntN(3)])
			}
		}
		if marked {
			g = append(g, endOfGeneration)
		}
		generations = append(generations, g)
	}
	return generations
}

func TestSplitterFindsEveryBoundaryAndNoOther(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for round := range 2000 {
		marked := round%2 == 0
		want := madeUpGenerations(random, marked)
		body := slices.Concat(want...)
		if got, err := splitAll(body, marked); !errors.Is(err, io.EOF) || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("round %d: %d pieces of %d, %v", round, len(got), len(want), err)
		}

		cut := random.IntN(len(body))
		whole, length := 0, 0
		for length+len(want[whole]) <= cut {
			length, whole = length+len(want[whole]), whole+1
		}
		got, err := splitAll(body[:cut], marked)
		if len(got) < whole || !slices.EqualFunc(got[:whole], want[:whole], bytes.Equal) {
			t.Fatalf("round %d: a cut at %d lost whole generations", round, cut)
		}
		if marked && (len(got) != whole || errors.Is(err, io.EOF) != (length == cut)) {
			t.Fatalf("round %d: a cut at %d gives %d pieces and %v", round, cut, len(got), err)
		}
	}
}

func TestAMissingGenerationEndsTheTrace(t *testing.T) {
	if got, err := splitAll([]byte{eventBatch, 1, 0, 0, 0, eventBatch, 3, 0, 0, 0}, false); len(got) != 1 || !errors.Is(err, errDamaged) {
		t.Errorf("%d pieces, %v", len(got), err)
	}
}

func FuzzSplitter(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, marked := range []bool{false, true} {
		f.Add(slices.Concat(madeUpGenerations(random, marked)...), marked)
	}
	f.Fuzz(func(t *testing.T, body []byte, marked bool) {
		pieces, err := splitAll(body, marked)
		joined := slices.Concat(pieces...)
		if !bytes.HasPrefix(body, joined) || errors.Is(err, io.EOF) != (len(joined) == len(body)) {
			t.Fatalf("%d of %d bytes, then %v", len(joined), len(body), err)
		}
		for _, p := range pieces {
			if again, _ := splitAll(p, marked); len(again) != 1 || !bytes.Equal(again[0], p) {
				t.Fatalf("a piece splits into %d", len(again))
			}
		}
	})
}
