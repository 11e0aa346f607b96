package pprof

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/reporttest"
)

func TestTheCriticalPathIsTheDefaultSampleType(t *testing.T) {
	stacks := report.NewProfileBuilder(report.ProfileMeasure{Name: report.CPUMeasure, Unit: report.CountUnit})
	call := stacks.Call(-1, report.Frame{Function: "main.hot", File: "main.go", Line: 3})
	stacks.Measures[0].Values[call] = 7
	d := reporttest.Job()
	d.Profile = stacks.Profile

	var out bytes.Buffer
	if err := Diagnosis(&out, d); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Parse(&out)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, sample := range p.Sample {
		var lines []int64
		for _, location := range sample.Location {
			lines = append(lines, location.Line[0].Line)
		}
		got = append(got, fmt.Sprint(sample.Value, lines, sample.Label["reason"]))
	}
	want := []string{
		"[7 0] [3] []", "[0 1900000000] [49 65 80] [network]", "[0 60000000] [12] [running]",
		"[0 30000000] [0] [other]", "[0 10000000] [0] [gc]",
	}
	if p.DefaultSampleType != "time" || !slices.Equal(got, want) {
		t.Errorf("the default is %q, with samples %q, want time and %q", p.DefaultSampleType, got, want)
	}
}
