package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

// sumTolerance allows for shares that were rounded in a report.
const sumTolerance = 0.005

// check returns each way in which the diagnosis disagrees with the label, or with itself.
func (c testCase) check(d *report.Diagnosis) error {
	problems := []error{checkBudgets(d)}
	switch {
	case c.variant == faulty:
		problems = append(problems, c.label.checkFirstFinding(d))
	case c.variant == healthy && d.Health == report.Inconclusive && !c.label.tolerates(string(report.Inconclusive)):
		problems = append(problems, fmt.Errorf("inconclusive: %s", strings.Join(d.Notes, " ")))
	}
	for _, finding := range d.Findings {
		if c.isFalseAlarm(finding) {
			problems = append(problems, fmt.Errorf("false alarm: %s", describe(finding)))
		}
	}
	return errors.Join(problems...)
}

func (c testCase) isFalseAlarm(f report.Finding) bool {
	switch {
	case c.label.tolerates(f.Kind):
		return false
	case c.variant == faulty:
		return f.Severity == report.High && !c.label.acceptsKind(f.Kind)
	case c.variant == fixed:
		return f.Severity == report.High || f.Severity.Serious() && f.Kind == c.label.Kind
	}
	return f.Severity.Serious()
}

func (l label) checkFirstFinding(d *report.Diagnosis) error {
	if !d.Reaches(report.Medium) {
		return fmt.Errorf("missed: the verdict is %q, want a finding of %s", d.Health, l.Kind)
	}
	first := d.Findings[0]
	switch {
	case !first.Severity.Serious() || !l.acceptsKind(first.Kind):
		return fmt.Errorf("wrong first finding: %s, want %s", describe(first), l.Kind)
	case !l.acceptsLocation(first.Location):
		return fmt.Errorf("wrong line: %s, want %s:%v", describe(first), l.File, l.ranges())
	case !strings.Contains(strings.Join(first.Endpoints, "\n"), l.Route):
		return fmt.Errorf("wrong endpoints: %q, want one with %q", first.Endpoints, l.Route)
	}
	return nil
}

func (l label) acceptsLocation(at report.Location) bool {
	if len(l.ranges()) == 0 {
		return true
	}
	inFile := strings.HasSuffix("/"+filepath.ToSlash(at.File), "/"+l.File)
	return inFile && slices.ContainsFunc(l.ranges(), func(lines [2]int) bool {
		return lines[0] <= at.Line && at.Line <= lines[1]
	})
}

// checkBudgets checks the budgets that the diagnosis has.
func checkBudgets(d *report.Diagnosis) error {
	var problems []error
	if d.Time != nil {
		problems = append(problems, checkSum("time", d.Time.Parts, func(p report.Part) float64 { return p.Share }))
	}
	if d.Cores != nil {
		problems = append(problems, checkSum("cores", d.Cores.Parts, func(p report.CPUClass) float64 { return p.Share }))
	}
	return errors.Join(problems...)
}

func checkSum[Part any](budget string, parts []Part, share func(Part) float64) error {
	sum := 0.0
	for _, part := range parts {
		if share(part) < 0 {
			return fmt.Errorf("a part of %s has the share %g", budget, share(part))
		}
		sum += share(part)
	}
	if math.Abs(sum-1) > sumTolerance {
		return fmt.Errorf("the parts of %s add up to %.4f, want 1", budget, sum)
	}
	return nil
}

func describe(f report.Finding) string {
	return fmt.Sprintf("%s %s at %s:%d", f.Severity, f.Kind, filepath.Base(f.Location.File), f.Location.Line)
}

// headline describes a diagnosis by its first finding.
func headline(d *report.Diagnosis) string {
	if len(d.Findings) == 0 {
		return string(d.Health)
	}
	return describe(d.Findings[0])
}
