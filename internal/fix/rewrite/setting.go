package rewrite

import (
	"fmt"
	"maps"

	"github.com/schedscope/schedscope/internal/report"
)

const (
	mebibyte = 1 << 20
	// leastMemoryLimit is well above the heap of 4 MiB that the collector allows any program.
	leastMemoryLimit = 16 * mebibyte
)

// Settings proposes changes to the environment. Peak is the program's peak memory in bytes, or 0 if that is unknown.
func Settings(finding report.Finding, peak float64) []Change {
	if finding.Kind == "gc-pressure" {
		return []Change{collectorSettings(peak)}
	}
	if len(finding.Try) == 0 {
		return nil
	}
	setting := report.Setting(maps.Clone(finding.Try))
	change := settingChange(setting.String(), []report.Setting{setting})
	if procs := setting["GOMAXPROCS"]; procs != "" {
		change.Judge = fmt.Sprintf("It caps the process at %s of the cores, so work that runs in parallel would suffer.",
			procs)
	}
	return []Change{change}
}

// collectorSettings lets the heap grow by a share of what is live, or up to a limit.
func collectorSettings(peak float64) Change {
	settings := []report.Setting{{"GOGC": "200"}, {"GOGC": "400"}, {"GOGC": "800"}}
	least := leastMemoryLimit
	for float64(least) < 2*peak {
		least *= 2
	}
	for limit := least; peak > 0 && limit <= 4*least; limit *= 4 {
		settings = append(settings, report.Setting{"GOGC": "off", "GOMEMLIMIT": fmt.Sprint(limit/mebibyte, "MiB")})
	}
	change := settingChange("GOGC and GOMEMLIMIT", settings)
	change.Judge = "It trades memory for time, so check that there is room. " +
		"Keep any GOMEMLIMIT well above the largest live heap."
	return change
}

func settingChange(subject string, settings []report.Setting) Change {
	change := Change{Sort: report.ChangeSetting, ID: subject, Subject: subject, Original: "default"}
	for _, setting := range settings {
		change.Options = append(
			change.Options,
			Option{Label: setting.String(), Summary: "Run with " + setting.String(), Setting: setting},
		)
	}
	return change
}
