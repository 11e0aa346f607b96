package text

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/reporttest"
)

// written renders d as if the user were in the program's directory.
func written(t *testing.T, d *report.Diagnosis) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	saved, err := json.Marshal(d)
	if err != nil {
		t.Fatal(err)
	}
	moved := strings.ReplaceAll(string(saved), reporttest.Root, filepath.ToSlash(dir))
	if d, err = report.Decode[report.Diagnosis]([]byte(moved)); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := Diagnosis(&out, d); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAJobLeadsWithItsTime(t *testing.T) {
	const want = `1 finding. Traced 2 s, using 0.1 of 2 cores.

Where the time went (the critical path)
   95% █████████▌ waiting for the database
                    store/db.go:49 store.query, called from main.go:65,
                    waited for at main.go:80
    3% ▎          running  main.go:12 parse
    2% ▎          everything else
Cores: 95% idle, 5% your code.

1. HIGH  pool-limit  main.go:59            would save about 80 to 90% of the run
   The pool has 5 connections and 40 goroutines want one.
      59 │ db.SetMaxOpenConns(5)
   Fix      Raise SetMaxOpenConns.
   Evidence It costs 95% of the run.
            35 wait at a time.
   ID       pool-limit:main.main

Gains are estimated from the trace. Only untraced runs can measure them.

Ruled out: spin.
`
	if got := written(t, reporttest.Job()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWhatComesFirst(t *testing.T) {
	healthy, failed, jobWithRequests := reporttest.Job(), reporttest.Job(), reporttest.Server()
	healthy.Health, healthy.Findings = report.Healthy, nil
	failed.Health, failed.Findings, failed.Notes = report.Inconclusive, nil, []string{"It panicked."}
	jobWithRequests.Time.Subject, jobWithRequests.Findings[0].Endpoints = report.RunSubject, nil
	pacedLoad := reporttest.Server()
	pacedLoad.Time.Subject = report.RunSubject
	for _, c := range []struct {
		d       *report.Diagnosis
		inOrder []string
	}{
		{healthy, []string{"No problem found.", "95%", "waiting for the database"}},
		{failed, []string{"Inconclusive.", "It panicked.", "Where the time went"}},
		{pacedLoad, []string{"Requests (", "waited for at main.go:65", "1. HIGH", "Where the time went"}},
		{jobWithRequests, []string{"Where the time went", "1. HIGH", "Requests (time in the server)"}},
		{
			reporttest.Snapshot(),
			[]string{"The slow request: GET /orders/{id} took 200 ms", "behind GET /report", "Requests ("},
		},
		{reporttest.Server(), []string{
			"GET /orders/{id} 346 19 ms 180 ms 200 ms",
			"90% of the slow ones' extra time: behind GET /report, which is waiting for the database at store/db.go:49",
			"GET /report * 12 160 ms - 170 ms", "* Only its requests that blocked", "A p99 takes 100 requests.",
			"Not counted: 3 requests cut", "would cut the p99 by at most 85%", "Slows GET /orders/{id}",
			"Where the requests' time went", "· SELECT 346 18 ms ↳ 90% waiting for the network, 10% running",
		}},
	} {
		text := written(t, c.d)
		rest := strings.Join(strings.Fields(text), " ")
		for _, want := range c.inOrder {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%q is missing or too early in:\n%s", want, text)
			}
		}
		for line := range strings.SplitSeq(text, "\n") {
			if styled(line).width() > columns {
				t.Errorf("%q is too long", line)
			}
		}
	}
}

func TestTheFirstFixIsOnTheFirstScreen(t *testing.T) {
	for count := range maxEndpoints - 2 {
		d := reporttest.Server()
		for i := range count {
			other := d.Requests[i%2]
			other.Name = fmt.Sprint("GET /other/", i)
			d.Requests = append(d.Requests, other)
		}
		text := written(t, d)
		top, _, _ := strings.Cut(text, "   Evidence")
		if !strings.Contains(top, "GET /orders/{id}  ") || strings.Count(top, "\n") > screenLines {
			t.Errorf("the endpoint or the Fix is not on the first screen of:\n%s", text)
		}
		if got := strings.Count(text, "\nGET /other/"); got != count {
			t.Errorf("%d of %d endpoints are in:\n%s", got, count, text)
		}
	}
}

func TestALongPathIsKeptWhole(t *testing.T) {
	for length := 1; length < 2*columns; length += 7 {
		d, file := reporttest.Job(), strings.Repeat("x", length)+"/main.go"
		d.Findings[0].Location.File = reporttest.Root + "/" + file
		if got := written(t, d); !strings.Contains(got, " "+file+":59") || !strings.Contains(got, "80 to 90%") {
			t.Fatalf("the path or the gain is cut in:\n%s", got)
		}
	}
}
