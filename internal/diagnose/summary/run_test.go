package summary

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestHistogramErrorIsBoundedAndMergingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var whole, merged Histogram
		var parts [3]Histogram
		exact := make([]time.Duration, 1+random.IntN(300))
		for i := range exact {
			exact[i] = time.Duration(random.Int64N(1 << random.IntN(50)))
			whole.Add(exact[i])
			parts[random.IntN(len(parts))].Add(exact[i])
		}
		for _, part := range parts {
			merged.Merge(part)
		}
		if !reflect.DeepEqual(whole, merged) {
			t.Fatalf("merged %+v, want %+v", merged, whole)
		}
		slices.Sort(exact)
		for _, q := range []float64{0.01, 0.5, 0.99, 1} {
			want := exact[int(math.Ceil(q*float64(len(exact))))-1]
			if got := whole.Quantile(q); (got - want).Abs() > want/16 {
				t.Fatalf("quantile %v is %v, want %v", q, got, want)
			}
		}
	}
}

func TestPackageOfASymbol(t *testing.T) {
	for symbol, want := range map[string]string{
		"main.main.func1":                    "main",
		"net/http.(*conn).serve":             "net/http",
		"gopkg.in/yaml%2ev3.Marshal":         "gopkg.in/yaml.v3",
		"example.com/a.Map[example.com/b.T]": "example.com/a",
		"gogo":                               "",
	} {
		if got := (Frame{Function: symbol}).Package(); got != want {
			t.Errorf("%s is in %q, want %q", symbol, got, want)
		}
	}
}

func TestACauseOutranksItsMeans(t *testing.T) {
	for want, functions := range map[Activity][]string{
		Timers:     {"runtime.mallocgc", "time.NewTimer", "main.f"},
		Collecting: {"runtime.gcAssistAlloc", "runtime.mallocgc", "main.f"},
		Tracing:    {"runtime.traceStack", "runtime.park_m"},
		Contending: {"runtime.gopark", "internal/sync.(*Mutex).lockSlow", "sync.(*Mutex).Lock"},
		Program:    {"runtime.memmove", "main.f"},
	} {
		var stack Stack
		for _, function := range functions {
			stack = append(stack, Frame{Function: function})
		}
		if got := stack.Activity(); got != want {
			t.Errorf("%v is activity %d, want %d", functions, got, want)
		}
	}
}

func TestWalkingAStackIsTheWorkOfWhoeverAsks(t *testing.T) {
	for caller, want := range map[string]Activity{"runtime.Callers": Program, "runtime.traceStack": Tracing} {
		if got := (Stack{{Function: "runtime.tracebackPCs"}, {Function: caller}, {Function: "main.f"}}).Activity(); got != want {
			t.Errorf("under %s it is activity %d, want %d", caller, got, want)
		}
	}
}
