package exectrace

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// stay is a goroutine in a state, for a reason if it waits.
type stay struct {
	goID   uint64
	state  State
	reason Reason
}

// timeIn sums each stay between two times of a stream.
func timeIn(events []plainEvent, from, to time.Duration) map[stay]time.Duration {
	total := map[stay]time.Duration{}
	current := map[uint64]Event{}
	leave := func(e Event, at time.Duration) {
		if spent := min(at, to) - max(e.Time, from); spent > 0 && e.To > NotExist {
			if e.To != Waiting {
				e.Reason = NoReason
			}
			total[stay{e.GoID, e.To, e.Reason}] += spent
		}
	}
	for _, e := range events {
		if e.Kind > GoStatus || e.From == e.To {
			continue
		}
		leave(current[e.GoID], e.Time)
		if e.From == Undetermined {
			e.Time = 0
		}
		current[e.GoID] = e.Event
	}
	for _, e := range current {
		leave(e, to)
	}
	return total
}

func TestAWindowHoldsJustItsShareOfEachGoroutinesTime(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, name := range []string{"everything.trace.gz", "long.trace"} {
		data := load(t, "testdata/"+name)
		all := mustRecord(t, data)
		for range 15 {
			// Times near events fall in the busy parts, and some on an event itself.
			first := random.IntN(len(all) - 2)
			last := first + 1 + random.IntN(len(all)-first-2)
			window := Window{From: all[first].Time, To: all[last].Time}
			var narrowed recorder
			var check checker
			result, err := Read(t.Context(), bytes.NewReader(data), Options{Window: window}, &narrowed, &check)
			length := window.To - window.From
			if err != nil || check.err != nil || result.Duration != length || check.now != length || !result.EndsEarly {
				t.Fatalf("%s %v: lasts %v, to %v; %v, %v", name, window, result.Duration, check.now, err, check.err)
			}
			got, want := timeIn(narrowed.events, 0, length), timeIn(all, window.From, window.To)
			if !maps.Equal(got, want) {
				t.Fatalf("%s %v:\ngot  %v\nwant %v", name, window, got, want)
			}
		}
	}
}

func TestAWindowRestatesGOMAXPROCSAndTheGC(t *testing.T) {
	data := load(t, "testdata/everything.trace.gz")
	var inGC time.Duration
	for _, e := range mustRecord(t, data) {
		if e.Kind == GCEnd {
			inGC = e.Time
		}
	}
	var narrowed recorder
	if _, err := Read(t.Context(), bytes.NewReader(data), Options{Window: Window{From: inGC}}, &narrowed); err != nil {
		t.Fatal(err)
	}
	atStart := map[Kind]uint64{}
	for _, e := range narrowed.events {
		if e.Time == 0 {
			atStart[e.Kind] = e.Value
		}
	}
	if _, marking := atStart[GCActive]; !marking || atStart[GOMAXPROCS] < 3 || atStart[HeapAlloc] == 0 {
		t.Errorf("the stream starts with %v", atStart)
	}
}

func TestAWindowPastTheEnd(t *testing.T) {
	data := load(t, "testdata/long.trace")
	result, err := Read(t.Context(), bytes.NewReader(data), Options{Window: Window{From: time.Second, To: time.Hour}})
	if err != nil || result.EndsEarly || result.Duration.Round(time.Second) != 3*time.Second {
		t.Errorf("it lasts %v, ends early %v, error %v", result.Duration, result.EndsEarly, err)
	}
	_, err = Read(t.Context(), bytes.NewReader(data), Options{Window: Window{From: time.Hour}})
	if err == nil || !strings.Contains(err.Error(), "the trace lasts 4.3") {
		t.Errorf("got %v", err)
	}
}
