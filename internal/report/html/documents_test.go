package html

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/reporttest"
)

const hostile = `"'><img src=x onerror=alert(1)><script>alert(2)//</script></title></svg><!--{{.}}&amp;` + "\u202e"

func rendered[Document any](t *testing.T, render func(io.Writer, *Document) error, document *Document) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := render(&page, document); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

// diagnosis is ten seconds with a finding from the sixth to the eighth. Every free string in it is name.
func diagnosis(name string) *report.Diagnosis {
	at := report.Location{File: name, Line: 7, Function: name, Source: name}
	stacks := report.NewProfileBuilder(report.ProfileMeasure{Name: report.CPUMeasure, Unit: report.CountUnit},
		report.ProfileMeasure{Name: report.BlockedMeasure})
	main := stacks.Call(-1, report.Frame{Function: "main.main", File: "main.go", Own: true})
	big, small := stacks.Call(main, report.Frame{Function: name, File: name}), stacks.Call(main,
		report.Frame{Function: "compress/zlib.smallButWithAVeryLongNameThatCannotFitItsBox", File: "main.go"})
	stacks.Measures[0].Values[big], stacks.Measures[0].Values[small], stacks.Measures[1].Values[small] = 75, 25, 1e9
	return &report.Diagnosis{
		Target: name, Health: report.HasFindings, Totals: report.Totals{Seconds: 10, GOMAXPROCS: 4},
		Findings: []report.Finding{{
			ID: name, Kind: name, Severity: report.Severity(name), Summary: name, Location: at, Fix: name,
			Evidence: []string{name},
			Related:  []report.Related{{Role: name, Location: report.Location{File: name}}}, Verified: experiment(name),
			Chain: []report.Link{{Location: at, Does: name}, {Location: at, Does: name, BackTo: 1}},
			When:  &report.Series{Name: name, Seconds: []float64{0, 6, 8}, Values: []float64{1, 50, 0}},
		}},
		CPU: &report.CPU{
			Samples: 100, Classes: []report.CPUClass{{Name: name, Share: 1}},
			Packages: []report.CPUPackage{{Path: name, Caller: &at, Through: name}},
		},
		Timeline: []report.Series{
			{Name: report.RunningSeries, Seconds: []float64{0, 4}, Values: []float64{1, 3.5}},
			{Name: name, Seconds: []float64{0}, Values: []float64{0}},
		},
		Groups: []report.Group{
			{Location: at, Count: 9, RunningSeconds: 2}, {Count: 1000, RunningSeconds: 1e-7, Delay: &report.Delay{}},
		},
		Profile: stacks.Profile, Fine: []string{name}, Unchecked: []string{name}, Notes: []string{name},
	}
}

// snapshot is a server's diagnosis, in which the names of endpoints, spans, files and waits end in name.
func snapshot(t *testing.T, name string) *report.Diagnosis {
	t.Helper()
	saved, err := json.Marshal(reporttest.Snapshot())
	if err != nil {
		t.Fatal(err)
	}
	quoted, _ := json.Marshal(name)
	ends := regexp.MustCompile(`(?:\{id\}|/report|SELECT|\.go|database|network|idle)"`)
	saved = ends.ReplaceAllFunc(saved, func(end []byte) []byte { return slices.Concat(end[:len(end)-1], quoted[1:]) })
	d, err := report.Decode[report.Diagnosis](saved)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func sample(middle float64) report.Sample {
	return report.Sample{
		Median: middle, Runs: []float64{0.9 * middle, middle, 1.1 * middle},
		Interval: &report.Interval{Low: 0.9 * middle, High: 1.1 * middle},
	}
}

func result(name string) report.Result {
	return report.Result{
		Quantity: report.Quantity{Name: name, Unit: name}, Old: sample(2), New: sample(1), Causes: []string{name},
		Judgement: report.Judgement{
			Verdict: report.Better, Change: new(-0.5), Interval: &report.Interval{Low: -0.6, High: -0.4},
		},
	}
}

func experiment(name string) *report.SettingResult {
	return &report.SettingResult{
		Setting: report.Setting{name: name}, Result: result(name), Summary: name, Costs: []string{name},
	}
}

// pages has one of each kind, by a selector for something that it must draw.
func pages(t *testing.T, name string) map[string][]byte {
	t.Helper()
	notes, at := []string{name}, report.Location{File: name, Function: name, Source: name}
	return map[string][]byte{
		".chain .loop": rendered(t, Diagnosis, diagnosis(name)),
		"[data-untimed] .limit": rendered(t, Diagnosis, &report.Diagnosis{
			Target: name, Health: report.Inconclusive, Totals: report.Totals{Samples: 3, GOMAXPROCS: 2}, Notes: notes,
			Timeline: []report.Series{{Name: report.IdleProcsSeries, Values: []float64{2, 0, 1}}},
		}),
		".waterfall .wake": rendered(t, Diagnosis, snapshot(t, name)),
		".plot .band": rendered(t, Comparison, &report.Comparison{
			Old: name, New: name, Results: []report.Result{result(name)},
			Method: &report.Method{Comparisons: 1, MinChange: 0.02}, Notes: notes,
		}),
		".scaling .whisker": rendered(t, Tune, &report.Tune{
			Target: name, Summary: name, Recommended: report.Setting{name: name}, Score: report.Quantity{Name: name},
			Confirmation: experiment(name), Notes: notes,
			Variants: []report.Variant{
				{Name: name, GOMAXPROCS: 4, Measure: report.Measure{Sample: sample(2)}},
				{
					Name: name, GOMAXPROCS: 1, Setting: report.Setting{name: name},
					Measure: report.Measure{Sample: sample(1), Judgement: new(result(name).Judgement)},
				},
			},
		}),
		".finding .source": rendered(t, Vet, &report.Vet{
			Target: name, Errors: notes, Passes: []report.VetPass{{Name: name, Summary: name}},
			Findings: []report.VetFinding{
				{ID: name, Kind: name, Summary: name, Location: at, Fix: name, Change: &report.Change{Summary: name}},
			},
		}),
		".plot .rule": rendered(t, Lab, &report.Lab{Machine: report.Machine{CPU: name, Go: name}, Notes: notes,
			Experiments: []report.LabExperiment{{
				Name: name, Question: name, Claim: name, Status: report.ClaimHolds, Remarks: notes,
				Evidence: &report.Evidence{Value: 3, AtLeast: new(2.0)},
				Rows: []report.LabRow{
					{Name: name, Measure: name, Sample: new(sample(1))}, {Name: name, Measure: name, Skipped: name},
				},
			}}}),
	}
}
