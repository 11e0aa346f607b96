package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// diagnosis is the part of `schedscope diagnose --json` that is judged.
type diagnosis struct {
	Verdict  string    `json:"verdict"`
	Findings []finding `json:"findings"`
}

type finding struct {
	Kind     string     `json:"kind"`
	Severity string     `json:"severity"`
	Location location   `json:"location"`
	Related  []location `json:"related"`
	Chain    []location `json:"chain"`
}

type location struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
}

// serious returns the medium and high findings, in the report's order.
func (d diagnosis) serious() []finding {
	return slices.DeleteFunc(slices.Clone(d.Findings), func(f finding) bool { return f.Severity == "low" })
}

// String gives the first serious finding, or else the verdict.
func (d diagnosis) String() string {
	serious := d.serious()
	if len(serious) == 0 {
		return d.Verdict
	}
	f := serious[0]
	if f.Location.File == "" {
		return fmt.Sprintf("%s `%s`", f.Severity, f.Kind)
	}
	return fmt.Sprintf("%s `%s` at %s:%d", f.Severity, f.Kind, filepath.Base(f.Location.File), f.Location.Line)
}

// hit reports whether the old version's first finding is serious and reaches the changed code,
// and the new version has no serious finding of that kind there.
func (c *testCase) hit(before, after diagnosis) bool {
	serious := before.serious()
	if len(serious) == 0 || !c.reaches(serious[0]) {
		return false
	}
	remains := func(f finding) bool { return f.Kind == serious[0].Kind && c.reaches(f) }
	return !slices.ContainsFunc(after.serious(), remains)
}

// reaches reports whether the finding's location, a related line or a link of its chain
// is in a changed function, or in a closure of one.
func (c *testCase) reaches(f finding) bool {
	for _, l := range slices.Concat([]location{f.Location}, f.Related, f.Chain) {
		for _, changed := range c.Changed {
			// The module's own package is followed by a dot, and one below it by a slash.
			for _, symbol := range []string{c.Module + "." + changed, c.Module + "/" + changed} {
				if l.Function == symbol || strings.HasPrefix(l.Function, symbol+".") {
					return true
				}
			}
		}
	}
	return false
}
