package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

func finding(severity report.Severity, kind, file string, line int) report.Finding {
	return report.Finding{Severity: severity, Kind: kind, Location: report.Location{File: file, Line: line}}
}

func found(findings ...report.Finding) report.Diagnosis { return report.Diagnosis{Findings: findings} }

func TestCheck(t *testing.T) {
	l := label{
		Kind: "spin", Also: []string{"timer-churn"}, Tolerate: []string{"gc-pressure"},
		File: "main.go", From: 10, To: 12, Alt: [][2]int{{30, 30}},
	}
	right := finding(report.High, "spin", "/src/main.go", 12)
	for i, test := range []struct {
		variant   variant
		diagnosis report.Diagnosis
		want      string // the start of the error; empty if the case passes
	}{
		{faulty, found(right), ""},
		{faulty, found(finding(report.Medium, "timer-churn", "main.go", 30)), ""},
		{faulty, found(right, finding(report.High, "gc-pressure", "main.go", 1)), ""},
		{faulty, found(right, finding(report.High, "io-wait", "main.go", 1)), "false alarm"},
		{faulty, found(), "missed"},
		{faulty, found(finding(report.Low, "spin", "main.go", 10)), "missed"},
		{faulty, found(finding(report.Medium, "io-wait", "main.go", 10), right), "wrong first finding"},
		{faulty, found(finding(report.High, "spin", "main.go", 13)), "wrong line"},
		{faulty, found(finding(report.High, "spin", "domain.go", 10)), "wrong line"},
		{fixed, found(finding(report.Medium, "io-wait", "main.go", 1)), ""},
		{fixed, found(finding(report.Medium, "spin", "main.go", 1)), "false alarm"},
		{fixed, found(finding(report.High, "io-wait", "main.go", 1)), "false alarm"},
		{healthy, found(finding(report.Low, "io-wait", "main.go", 1)), ""},
		{healthy, found(finding(report.Medium, "io-wait", "main.go", 1)), "false alarm"},
		{healthy, report.Diagnosis{Health: report.Inconclusive}, "inconclusive"},
		{healthy, report.Diagnosis{Time: &report.Time{Parts: []report.Part{{Share: 0.6}, {Share: 0.4}}}}, ""},
		{healthy, report.Diagnosis{Time: &report.Time{Parts: []report.Part{{Share: 0.9}}}}, "the parts of time"},
		{healthy, report.Diagnosis{Time: &report.Time{Parts: []report.Part{{Share: 2}, {Share: -1}}}}, "a part of time"},
		{healthy, report.Diagnosis{Cores: &report.Cores{Parts: []report.CPUClass{{Share: 1.1}}}}, "the parts of cores"},
	} {
		err := testCase{label: l, variant: test.variant}.check(&test.diagnosis)
		if (err == nil) != (test.want == "") || err != nil && !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("row %d: got %v, want %q", i, err, test.want)
		}
	}
}

func TestALabelGivesItsCases(t *testing.T) {
	for _, test := range []struct {
		label, subfolder, want string
	}{
		{`{"kind": "none", "args": ["-n"]}`, "", "healthy job [-n];"},
		{`{"kind": "spin"}`, "", "faulty job [];fixed job [-fixed];"},
		{`{"kind": "spin", "args": ["1"], "fixed": ["2"]}`, "", "faulty job [1];fixed job [2];"},
		{`{"kind": "spin", "fixed": null}`, "", "faulty job [];"},
		{`{"kind": "spin", "args": ["1"], "fixed": null}`, "fixed", "faulty job [1];fixed fixed [1];"},
		{`{}`, "", ""},
	} {
		dir := filepath.Join(t.TempDir(), "job")
		if err := os.MkdirAll(filepath.Join(dir, test.subfolder), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, labelFile), []byte(test.label), 0o600); err != nil {
			t.Fatal(err)
		}
		cases, err := findCases(filepath.Dir(dir))
		var got strings.Builder
		for _, c := range cases {
			fmt.Fprintf(&got, "%s %s %v;", c.variant, filepath.Base(c.dir), c.args)
		}
		if got.String() != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%s gave %q and %v, want %q", test.label, &got, err, test.want)
		}
	}
}

func TestARouteMustBeAmongTheEndpoints(t *testing.T) {
	c := testCase{label: label{Kind: "io-wait", Route: "orders"}, variant: faulty}
	for endpoint, passes := range map[string]bool{"GET /orders/{id}": true, "GET /health": false} {
		d := found(report.Finding{Severity: report.High, Kind: "io-wait", Endpoints: []string{endpoint}})
		if err := c.check(&d); (err == nil) != passes {
			t.Errorf("%s: %v", endpoint, err)
		}
	}
}
