package markdown

import (
	"errors"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

func TestFindingsStayText(t *testing.T) {
	const name = "<b>```\n# @team"
	at := report.Location{File: name, Line: 1, Function: name, Source: name}
	related := []report.Related{{Role: name}}
	var out strings.Builder
	err := errors.Join(
		Diagnosis(&out, &report.Diagnosis{Target: name, Fine: []string{name}, Findings: []report.Finding{{
			ID: name, Kind: name, Summary: name, Location: at, Fix: name, Evidence: []string{name}, Related: related,
			Chain: []report.Link{{Location: at, Does: name}},
		}}}),
		Vet(&out, &report.Vet{
			Errors: []string{name}, Findings: []report.VetFinding{
				{ID: name, Kind: name, Summary: name, Location: at, Fix: name, Related: related},
			},
		}),
	)
	if err != nil {
		t.Fatal(err)
	}
	const oneLine = "<b>```\ufffd# @team"
	prose := out.String()
	for _, fenced := range []string{"``````go\n" + oneLine + "\n``````", "```` " + oneLine + " ````", "```` " +
		oneLine + ":1 ````"} {
		if strings.Count(prose, fenced) != 2 {
			t.Errorf("want %q twice in\n%s", fenced, &out)
		}
		prose = strings.ReplaceAll(prose, fenced, "")
	}
	for _, live := range []string{"<b>", "``", "\n# ", "@team"} {
		if strings.Contains(prose, live) {
			t.Errorf("%q is still markup in\n%s", live, prose)
		}
	}
}

func TestOnlyAChainHasArrows(t *testing.T) {
	for kind, want := range map[string]string{
		"serial-stage": "**Chain:** a waits → b waits",
		"deadlock":     "**Stuck:** a waits; b waits",
	} {
		var p page
		p.finding(&report.Diagnosis{}, report.Finding{Kind: kind, Chain: []report.Link{
			{Location: report.Location{Function: "a"}, Does: "waits"},
			{Location: report.Location{Function: "b"}, Does: "waits"},
		}})
		if got := strings.Join(p.blocks, "\n"); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
