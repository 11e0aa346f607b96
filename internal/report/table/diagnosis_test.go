package table

import (
	"fmt"
	"slices"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

func TestSaving(t *testing.T) {
	for want, gain := range map[string]report.Gain{
		"would save about 80 to 90% of the run": {Of: report.OfWall, Low: new(0.8), High: 0.9},
		"would save about 50% of the run":       {Of: report.OfWall, Low: new(0.499), High: 0.501},
		"would save at most 30% of the CPU":     {Of: report.OfCPU, High: 0.3},
		"would save at most 1% of the CPU":      {Of: report.OfCPU, High: 0.001},
		"could save nearly all of the p99":      {Of: report.OfP99, High: 0.998},
		"would cut the p99 by at most 40%":      {Of: report.OfP99, Low: new(0.0), High: 0.4},
	} {
		if got := Saving(gain); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFixDropsASettingThatMeasuredWorse(t *testing.T) {
	const advice = "Allocate less at main.go:7. With no change, GOGC=400 collects less, for 2.5 times the heap. Or pool."
	for verdict, want := range map[report.Verdict]string{
		report.Worse:  "Allocate less at main.go:7. Or pool. Don't set GOGC=400: it measured worse.",
		report.Better: advice,
	} {
		tried := &report.SettingResult{Setting: report.Setting{"GOGC": "400"}}
		tried.Verdict = verdict
		if got := Fix(report.Finding{Fix: advice, Verified: tried}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnIgnoredFindingIsNoCleanBill(t *testing.T) {
	d := &report.Diagnosis{
		Health: report.Healthy, Ignored: []report.Finding{{ID: "deadlock:main.a"}},
		Inputs: []report.Input{{Health: report.Healthy, Ignored: []string{"deadlock:main.a"}}},
	}
	if got, want := Headline(d), "No problem found, apart from 1 ignored finding"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	got, want := Inputs(d)[0].Rows[0].Figures[1:], []string{"only ignored", "deadlock:main.a (ignored)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnEndpointThatAFindingNamesIsShown(t *testing.T) {
	d := &report.Diagnosis{Findings: []report.Finding{{Endpoints: []string{"9", "unknown"}}}}
	for i := range 10 {
		d.Requests = append(d.Requests, report.Endpoint{Name: fmt.Sprint(i), P99Seconds: 1})
	}
	shown := ShownEndpoints(d, 2)
	if len(shown) != 2 || shown[0].Name != "0" || shown[1].Name != "9" {
		t.Errorf("got %+v, want 0 and 9", shown)
	}
	above, below := Paths{}.RequestLists(d, 2, 5)
	if len(above.Rows) != 2 || !slices.Equal(above.Caveats, []string{"3 more endpoints below."}) {
		t.Errorf("above: %+v", above)
	}
	if len(below.Rows) != 3 || !slices.Equal(below.Caveats, []string{"The JSON has 5 more endpoints."}) {
		t.Errorf("below: %+v", below)
	}
}

func TestPathsOpenFromTheDirectory(t *testing.T) {
	paths := Paths{Dir: "/home/me/shop/cmd"}
	for _, c := range []struct{ file, function, full, brief string }{
		{"/home/me/shop/cmd/api/main.go", "main.main", "api/main.go:1", "api/main.go:1"},
		{"/home/me/shop/store/db.go", "shop/store.Get", "../store/db.go:1", "../store/db.go:1"},
		{"/app/main.go", "main.main", "/app/main.go:1", "/app/main.go:1"},
		{"/usr/go/src/net/http/a.go", "net/http.Get", "/usr/go/src/net/http/a.go:1", "http/a.go:1"},
		{"/home/me/go/pkg/mod/x.io/y@v1/y.go", "x.io/y.F", "/home/me/go/pkg/mod/x.io/y@v1/y.go:1", "y@v1/y.go:1"},
	} {
		at := report.Location{File: c.file, Line: 1, Function: c.function}
		if full, brief := paths.Full(at), paths.Brief(at); full != c.full || brief != c.brief {
			t.Errorf("got %s and %s, want %s and %s", full, brief, c.full, c.brief)
		}
	}
}
