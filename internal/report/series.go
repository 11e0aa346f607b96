package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// The series of a trace, beside ThreadsSeries. The first four are mean numbers
// of goroutines, and the collector's are shares of the time.
const (
	RunningSeries  = "running"
	RunnableSeries = "runnable"
	BlockedSeries  = "blocked"
	SyscallSeries  = "in syscalls"
	MarkingSeries  = "GC marking"
	PausedSeries   = "GC pauses"
)

// Add appends a point, with no more digits than a chart shows. It leaves out one that changes nothing.
func (s *Series) Add(seconds, value float64) {
	if value >= 100 {
		value = math.Round(value)
	} else {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	}
	if n := len(s.Values); n == 0 || s.Values[n-1] != value {
		s.Seconds, s.Values = append(s.Seconds, math.Round(seconds*1e7)/1e7), append(s.Values, value)
	}
}

// Check says whether a series from a file holds together.
func (s *Series) Check() error {
	if len(s.Seconds) > 0 && len(s.Seconds) != len(s.Values) || !slices.IsSorted(s.Seconds) {
		return fmt.Errorf("the times of its series %q don't fit the values", s.Name)
	}
	return nil
}
