package sarif

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

func written(t *testing.T, d report.Diagnosis) run {
	t.Helper()
	var text bytes.Buffer
	var log struct{ Runs [1]run }
	if err := Diagnosis(&text, &d, nil); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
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
		at := written(t, d).Results[0].Locations
		if len(at) != 1 || at[0].Physical.Artifact.URI != want || at[0].Physical.Region.Line != 1 {
			t.Errorf("%s is at %+v, want %s", d.Target, at, want)
		}
	}
}

func TestAnIgnoredFindingIsNoResult(t *testing.T) {
	got := written(t, report.Diagnosis{
		Findings: []report.Finding{{Kind: "spin"}}, Ignored: []report.Finding{{Kind: "io-wait"}},
	})
	if len(got.Results) != 1 || got.Results[0].RuleID != "spin" {
		t.Errorf("got %+v, want only the spin", got.Results)
	}
}

func TestAnInconclusiveRunCanBeUploaded(t *testing.T) {
	got := written(t, report.Diagnosis{Health: report.Inconclusive}).Invocations[0]
	if !got.Successful || len(got.Notifications) != 1 || got.Notifications[0].Level != "warning" {
		t.Errorf("got %+v, want success and a warning", got)
	}
}

func TestAnAlertFollowsTheIDAndNotTheLine(t *testing.T) {
	hash := func(id string, line int) string {
		f := report.Finding{ID: id, Location: report.Location{File: "main.go", Line: line}}
		return written(t, report.Diagnosis{
			Findings: []report.Finding{f},
		}).Results[0].Fingerprints["primaryLocationLineHash"]
	}
	if first := hash("spin:main.a", 1); first != hash("spin:main.a", 9) || first == hash("spin:main.b", 1) {
		t.Errorf("the hash %q does not follow the ID", first)
	}
}

func TestTheMessageHasTheGainAndTheEndpoints(t *testing.T) {
	f := report.Finding{Gain: &report.Gain{Of: report.OfP99, High: 0.4}, Endpoints: []string{"GET /a/{id}"}}
	got := written(t, report.Diagnosis{Findings: []report.Finding{f}}).Results[0].Message.Text
	if want := "a fix would cut the p99 by at most 40%.\nSlows: GET /a/{{id}}\n"; !strings.Contains(got, want) {
		t.Errorf("%q is not in %q", want, got)
	}
}
