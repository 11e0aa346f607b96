package html

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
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
	stacks := report.NewProfileBuilder(report.ProfileMeasure{Name: report.CPUMeasure}, report.ProfileMeasure{Name: report.DelayMeasure}, report.ProfileMeasure{Name: report.BlockedMeasure})
	for i := range 50_000 {
		call := stacks.Call(i-1-random.IntN(min(i+1, 200)), report.Frame{Function: fmt.Sprint(long, i), File: long})
		stacks.Measures[i%3].Values[call] = random.Int64N(1e9)
	}
	d.Profile = stacks.Pruned(1000)

	page := rendered(t, Diagnosis, d)
	if t.Logf("%d bytes", len(page)); len(page) > 5e6 {
		t.Error("the page is over 5 MB")
	}
	for _, dropped := range []string{"401 lesser findings", "5,000 goroutine groups", "small calls", "narrowest boxes", "finer than 510 ms"} {
		if !bytes.Contains(page, []byte(dropped)) {
			t.Errorf("the page does not mention %q", dropped)
		}
	}
}
