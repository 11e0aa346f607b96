package verify

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/target"
)

// The program prints its score, so that no verdict depends on this machine's noise.
const source = `package main

import "os"

func main() {
	if os.Getenv("BREAK") != "" {
		panic("broken")
	}
	println("cost", map[bool]int{true: 50, false: 100}[os.Getenv("GOMAXPROCS") == "1"])
}
`

func TestFindings(t *testing.T) {
	t.Setenv("GOMAXPROCS", "2")
	file := filepath.Join(t.TempDir(), "job.go")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	named, err := target.Resolve(t.Context(), file, "")
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Plan: trial.Plan{Config: stats.Defaults, Runs: 7}, Workload: workload.Options{Timeout: time.Minute}}
	options.Workload.Metric, _ = workload.CompileMetric(`cost (\d+)`)
	verified := func(tries ...map[string]string) *report.Diagnosis {
		diagnosis := &report.Diagnosis{Totals: report.Totals{Seconds: 1000}}
		for _, try := range tries {
			diagnosis.Findings = append(diagnosis.Findings, report.Finding{Try: try})
		}
		if err := Findings(t.Context(), "program", named.Program, diagnosis, options, progress.New(io.Discard)); err != nil {
			t.Fatal(err)
		}
		return diagnosis
	}

	oneProc := map[string]string{"GOMAXPROCS": "1"}
	findings := verified(oneProc, nil, map[string]string{"GOGC": "400"}, oneProc).Findings
	if gain := findings[0].Verified; gain.Verdict != report.Better || gain.Method.Comparisons != 2 || !strings.Contains(gain.Costs[0], "1 core") || findings[3].Verified != gain {
		t.Errorf("GOMAXPROCS=1 gave %+v", gain)
	}
	if none := findings[2].Verified; findings[1].Verified != nil || !strings.HasPrefix(none.Summary, "no gain") {
		t.Errorf("GOGC=400 gave %+v", none)
	}

	options.Workload.Metric = nil
	for want, try := range map[string]map[string]string{"panic: broken": {"BREAK": "1"}, "nothing to verify": nil, "other work than in the trace": oneProc} {
		if diagnosis := verified(try); diagnosis.Findings[0].Verified != nil || !strings.Contains(strings.Join(diagnosis.Notes, " "), want) {
			t.Errorf("%v gave the notes %q, want %q", try, diagnosis.Notes, want)
		}
	}
}
