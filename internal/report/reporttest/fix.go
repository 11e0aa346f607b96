package reporttest

import "github.com/schedscope/schedscope/internal/report"

// Fix has a proved change, one that was turned down and a finding that is left. Every free string in it is name.
func Fix(name string) *report.Fix {
	at := report.Location{File: name, Line: 3, Source: name}
	cause := report.Cause{ID: name, Kind: name, Severity: report.High, Summary: name, Location: at}
	sample := report.Sample{Median: 2, Runs: []float64{1, 2, 3}}
	score := report.Quantity{Name: name, Unit: "sec"}
	proved := report.Attempt{
		Finding: cause, Summary: name, Location: at, Outcome: report.Proved, Score: score, Judge: name,
		Curve: []report.CurvePoint{
			{Value: name, Sample: sample}, {Value: name, Sample: sample, Chosen: true}, {Value: name, Rejected: name},
		},
		Result: &report.Result{Quantity: score, Old: sample, New: sample}, Method: &report.Method{},
		Checks: []report.Check{{Name: name, Status: report.Passed, Detail: name}},
		Costs:  []string{name}, Caveats: []string{name},
	}
	return &report.Fix{
		Target: name, Summary: name, Root: name, Saved: name, Settings: report.Setting{"GOGC": name}, Notes: []string{name},
		Patch:     "diff --git a/x b/x\n@@ -1 +1 @@\n-\told\n+\t" + name + "\n",
		Attempts:  []report.Attempt{proved, {Finding: cause, Summary: name, Outcome: report.Rejected, Reason: name}},
		Remaining: []report.Unfixed{{Cause: cause, Reason: name, Advice: name}},
	}
}
