package markdown

import (
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

func TestNamesStayText(t *testing.T) {
	const name = "a|b<img src=x>[l](http://x)`*_\n# @team #12 www.x.org"
	var out strings.Builder
	err := Comparison(&out, &report.Comparison{
		Old: name, New: name, Method: &report.Method{Comparisons: 1}, Notes: []string{name},
		Results: []report.Result{
			{
				Quantity: report.Quantity{Name: name, Unit: name}, Judgement: report.Judgement{Verdict: report.Worse},
				Causes: []string{name},
			},
		},
	})
	if err != nil || strings.Count(out.String(), `a\|b\<img src=x\>\[l\]`) != 6 {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, live := range []string{"://", "@team", "#12", "www.", "\n# ", "`*"} {
		if strings.Contains(out.String(), live) {
			t.Errorf("%q is still markup in\n%s", live, &out)
		}
	}
}
