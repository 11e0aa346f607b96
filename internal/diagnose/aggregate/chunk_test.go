package aggregate

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/exp/trace"
)

func chunkOf(steps []step) chunk {
	c := chunk{packed: make([]packedStep, 0, chunkSteps)}
	for i := range steps {
		c.put(&steps[i])
	}
	return c.sealed([]*stack{{}})
}

func TestPackingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	anySize := func(bits int) uint64 { return random.Uint64N(1 << (1 + random.IntN(bits))) }
	steps, at := make([]step, chunkSteps), trace.Time(0)
	for i := range steps {
		at += trace.Time(anySize(20))
		steps[i] = step{at: at, subject: anySize(36), actor: trace.GoID(anySize(36)), stack: stackID(anySize(18)), detail: uint32(anySize(32)), proc: int16(i - 1)}
		if steps[i].actor == 0 {
			steps[i].actor = trace.NoGoroutine
		}
	}
	c := chunkOf(steps)
	if len(c.wide) == 0 || len(c.wide) == len(steps) {
		t.Fatalf("%d are wide, so one way is not tried", len(c.wide))
	}
	for _, want := range steps {
		var got step
		c.take(&got)
		if got.thread = 0; got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}
