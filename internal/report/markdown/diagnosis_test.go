package markdown

import (
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report/reporttest"
)

func TestTheTimeComesBeforeTheFindings(t *testing.T) {
	var out strings.Builder
	if err := Diagnosis(&out, reporttest.Snapshot()); err != nil {
		t.Fatal(err)
	}
	rest := strings.ReplaceAll(out.String(), "&#8203;", "")
	for _, want := range []string{
		"| The slow request: GET /orders/{id} took 200 ms |", "store/db.go:49",
		"| GET /orders/{id} | 346 | 19 ms | 180 ms | 200 ms | 90% of the slow ones' extra time",
		"**Cores:** 95% idle", "pool-limit (high): would cut the p99 by at most 85%", "**Slows:** GET /orders/{id}",
		"estimated from the trace", "Where the requests' time went", "| · SELECT | 346 | 18 ms |",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or too early in:\n%s", want, &out)
		}
	}
}
