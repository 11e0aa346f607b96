package profiles

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/report"
)

// sample has the functions from the innermost. Those of main are in the user's file.
func sample(spent time.Duration, functions ...string) Sample {
	s := Sample{Time: spent, Count: 10}
	for _, function := range functions {
		frame := callstack.Frame{Function: function, File: "runtime/any.go", Line: len(function)}
		if frame.Is("main.") {
			frame.File = "example.com/app/main.go"
		}
		s.Stack = append(s.Stack, frame)
	}
	return s
}

func analyze(t *testing.T, profiles ...*Profile) Outcome {
	var stacks []callstack.Stack
	for _, p := range profiles {
		stacks = append(stacks, p.Stacks()...)
	}
	tree := source.ForStacks(stacks, t.TempDir(), false)
	outcome := Analyze(profiles, tree, held.ForStacks(stacks, tree, ""))
	if outcome.Time != nil {
		var sum float64
		for _, part := range outcome.Time.Parts {
			sum += part.Share
		}
		if math.Abs(sum-1) > 1e-9 || outcome.Time.Subject != report.GoroutinesSubject {
			t.Errorf("time: %+v", outcome.Time)
		}
	}
	return outcome
}

func TestFindings(t *testing.T) {
	unlock := func(spent, over time.Duration) *Profile {
		return &Profile{Kind: Mutex, Duration: over, Samples: []Sample{sample(spent, "sync.(*Mutex).Unlock", "main.holder")}}
	}
	block := &Profile{Kind: Block, Samples: []Sample{
		sample(time.Hour, "runtime.chanrecv2", "main.worker"), sample(time.Minute, "sync.(*Mutex).Lock", "main.waiter"),
	}}
	cpu := func(over time.Duration) *Profile {
		return &Profile{Kind: CPU, Duration: over, Samples: []Sample{
			sample(
				2*time.Second,
				"runtime.gcBgMarkWorker",
			),
			sample(time.Second, "runtime.mallocgc", "main.parse"),
			sample(2*time.Second, "main.parse"),
		}}
	}
	for name, test := range map[string]struct {
		profiles []*Profile
		want     string
	}{
		"a mutex profile names the holder":    {[]*Profile{unlock(time.Minute, 0)}, "medium lock-contention:main.holder"},
		"its length gives the severity":       {[]*Profile{unlock(time.Minute, 10*time.Second)}, "high lock-contention:main.holder"},
		"a rare wait is nothing":              {[]*Profile{unlock(2*time.Second, time.Minute)}, ""},
		"a block profile names the waiter":    {[]*Profile{block}, "medium lock-contention:main.waiter"},
		"with both, the waiter is no finding": {[]*Profile{block, unlock(time.Minute, 0)}, "medium lock-contention:main.holder"},
		"the collector is blamed on a line":   {[]*Profile{cpu(5 * time.Second)}, "medium gc-pressure:main.parse"},
		"an idle program's CPU is nothing":    {[]*Profile{cpu(5 * time.Minute)}, ""},
		"an empty profile":                    {[]*Profile{{Kind: Block}}, ""},
	} {
		var got []string
		for _, f := range analyze(t, test.profiles...).Findings {
			got = append(got, string(f.Severity)+" "+f.ID)
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	outcome := analyze(t, block)
	setAside := strings.Contains(outcome.Notes[0], "98% of the block profile was set aside")
	if outcome.Time.Seconds != 60 || !setAside {
		t.Errorf("idle workers count: %+v %q", outcome.Time, outcome.Notes)
	}
}

func TestText(t *testing.T) {
	const text = "--- mutex:\r\ncycles/second=2000\r\nsampling period=1\r\n3000 7 @ 0x1 0x2\r\n" +
		"#\t0x1\tsync.(*Mutex).Unlock+0x12\tsync/mutex.go:65\r\n#\t0x2\tmain.f+0x1\t\t/my code/main.go:28\r\n"
	p, err := FromText([]byte(text))
	if err != nil || !IsText([]byte(text)) || p.Kind != Mutex || len(p.Samples) != 1 {
		t.Fatalf("%+v, %v", p, err)
	}
	want := callstack.Frame{Function: "main.f", File: "/my code/main.go", Line: 28}
	if s := p.Samples[0]; s.Time != 1500*time.Millisecond || s.Count != 7 || s.Stack[1] != want {
		t.Errorf("%+v", s)
	}
}

func TestProtobuf(t *testing.T) {
	build := func(leaf string, types ...string) *profile.Profile {
		p := &profile.Profile{Sample: []*profile.Sample{{Value: []int64{1, 5}, Location: []*profile.Location{{}}}}}
		if leaf != "" {
			p.Sample[0].Location[0].Line = []profile.Line{{Function: &profile.Function{Name: leaf}}}
		}
		for _, name := range types {
			p.SampleType = append(p.SampleType, &profile.ValueType{Type: name})
		}
		return p
	}
	for want, from := range map[Kind]*profile.Profile{
		Mutex: build("sync.(*RWMutex).RUnlock", "contentions", "delay"),
		Block: build("sync.(*Mutex).Lock", "contentions", "delay"),
		CPU:   build("sync.(*Mutex).Unlock", "samples", "cpu"),
	} {
		if p, err := FromProto(from); err != nil || p.Kind != want {
			t.Errorf("want %s: %+v, %v", want, p, err)
		}
	}
	for want, from := range map[string]*profile.Profile{
		"says nothing of waiting": build("main.f", "alloc_objects", "alloc_space"), "no function names": build("", "samples", "cpu"),
	} {
		if _, err := FromProto(from); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAHolderIsNamedWhereItTakesTheLock(t *testing.T) {
	const code = `package main
import "sync"
var outer, inner sync.Mutex
func deferred() {
	outer.Lock()
	defer outer.Unlock()
	return
}
func overlapping() {
	outer.Lock()
	inner.Lock()
	outer.Unlock()
	inner.Unlock()
}`
	dir := t.TempDir()
	file := filepath.Join(dir, "main.go")
	if err := os.WriteFile(file, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	for function, lines := range map[string][2]int{"main.deferred": {5, 7}, "main.overlapping": {10, 12}} {
		s := sample(time.Minute, "sync.(*Mutex).Unlock")
		s.Stack = append(s.Stack, callstack.Frame{Function: function, File: filepath.ToSlash(file), Line: lines[1]})
		p := &Profile{Kind: Mutex, Samples: []Sample{s}}
		tree := source.ForStacks(p.Stacks(), dir, true)
		found := Analyze([]*Profile{p}, tree, held.ForStacks(p.Stacks(), tree, dir)).Findings
		if len(found) != 1 || found[0].Location.Line != lines[0] || found[0].Related[0].Line != lines[1] {
			t.Errorf("%s: got %+v", function, found)
		}
	}
}
