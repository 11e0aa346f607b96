package workload

import (
	"fmt"
	"math"
	"regexp"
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

// printedReading takes the last match in the load's output, or else in the program's.
func (w *Workload) printedReading(result run) (trial.Reading, error) {
	pattern := strings.TrimPrefix(w.Metric.String(), "(?m)")
	for _, output := range []proc.Output{result.loadOutput, result.Output} {
		matches := w.Metric.FindAllStringSubmatch(lineEnd.Replace(string(output)), -1)
		if len(matches) == 0 {
			continue
		}
		text := matches[len(matches)-1][min(w.Metric.NumSubexp(), 1)]
		value, unit, ok := parseMetric(text)
		if !ok {
			return trial.Reading{}, fmt.Errorf("printed %q where --metric expects one number. Put brackets around just the number, as in 'p99=([0-9.]+)'", text)
		}
		return trial.Reading{Quantity: report.Quantity{Name: pattern, Unit: unit, HigherIsBetter: w.HigherIsBetter}, Value: value, Scored: true}, nil
	}
	shown := result.Output
	if w.Load != nil {
		shown = result.loadOutput
	}
	return trial.Reading{}, shown.Failure("printed nothing that matches --metric '%s'", pattern)
}

// parseMetric reads a duration as seconds, because one run's "980µs" must not lose to another's "1.1ms".
func parseMetric(text string) (value float64, unit string, ok bool) {
	numbers := number.FindAllString(text, -1)
	if len(numbers) == 0 {
		return 0, "", false
	}
	fromNumber := text[number.FindStringIndex(text)[0]:]
	if duration, err := time.ParseDuration(strings.ReplaceAll(fromNumber, " ", "")); err == nil && strings.HasSuffix(strings.TrimSpace(text), "s") {
		return duration.Seconds(), "sec", true
	}
	if len(numbers) > 1 {
		return 0, "", false
	}
	if grouped.MatchString(numbers[0]) {
		numbers[0] = strings.ReplaceAll(numbers[0], ",", "")
	}
	value, err := strconv.ParseFloat(numbers[0], 64)
	return value, report.PrintedUnit, err == nil && math.Abs(value) < 1e100
}
