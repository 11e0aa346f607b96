package rules

import (
	"go/parser"
	"slices"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

func TestAShortRunDecidesNothing(t *testing.T) {
	s := newScene(t, loops)
	s.Duration, s.Busy = 30*ms, 30*ms
	s.burns(s.main, "runtime.selectnbrecv @poll", 100)
	s.finds(report.Low, "spin", "@poll")
	if out := s.apply(); out.Conclusive || len(out.Fine) > 0 || len(out.Notes) != 1 {
		t.Errorf("%+v", out)
	}
}

func TestABusyTraceWithNoSamplesSaysWhatItCannotSee(t *testing.T) {
	s := newScene(t, "")
	if out := s.apply(); !slices.Contains(out.Unchecked, "spin") || !slices.Contains(out.Fine, "deadlock") || out.CPU != nil {
		t.Errorf("%+v", out)
	}
	s.Busy = ms
	if out := s.apply(); len(out.Unchecked) > 0 {
		t.Errorf("an idle program leaves %v unchecked", out.Unchecked)
	}
}

func TestFindingsSortBySeverityAndThenByDistancePastTheCutoff(t *testing.T) {
	s := newScene(t, "")
	st := newStudy(s.input())
	var findings []*finding
	for function, cost := range map[string]report.Cost{
		"main.c.func1.2": wallShare(0.6), "main.b[...]": cpuShare(0.4), "main.a-range1": {Metric: report.Threads, Value: 900}, "main.d": cpuShare(0.11),
	} {
		f := st.newFinding(summary.Frame{Function: function}, cost, nil)
		f.rule = spin
		findings = append(findings, f)
	}
	var ids []string
	for _, f := range rank(findings) {
		ids = append(ids, f.ID)
	}
	if want := []string{"spin:main.a", "spin:main.b", "spin:main.c", "spin:main.d"}; !slices.Equal(ids, want) {
		t.Errorf("got %v", ids)
	}
}

func TestCPUGoesToThePackageThatSpendsIt(t *testing.T) {
	s := newScene(t, "func run() {\nlib.Publish() // call\nsum++ // own\n}")
	s.burns(s.main, "fmt.Sprintf log/slog.Debug lib.Publish @call", 60)
	s.burns(s.main, "lib.Publish @call", 15)
	s.burns(s.main, "@own", 25)
	s.burns(s.main, "runtime.traceStack lib.Publish @call", 40)
	cpu := s.apply().CPU
	if cpu.Samples != 100 || len(cpu.Packages) != 2 {
		t.Fatalf("%+v", cpu)
	}
	if p := cpu.Packages[0]; p.Path != "log/slog" || p.Share != 0.6 || p.Through != "example.com/lib" || p.Caller.Line != s.frame("@call").Line {
		t.Errorf("%+v", p)
	}
	if p := cpu.Packages[1]; !p.Own || p.Share != 0.25 {
		t.Errorf("%+v", p)
	}
}

func TestEveryKindsExamplesAreGo(t *testing.T) {
	for _, kind := range Kinds() {
		for _, code := range []string{kind.Before, kind.After} {
			if _, err := parser.ParseExpr("func() {\n" + code + "\n}"); err != nil {
				t.Errorf("%s: %v", kind.Name, err)
			}
		}
	}
}
