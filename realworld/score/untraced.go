package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/realworld/load"
)

// hangAfter is how long a driver gets for a second of load.
const hangAfter = 3 * time.Second

var errHung = errors.New("hangs")

// metric is a figure of one run.
type metric struct {
	format string
	value  func(result load.Result, cpu time.Duration) float64
}

var metrics = map[string]metric{
	"rate":       {"%.0f ops/s", func(r load.Result, _ time.Duration) float64 { return float64(r.Ops) / r.Seconds }},
	"cpu":        {"%.2f cores", func(r load.Result, cpu time.Duration) float64 { return cpu.Seconds() / r.Seconds }},
	"goroutines": {"%.0f goroutines", func(r load.Result, _ time.Duration) float64 { return float64(r.Goroutines) }},
}

// compareUntraced runs the two versions of each case in turn, and prints the median and range of its metric.
func compareUntraced(ctx context.Context, w io.Writer, cases []*testCase, rounds int) error {
	fmt.Fprintln(w, "| case | versions | old | new |\n|---|---|---|---|")
	for _, c := range cases {
		if c.New == "" {
			continue
		}
		m := metrics[c.Metric]
		var values [2][]float64
		for range rounds {
			for i, d := range []driver{c.pinned, c.fixed} {
				value, err := m.measure(ctx, d)
				if errors.Is(err, errHung) {
					continue
				}
				if err != nil {
					return err
				}
				values[i] = append(values[i], value)
			}
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s |\n", c.name, c.versions(), m.summary(values[0], rounds),
			m.summary(values[1], rounds))
	}
	return nil
}

func (m metric) measure(ctx context.Context, d driver) (float64, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, hangAfter, errHung)
	defer cancel()
	out, state, err := execute(ctx, d.dir, d.program(), "-for=1s")
	if err != nil {
		if errors.Is(context.Cause(ctx), errHung) || strings.Contains(err.Error(), "all goroutines are asleep") {
			return 0, errHung
		}
		return 0, err
	}
	var result load.Result
	if err := json.Unmarshal(out, &result); err != nil {
		return 0, fmt.Errorf("the output of %s: %w", d.program(), err)
	}
	return m.value(result, state.UserTime()+state.SystemTime()), nil
}

// summary describes the values of the rounds that did not hang.
func (m metric) summary(values []float64, rounds int) string {
	if len(values) < rounds {
		return fmt.Sprintf("hangs in %d of %d", rounds-len(values), rounds)
	}
	slices.Sort(values)
	number, _, _ := strings.Cut(m.format, " ")
	return fmt.Sprintf(m.format+" ("+number+" to "+number+")", values[len(values)/2], values[0], values[len(values)-1])
}
