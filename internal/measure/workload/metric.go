package workload

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

var (
	number = regexp.MustCompile(`[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d+)?`)
	// grouped has commas that can only be separators of thousands. "1,5" is refused, not guessed at.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	lineEnd = strings.NewReplacer("\r\n", "\n")
)

// CompileMetric reads --metric, in which ^ and $ match at each line.
func CompileMetric(pattern string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, fmt.Errorf("--metric: %w", err)
	}
	return regexp.Compile("(?m)" + pattern)
}

// printedReadings has a reading for the pattern's first group, or its whole match, and one for each named group.
// A group that holds no number, such as one for a unit, is passed over, unless no group holds one.
func (w *Workload) printedReadings(result run) (readings []trial.Reading, err error) {
	pattern := strings.TrimPrefix(w.Metric.String(), "(?m)")
	var unusable []string
	for _, group := range metricGroups(w.Metric) {
		text, found := lastCapture(w.Metric, group, result.loadOutput, result.Output)
		value, unit, ok := parseMetric(text)
		if ok {
			quantity := report.Quantity{Name: cmp.Or(group.name, pattern), Unit: unit}
			readings = append(readings, trial.Reading{Quantity: quantity, Value: value})
			continue
		}
		if found && err == nil {
			err = fmt.Errorf("printed %q where --metric expects one number. "+
				"Put brackets around just the number, as in 'p99=([0-9.]+)'", text)
		}
		if group.name != "" {
			unusable = append(unusable, group.name)
		}
	}
	switch {
	case len(readings) == 0 && err != nil:
		return nil, err
	case len(readings) == 0 && w.Load != nil:
		return nil, result.loadOutput.Failure("printed nothing that matches --metric '%s'", pattern)
	case len(readings) == 0:
		return nil, result.Output.Failure("printed nothing that matches --metric '%s'", pattern)
	}
	for _, name := range unusable {
		w.note(name, "The group "+name+" of --metric held no number in some run, so it is no metric.")
	}
	several := len(readings) > 1
	for i := range readings {
		readings[i].Scored = i == 0 || w.ScoreEveryMetric
		// Among several, the flag is for the rates, and a latency beside them is still better lower.
		readings[i].HigherIsBetter = w.HigherIsBetter && (!several || readings[i].Unit == report.PrintedUnit)
	}
	// A lone metric in the first group goes by the pattern, as saved results have it.
	if !several && readings[0].Name == w.Metric.SubexpNames()[min(w.Metric.NumSubexp(), 1)] {
		readings[0].Name = pattern
	}
	return readings, nil
}

// metricGroup is one metric of a pattern. It has several indexes if alternatives repeat its name.
type metricGroup struct {
	name    string
	indexes []int
}

func metricGroups(pattern *regexp.Regexp) (groups []metricGroup) {
	first := min(pattern.NumSubexp(), 1)
	for index, name := range pattern.SubexpNames() {
		known := slices.IndexFunc(groups, func(g metricGroup) bool { return g.name == name })
		switch {
		case name == "" && index != first:
		case known >= 0:
			groups[known].indexes = append(groups[known].indexes, index)
		default:
			groups = append(groups, metricGroup{name, []int{index}})
		}
	}
	return groups
}

// lastCapture returns what a group last captured in the first of the outputs in which it captured anything.
func lastCapture(pattern *regexp.Regexp, group metricGroup, outputs ...proc.Output) (string, bool) {
	for _, output := range outputs {
		text := lineEnd.Replace(string(output))
		for _, match := range slices.Backward(pattern.FindAllStringSubmatchIndex(text, -1)) {
			for _, index := range group.indexes {
				if start, end := match[2*index], match[2*index+1]; start >= 0 {
					return text[start:end], true
				}
			}
		}
	}
	return "", false
}

// parseMetric reads a duration as seconds, because one run's "980µs" must not lose to another's "1.1ms".
func parseMetric(text string) (value float64, unit string, ok bool) {
	numbers := number.FindAllString(text, -1)
	if len(numbers) == 0 {
		return 0, "", false
	}
	fromNumber := text[number.FindStringIndex(text)[0]:]
	duration, err := time.ParseDuration(strings.ReplaceAll(fromNumber, " ", ""))
	if err == nil && strings.HasSuffix(strings.TrimSpace(text), "s") {
		return duration.Seconds(), "sec", true
	}
	if len(numbers) > 1 {
		return 0, "", false
	}
	if grouped.MatchString(numbers[0]) {
		numbers[0] = strings.ReplaceAll(numbers[0], ",", "")
	}
	value, err = strconv.ParseFloat(numbers[0], 64)
	return value, report.PrintedUnit, err == nil && math.Abs(value) < 1e100
}
