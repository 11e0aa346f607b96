package sarif

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

func results(t *testing.T, d report.Diagnosis) []result {
	t.Helper()
	var text bytes.Buffer
	var log struct{ Runs [1]run }
	if err := Diagnosis(&text, &d, nil); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0].Results
}

func TestAFindingWithNoLineIsAtItsRecording(t *testing.T) {
	findings := []report.Finding{{ID: "idle-procs"}}
	for want, d := range map[string]report.Diagnosis{
		"logs/a%20b.log":       {Target: "./logs/a b.log", Findings: findings},
		"file:///var/log/a":    {Target: "/var/log/a", Findings: findings},
		"./http:/service:6060": {Target: "http://service:6060", Findings: findings},
		"second.log": {Target: "2 recordings", Findings: findings, Inputs: []report.Input{
			{Target: "first.log"}, {Target: "second.log", Findings: []string{"idle-procs"}},
		}},
	} {
		at := results(t, d)[0].Locations
		if len(at) != 1 || at[0].Physical.Artifact.URI != want || at[0].Physical.Region.Line != 1 {
			t.Errorf("%s is at %+v, want %s", d.Target, at, want)
		}
	}
}

// Section 3.27.23 of the standard asks for this.
func TestEveryResultSaysWhetherItIsSuppressed(t *testing.T) {
	got := results(t, report.Diagnosis{Findings: []report.Finding{{}}, Ignored: []report.Finding{{}}})
	if got[0].Suppressions == nil || len(got[0].Suppressions) != 0 || len(got[1].Suppressions) != 1 {
		t.Errorf("got %+v", got)
	}
}
