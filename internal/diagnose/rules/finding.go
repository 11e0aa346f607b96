package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// mostRelated keeps a finding to one screen.
const mostRelated = 5

// finding is a report.Finding in the making.
type finding struct {
	report.Finding
	study   *study
	rule    *rule
	groups  []*summary.Group // the goroutines that it is about
	certain bool             // it holds however short the run was
}

// newFinding returns nil if the cost is not worth a mention.
func (s *study) newFinding(at summary.Frame, cost report.Cost, groups []*summary.Group) *finding {
	f := ofProcess(s.unstretched(cost))
	if f == nil {
		return nil
	}
	f.study, f.groups, f.Location, f.Cost = s, groups, s.locate(at), cost
	if cost.Metric == report.CPUShare && !s.cpu.sampled {
		f.atMost(report.Medium)
	}
	return f
}

// ofProcess is newFinding for a fault that is at no line.
func ofProcess(cost report.Cost) *finding {
	level := severity(cost)
	if level == "" {
		return nil
	}
	return &finding{Finding: report.Finding{Severity: level, Cost: cost, Related: []report.Related{}, Evidence: []string{}}}
}

// listed drops the findings that were not worth a mention.
func listed(findings ...*finding) []*finding {
	return slices.DeleteFunc(findings, func(f *finding) bool { return f == nil })
}

// each makes at most one finding of each candidate.
func each[Candidate any](candidates []Candidate, judge func(Candidate) *finding) (findings []*finding) {
	for _, candidate := range candidates {
		findings = append(findings, judge(candidate))
	}
	return listed(findings...)
}

func (f *finding) atMost(level report.Severity) {
	if f.Severity.Rank() > level.Rank() {
		f.Severity = level
	}
}

func (f *finding) observe(format string, args ...any) {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, args...))
}

// relate adds a line, unless it is unknown or already named.
func (f *finding) relate(role string, at summary.Frame) {
	location := f.study.locate(at)
	named := location == f.Location || slices.ContainsFunc(f.Related, func(r report.Related) bool { return r.Location == location })
	if at.File != "" && !named && len(f.Related) < mostRelated {
		f.Related = append(f.Related, report.Related{Role: role, Location: location})
	}
}

// foldInto makes f evidence for its cause, if that is among the earlier findings.
func (f *finding) foldInto(earlier []*finding) bool {
	for _, cause := range earlier {
		sameGoroutines := slices.ContainsFunc(f.groups, func(g *summary.Group) bool { return slices.Contains(cause.groups, g) })
		if cause.Severity.Serious() && sameGoroutines && slices.Contains(cause.rule.explains, f.rule) {
			if f.Severity.Serious() {
				cause.observe("It also shows as %s, at a cost of %s.", f.rule.Name, f.Cost)
			}
			return true
		}
	}
	return false
}
