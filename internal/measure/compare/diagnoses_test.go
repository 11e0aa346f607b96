package compare

import (
	"fmt"
	"slices"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// earlier returns a diagnosis with only the first release's kinds.
func earlier(findings ...report.Finding) *report.Diagnosis {
	return &report.Diagnosis{Fine: []string{"ping-pong"}, Findings: findings}
}

func current(findings ...report.Finding) *report.Diagnosis {
	d := earlier(findings...)
	d.Unchecked = []string{"straggler"}
	return d
}

func TestAFindingUnderANewKindIsNeitherNewNorGone(t *testing.T) {
	saved := earlier(report.Finding{ID: "serial-stage:main.a", Severity: report.High})
	today := current(report.Finding{ID: "pool-limit:main.b", FormerIDs: []string{"serial-stage:main.a"}, Severity: report.High})
	for _, sides := range [][2]*report.Diagnosis{{saved, today}, {today, saved}} {
		var document report.Comparison
		compareDiagnoses(&document, sides[0], sides[1])
		if got := table.Tally(&document); got != "1 unchanged" {
			t.Errorf("got %s, want 1 unchanged", got)
		}
	}
}

func TestFormerIDsDoNotHideANewFindingWithinARelease(t *testing.T) {
	var document report.Comparison
	compareDiagnoses(&document,
		current(report.Finding{ID: "gc-pressure:main.a", Severity: report.High}),
		current(report.Finding{ID: "conn-churn:main.b", FormerIDs: []string{"gc-pressure:main.a"}, Severity: report.High}))
	if got := table.Tally(&document); got != "1 new, 1 gone" {
		t.Errorf("got %s, want 1 new, 1 gone", got)
	}
}

func TestAcrossReleasesSeverityCountsOnlyWithTheCost(t *testing.T) {
	was := report.Finding{ID: "a", Severity: report.Medium, Cost: report.Cost{Metric: report.CPUShare, Value: 0.4}}
	for _, test := range []struct {
		severity report.Severity
		cost     report.Cost
		want     report.Verdict
	}{
		{report.High, report.Cost{Metric: report.CPUShare, Value: 0.45}, report.Unsure},
		{report.High, report.Cost{Metric: report.WallShare, Value: 0.9}, report.Unsure},
		{report.Low, report.Cost{Metric: report.CPUShare, Value: 0.9}, report.Unsure},
		{report.High, report.Cost{Metric: report.CPUShare, Value: 0.9}, report.Worse},
		{report.Low, report.Cost{Metric: report.CPUShare, Value: 0.1}, report.Better},
	} {
		var document report.Comparison
		compareDiagnoses(&document, earlier(was), current(report.Finding{ID: "a", Severity: test.severity, Cost: test.cost}))
		if got := document.Results[0].Verdict; got != test.want {
			t.Errorf("%s at %v is %s, want %s", test.severity, test.cost, got, test.want)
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
