package rules

import (
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/aggregate"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/overview"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	us = time.Microsecond
	ms = time.Millisecond
)

type goroutine = tracetest.Goroutine

// program is source, and a simulation of it. In a stack, "@x" is the line that ends in "// x".
type program struct {
	t     *testing.T
	dir   string
	lines []string

	limits wakegraph.Limits
	cores  int
	input  model.Input
}

func newProgram(t *testing.T, code string) *program {
	t.Helper()
	code = "package main\n" + code
	p := &program{t: t, dir: t.TempDir(), lines: strings.Split(code, "\n"), limits: wakegraph.DefaultLimits}
	if err := os.WriteFile(filepath.Join(p.dir, "main.go"), []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *program) line(mark string) int {
	i := slices.IndexFunc(p.lines, func(line string) bool { return strings.HasSuffix(line, "// "+mark) })
	if i < 0 {
		panic("no line is marked " + mark)
	}
	return i + 1
}

var declaration = regexp.MustCompile(`^func (\w+)`)

func (p *program) expand(stack string) string {
	frames := strings.Split(stack, "; ")
	for i, name := range frames {
		mark, marked := strings.CutPrefix(name, "@")
		switch {
		case marked:
			for _, line := range p.lines[:p.line(mark)] {
				if match := declaration.FindStringSubmatch(line); match != nil {
					frames[i] = fmt.Sprintf("main.%s app/main.go:%d", match[1], p.line(mark))
				}
			}
		case strings.HasPrefix(name, "lib."):
			frames[i] = "example.com/" + name + " example.com/lib@v1.0.0/lib.go:1"
		case !strings.Contains(name, " "):
			frames[i] = name + " " + path.Join(summary.Frame{Function: name}.Package(), "file.go") + ":1"
		}
	}
	return strings.Join(frames, "; ")
}

// diagnosis is what came of one simulated run.
type diagnosis struct {
	*program
	report.Diagnosis
	Outcome Outcome
}

func (p *program) run(procs int, main func(*goroutine)) diagnosis {
	p.t.Helper()
	a := aggregate.New(p.cores, p.limits)
	tracetest.Simulate(procs, p.expand, main).Feed(a)
	result, input := a.Finish(), p.input
	input.Run, input.Graphs, input.Latency = result.Run, result.Graphs, result.Latency
	input.Source = source.New(result.Run, p.dir, true)
	m := model.New(input)
	d := diagnosis{program: p, Outcome: Apply(m)}
	overview.Fill(&d.Diagnosis, m, d.Outcome.Polling)
	d.Findings = d.Outcome.Findings

	var ofTime, ofCores float64
	for _, part := range d.Time.Parts {
		ofTime += part.Share
	}
	for _, part := range d.Cores.Parts {
		ofCores += part.Share
	}
	if math.Abs(ofTime-1) > 1e-9 || math.Abs(ofCores-1) > 1e-9 {
		p.t.Errorf("the parts of the time add up to %v, and those of the cores to %v", ofTime, ofCores)
	}
	return d
}

// first returns the first finding, which must be serious, of the kind, and at the mark.
func (d diagnosis) first(kind, mark string) report.Finding {
	d.t.Helper()
	if len(d.Findings) == 0 {
		d.t.Fatalf("no finding, and the time went to %+v", d.Time.Parts)
	}
	f := d.Findings[0]
	if f.Kind != kind || !f.Severity.Serious() || f.Location.Line != d.line(mark) {
		d.t.Fatalf("want %s at line %d, got %s %s at line %d: %s", kind, d.line(mark), f.Severity, f.Kind, f.Location.Line, f.Summary)
	}
	return f
}

func (d diagnosis) healthy() {
	d.t.Helper()
	for _, f := range d.Findings {
		if f.Severity.Serious() {
			d.t.Errorf("false alarm: %s %s at line %d: %s", f.Severity, f.Kind, f.Location.Line, f.Summary)
		}
	}
}

// rankOf is that of the worst finding of a kind, or -1 for none.
func (d diagnosis) rankOf(kind string) int {
	if i := slices.IndexFunc(d.Findings, func(f report.Finding) bool { return f.Kind == kind }); i >= 0 {
		return d.Findings[i].Severity.Rank()
	}
	return -1
}

// gainHolds checks a finding's gain against what the fixed program really saves.
func (d diagnosis) gainHolds(f report.Finding, fixed diagnosis) {
	d.t.Helper()
	saved := 1 - fixed.Totals.Seconds/d.Totals.Seconds
	if g := f.Gain; g == nil || g.Of != report.OfWall || saved > g.High+0.01 || g.Low != nil && (saved < *g.Low || g.High-*g.Low > 0.3) {
		d.t.Errorf("the fix saves %.2f, and the gain is %+v", saved, g)
	}
}

// checkSweep wants ranks that go from high to none, one step at a time.
func checkSweep(t *testing.T, ranks []int) {
	t.Helper()
	if !slices.Equal(slices.Compact(slices.Clone(ranks)), []int{2, 1, 0, -1}) {
		t.Errorf("severities by rank: %v", ranks)
	}
}

func mentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in: %s", phrase, text)
		}
	}
}
