package rewrite

import (
	"fmt"
	"maps"
	"strconv"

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
		return collectorSettings(peak)
	}
	if len(finding.Try) == 0 {
		return nil
	}
	setting := report.Setting(maps.Clone(finding.Try))
	change := settingChange(setting.String(), []report.Setting{setting})
	if procs := setting["GOMAXPROCS"]; procs != "" {
		change.Judge = fmt.Sprintf("It caps the process at %s of the cores, so work that runs in parallel would suffer.", procs)
	}
	return []Change{change}
}

func collectorSettings(peak float64) []Change {
	var percents, limits []report.Setting
	for percent := 200; percent <= 3200; percent *= 2 {
		percents = append(percents, report.Setting{"GOGC": strconv.Itoa(percent)})
	}
	least := leastMemoryLimit
	for float64(least) < 2*peak {
		least *= 2
	}
	for limit := least; limit <= 8*least; limit *= 2 {
		limits = append(limits, report.Setting{"GOGC": "off", "GOMEMLIMIT": fmt.Sprint(limit/mebibyte, "MiB")})
	}
	percent, limit := settingChange("GOGC", percents), settingChange("GOMEMLIMIT", limits)
	percent.Judge = "It trades memory for time. Check that the machine or the container has the room."
	limit.Judge = "It trades memory for time. If the live heap ever nears the limit, the collector runs all the time."
	if peak == 0 {
		return []Change{percent}
	}
	return []Change{percent, limit}
}

func settingChange(subject string, settings []report.Setting) Change {
	change := Change{Sort: report.ChangeSetting, ID: subject, Subject: subject, Original: "default", Numeric: len(settings) > 1}
	for _, setting := range settings {
		change.Options = append(change.Options, Option{Label: setting.String(), Summary: "Run with " + setting.String(), Setting: setting})
	}
	return change
}
