package rules

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	us = time.Microsecond
	ms = time.Millisecond
)

// scene is a program's source and its accounts, built by hand: one second on two Ps, one of them busy.
type scene struct {
	*summary.Run
	t          *testing.T
	file       string
	lines      []string
	main       *summary.Group
	deadlocked bool
	cpuTime    time.Duration
}

func newScene(t *testing.T, code string) *scene {
	t.Helper()
	code = "package main\n" + code
	s := &scene{
		Run: &summary.Run{Duration: time.Second, Procs: 2, Busy: time.Second},
		t:   t, file: filepath.ToSlash(filepath.Join(t.TempDir(), "main.go")), lines: strings.Split(code, "\n"),
	}
	if err := os.WriteFile(s.file, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	s.main = s.group(1)
	s.main.Main = true
	return s
}

var funcName = regexp.MustCompile(`^func (\w+)`)

// frame takes "@x" for the line that ends in "// x", "lib.F" for a dependency's function, and any other name for a standard one.
func (s *scene) frame(name string) summary.Frame {
	s.t.Helper()
	mark, marked := strings.CutPrefix(name, "@")
	switch frame := (summary.Frame{Function: name, Line: 1}); {
	case strings.HasPrefix(name, "lib."):
		frame.Function, frame.File = "example.com/"+name, "example.com/lib@v1.0.0/lib.go"
		return frame
	case !marked:
		frame.File = path.Join(frame.Package(), "file.go")
		return frame
	}
	function := ""
	for i, line := range s.lines {
		if match := funcName.FindStringSubmatch(line); match != nil {
			function = match[1]
		}
		if strings.HasSuffix(line, "// "+mark) {
			return summary.Frame{Function: "main." + function, File: s.file, Line: i + 1}
		}
	}
	s.t.Fatalf("no line is marked %s", mark)
	return summary.Frame{}
}

// stack takes frames separated by spaces, the innermost first.
func (s *scene) stack(frames string) (stack summary.Stack) {
	s.t.Helper()
	for name := range strings.FieldsSeq(frames) {
		stack = append(stack, s.frame(name))
	}
	return stack
}

func (s *scene) group(count int, creation ...string) *summary.Group {
	group := &summary.Group{Count: count, Creation: s.stack(strings.Join(creation, " ")), Parent: s.main}
	s.Groups = append(s.Groups, group)
	return group
}

func times(n int, d time.Duration) (h summary.Histogram) {
	if n > 0 {
		h.AddN(d, n)
	}
	return h
}

// stops adds a site at which a group stops n times, after running for ran, and waits for wait.
func (s *scene) stops(group *summary.Group, reason summary.Reason, frames string, n int, ran, wait time.Duration) *summary.Site {
	site := &summary.Site{Group: group, Reason: reason, Stack: s.stack(frames), Ran: times(n, ran), Wait: times(n, wait)}
	total := time.Duration(n) * wait
	site.Queue = summary.Queue{Total: total, Occupied: min(total, s.Duration), Peak: int((total + s.Duration - 1) / s.Duration)}
	site.Queue.Busy = time.Duration(float64(site.Queue.Occupied) * ratio(s.Busy, s.Duration))
	site.Queue.Lost = min(total, time.Duration(s.Procs)*site.Queue.Occupied-site.Queue.Busy)
	group.Running += time.Duration(n) * ran
	group.Delay.Merge(times(n, us))
	s.Switches += int64(n)
	s.Sites = append(s.Sites, site)
	return site
}

// wakes has one group end all of a site's waits, one in each of its turns.
func (s *scene) wakes(site *summary.Site, by *summary.Group, frames string) *summary.Wake {
	wake := &summary.Wake{Group: by, Stack: s.stack(frames), Count: site.Wait.Count, Runs: site.Wait.Count, Wait: site.Wait.Sum}
	site.Wakes = append(site.Wakes, wake)
	return wake
}

// sticks adds a site at which n goroutines have waited for so long when the run ends.
func (s *scene) sticks(group *summary.Group, reason summary.Reason, frames string, n int, wait time.Duration) *summary.Site {
	site := s.stops(group, reason, frames, 0, 0, 0)
	site.Stuck.For = times(n, wait)
	site.Queue = summary.Queue{Peak: n, Total: time.Duration(n) * wait, Occupied: wait}
	return site
}

// burns adds CPU samples. With a hundred in all, each is one percent.
func (s *scene) burns(group *summary.Group, frames string, n int) {
	stack := s.stack(frames)
	s.Samples = append(s.Samples, summary.Sample{Group: group, Stack: stack, Activity: stack.Activity(), Count: n})
}

func (s *scene) input() Input {
	return Input{Run: s.Run, Source: source.New(s.Run, filepath.Dir(s.file), false), Deadlocked: s.deadlocked, CPUTime: s.cpuTime}
}

func (s *scene) apply() Outcome { return Apply(s.input()) }

// finds checks that there is exactly one finding, and returns it.
func (s *scene) finds(level report.Severity, kind, at string) report.Finding {
	s.t.Helper()
	findings := s.apply().Findings
	if want := s.frame(at); len(findings) != 1 || findings[0].Severity != level || findings[0].Kind != kind || findings[0].Location.Line != want.Line {
		s.t.Fatalf("want only %s %s at line %d, got %+v", level, kind, want.Line, findings)
	}
	return findings[0]
}

func (s *scene) isHealthy() {
	s.t.Helper()
	if findings := s.apply().Findings; slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Severity.Serious() }) {
		s.t.Fatalf("false alarm: %+v", findings)
	}
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q does not mention %q", text, word)
		}
	}
}

func (s *scene) relates(f report.Finding, role, at string) {
	s.t.Helper()
	if !slices.ContainsFunc(f.Related, func(r report.Related) bool { return r.Role == role && r.Line == s.frame(at).Line }) {
		s.t.Errorf("no %q at %s in %+v", role, at, f.Related)
	}
}
