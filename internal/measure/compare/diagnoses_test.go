package compare

import (
	"fmt"
	"slices"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

func TestAFindingUnderANewKindIsNeitherNewNorGone(t *testing.T) {
	saved := &report.Diagnosis{Findings: []report.Finding{{ID: "serial-stage:main.a", Severity: report.High}}}
	today := &report.Diagnosis{Findings: []report.Finding{
		{ID: "pool-limit:main.b", FormerIDs: []string{"serial-stage:main.a"}, Severity: report.High},
	}}
	for _, sides := range [][2]*report.Diagnosis{{saved, today}, {today, saved}} {
		var document report.Comparison
		compareDiagnoses(&document, sides[0], sides[1])
		if got := table.Tally(&document); got != "1 unchanged" {
			t.Errorf("got %s, want 1 unchanged", got)
		}
	}
}

func TestEndpointsAreShownAndNotJudged(t *testing.T) {
	before := &report.Diagnosis{Requests: []report.Endpoint{
		{Name: "a", Count: 200, P50Seconds: 0.01, P99Seconds: 0.1}, {Name: "gone", Count: 5, P50Seconds: 1},
	}}
	after := &report.Diagnosis{Requests: []report.Endpoint{{Name: "a", Count: 300, P50Seconds: 0.005, P99Seconds: 0.4}}}
	var document report.Comparison
	compareDiagnoses(&document, before, after)
	var got []string
	for _, shown := range table.Comparison(&document) {
		for _, row := range shown.Rows {
			got = append(got, fmt.Sprint(row.Name, row.Figures))
		}
	}
	want := []string{"a[100 ms 400 ms +300%]", "a[10 ms 5 ms -50.0% 200 → 300]", "gone[1 s - - 5 → 0]"}
	if !slices.Equal(got, want) || document.Has(report.Worse) {
		t.Errorf("got %q and %+v, want %q and no verdict", got, document.Results, want)
	}
}
