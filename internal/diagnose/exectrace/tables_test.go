package exectrace

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// stackOf takes frames such as "walk:12", the innermost first.
func stackOf(text string) (stack summary.Stack) {
	for frame := range strings.FieldsSeq(text) {
		function, line, _ := strings.Cut(frame, ":")
		number, _ := strconv.Atoi(line)
		stack = append(stack, summary.Frame{Function: function, Line: number})
	}
	return stack
}

func TestRecursionIsFolded(t *testing.T) {
	in := NewInterner()
	for stack, want := range map[string]string{
		"send walk:2 walk:1 walk:3 walk:1 main":         "send walk:2 main",
		"leaf expr:1 term:2 expr:3 term:4 parse":        "leaf expr:1 term:2 parse",
		"handle adapt:1 auth adapt:1 log adapt:1 serve": "handle adapt:1 auth log serve",
		"a:1 b:2 a:3": "a:1 b:2 a:3",
		"work main.main runtime.main runtime.goexit": "work main.main",
	} {
		id := in.Stack(stackOf(stack))
		if got := in.Tables().Stacks[id]; id != in.Stack(stackOf(want)) || len(got) != len(stackOf(want)) {
			t.Errorf("%s gives %v, want %s", stack, got, want)
		}
	}
	if in.Stack(stackOf("walk:1 main")) == in.Stack(stackOf("walk:2 main")) {
		t.Error("two lines are one stack")
	}
}

func TestTablesStayBoundedPastTheirLimits(t *testing.T) {
	in := newInterner(tableLimits{stacks: 100, frames: 1 << 20, strings: 100})
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		stack := stackOf("send")
		for _, function := range random.Perm(12) {
			stack = append(stack, summary.Frame{Function: strconv.Itoa(function)})
		}
		id := in.Stack(append(stack, summary.Frame{Function: "main"}))
		if got := in.Tables().Stacks[id]; got[0].Function != "send" || got[len(got)-1].Function != "main" {
			t.Fatalf("stack %d has lost an end: %v", i, got)
		}
		in.String(strconv.Itoa(i))
	}
	if tables := in.Tables(); len(tables.Stacks) > 202 || len(tables.Strings) > 102 {
		t.Errorf("%d stacks and %d strings", len(tables.Stacks), len(tables.Strings))
	}
}

func TestAllEventsAreReadPastTheLimits(t *testing.T) {
	data := load(t, "testdata/everything.trace.gz")
	var check checker
	limits := tableLimits{stacks: 5, frames: 5, strings: 5}
	result, err := read(t.Context(), bytes.NewReader(data), Options{}, limits, decodeAny, []Consumer{&check})
	if want := len(mustRecord(t, data)); err != nil || check.events != want || !result.ShortenedStacks || !result.DroppedNames {
		t.Errorf("%d events of %d, shortened %v, dropped %v, error %v",
			check.events, want, result.ShortenedStacks, result.DroppedNames, err)
	}
}

// The first GC waits on a channel for one worker a P, which on a large machine looks like a ticker.
func TestTheRuntimesOwnChannelsAreNoWaitOfTheProgram(t *testing.T) {
	for caller, want := range map[string]Reason{"runtime.gcStart": GCWait, "runtime.sigenable": Runtime, "main.next": Receive} {
		reasons := reasonsOf(stackOf("runtime.chanrecv1 " + caller + " main.main"))
		if got := reasons.refine(blockReason("chan receive")); got != want || reasons.implied != want {
			t.Errorf("under %s the reason is %v, or %v in a status; want %v", caller, got, reasons.implied, want)
		}
	}
}

func TestTheGoroutineTableAgreesWithAMap(t *testing.T) {
	table, want := newGoroutineTable(), map[uint64]Slot{}
	random := rand.New(rand.NewPCG(2, 2))
	peak := 0
	for range 50_000 {
		id := 1 + random.Uint64N(5000)<<(10*random.IntN(2))
		slot := table.find(id)
		switch {
		case slot != want[id]:
			t.Fatalf("goroutine %d is in slot %d, want %d", id, slot, want[id])
		case slot == NoSlot:
			want[id] = table.add(id, Runnable, 0)
		default:
			table.remove(slot)
			delete(want, id)
		}
		peak = max(peak, len(want))
	}
	if len(table.slots) != peak+1 {
		t.Errorf("%d slots for at most %d goroutines", len(table.slots), peak)
	}
}
