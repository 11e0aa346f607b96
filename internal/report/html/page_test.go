package html

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/reporttest"
)

func TestNamesStayText(t *testing.T) {
	tame := pages(t, "name")
	for kind, page := range pages(t, hostile) {
		if got, want := bytes.Count(page, []byte("<")), bytes.Count(tame[kind], []byte("<")); got != want {
			t.Errorf("%s: hostile names make %d tags of %d", kind, got, want)
		}
		for _, live := range []string{"\u202e", `"'>`, "ZgotmplZ", "NaN"} {
			if bytes.Contains(page, []byte(live)) {
				t.Errorf("%s has %q", kind, live)
			}
		}
	}
}

// However long a trace is, its diagnosis has no more than this one.
func TestTheLargestDiagnosisMakesASmallPage(t *testing.T) {
	random, long := rand.New(rand.NewPCG(1, 2)), strings.Repeat("LongName", 20)
	noise := func(points int) (s report.Series) {
		for i := range points {
			s.Add(float64(i)*0.512, 1e6*random.Float64())
		}
		return s
	}
	d := diagnosis(long)
	d.Totals.Seconds, d.GroupsDropped, d.Findings[0].When = 512, 5000, new(noise(64))
	for range 500 {
		d.Findings = append(d.Findings, d.Findings[0])
	}
	for range 100 {
		d.Groups = append(d.Groups, d.Groups[0])
	}
	for range 7 {
		d.Timeline = append(d.Timeline, noise(1000))
	}
	stacks := report.NewProfileBuilder(report.ProfileMeasure{Name: report.CPUMeasure},
		report.ProfileMeasure{Name: report.DelayMeasure}, report.ProfileMeasure{Name: report.BlockedMeasure})
	for i := range 50_000 {
		call := stacks.Call(i-1-random.IntN(min(i+1, 200)), report.Frame{Function: fmt.Sprint(long, i), File: long})
		stacks.Measures[i%3].Values[call] = random.Int64N(1e9)
	}
	d.Profile = stacks.Pruned(1000)
	endpoint := reporttest.Server().Requests[0]
	for i := range 2000 {
		step := report.Step{Part: report.Part{What: fmt.Sprint(long, i%50)}, OffsetSeconds: float64(i) / 1e4, Seconds: 1e-4}
		endpoint.Slowest[0].Steps = append(endpoint.Slowest[0].Steps, step)
	}
	endpoint.Slowest = slices.Repeat(endpoint.Slowest, 10)
	for i := range 200 {
		endpoint.Name = fmt.Sprint(i)
		d.Requests = append(d.Requests, endpoint)
	}

	page := rendered(t, Diagnosis, d)
	if t.Logf("%d bytes", len(page)); len(page) > 5e6 {
		t.Error("the page is over 5 MB")
	}
	for _, dropped := range []string{
		"401 lesser findings", "5,000 goroutine groups", "small calls", "narrowest boxes", "finer than 510 ms",
		"180 more endpoints",
	} {
		if !bytes.Contains(page, []byte(dropped)) {
			t.Errorf("the page does not mention %q", dropped)
		}
	}
}

func TestWhenFollowsTheSeries(t *testing.T) {
	growth := func(from, until int) (values []float64) {
		for i := range 20 {
			values = append(values, float64(10*min(max(i+1-from, 0), until-from)))
		}
		return values
	}
	for want, values := range map[string][]float64{
		"Throughout the run.":                                    {40, 50, 47, 52, 49},
		"Throughout the run, but most from 6 s to 8 s.":          {30, 35, 30, 100, 30},
		"Mostly from 6 s to 8 s.":                                {1, 1, 1, 50, 0},
		"Mostly in 2 stretches, which cover 40% of the run.":     {9, 0, 0, 9, 0},
		"Reaches 3 stuck at 7 s, and stays there.":               {1, 1, 1, 1, 1, 1, 1.6, 3, 3, 3},
		"Grows from the start, to 200 stuck at the end.":         growth(0, 20),
		"Grows from 3 s, to 60 stuck at 5.5 s, and stays there.": growth(6, 12),
		"": {0, 0},
	} {
		series := report.Series{Name: "stuck"}
		for i, value := range values {
			series.Add(10*float64(i)/float64(len(values)), value)
		}
		if got, _ := (&timeline{End: 10}).when(series); got != want {
			t.Errorf("%v: got %q, want %q", values, got, want)
		}
	}
}

func TestPagesSayWhatTheyShow(t *testing.T) {
	fast := reporttest.Server()
	fast.Requests[0].Median.Seconds, fast.Findings[0].Fix = 0.001, "Run `schedscope fix`."
	healthy := reporttest.Job()
	healthy.Health, healthy.Findings = report.Healthy, nil
	fewRuns := &report.Tune{
		Method: report.Method{Paired: true, Comparisons: 1},
		Variants: []report.Variant{{GOMAXPROCS: 2}, {GOMAXPROCS: 1, Measure: report.Measure{
			Judgement: &report.Judgement{Verdict: report.Unsure, Change: new(-0.01)},
		}}},
	}
	evidence := &report.Evidence{Quantity: "one receive", Unit: "allocs", Value: 3, AtMost: new(0.5)}
	broken := &report.Vet{Errors: []string{"a.go:1: undefined: x"}, Findings: []report.VetFinding{{Kind: "busyloop"}}}
	for _, c := range []struct {
		page    []byte
		inOrder []string
	}{
		{
			rendered(t, Diagnosis, healthy),
			[]string{"No problem found", "95%, was spent waiting for the database at store/db.go:49"},
		},
		{
			rendered(t, Diagnosis, reporttest.Job()),
			[]string{"Where the time went", "95% idle", "would save about 80 to 90%"},
		},
		{rendered(t, Diagnosis, reporttest.Snapshot()), []string{"The slow request", `id="requests"`, `id="finding-1"`}},
		{rendered(t, Diagnosis, fast), []string{"Run <code>schedscope fix</code>.", "magnified: 1 ms", ">1 ms</span>"}},
		{rendered(t, Tune, fewRuns), []string{"too few runs for intervals", "<td>too few runs</td>", "pairing each run"}},
		{
			rendered(t, Lab, &report.Lab{Experiments: []report.LabExperiment{{Evidence: evidence}}}),
			[]string{"one receive", "3 allocs"},
		},
		{rendered(t, Vet, broken), []string{"Some packages could not be checked", "undefined: x", "busyloop"}},
	} {
		rest := string(c.page)
		for _, want := range c.inOrder {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Errorf("%q is missing or too early, of %q", want, c.inOrder)
				break
			}
		}
	}
}
