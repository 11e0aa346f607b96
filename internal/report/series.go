package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Series is one quantity over time. Values[i] holds from Seconds[i] to the next point.
// Seconds is empty for a log whose records were trimmed of their times.
type Series struct {
	Name    string    `json:"name"`
	Seconds []float64 `json:"seconds"`
	Values  []float64 `json:"values"`
}

// The series of a scheduler log.
const (
	IdleProcsSeries   = "idle Ps"
	GlobalQueueSeries = "global queue"
	LocalQueuesSeries = "local queues"
	ThreadsSeries     = "threads"
	GoroutinesSeries  = "goroutines"
)

// The series of a trace, beside ThreadsSeries. The first four are mean numbers
// of goroutines, and those of GC are shares of the time.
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

// check says whether a series from a file holds together.
func (s *Series) check() error {
	if len(s.Seconds) > 0 && len(s.Seconds) != len(s.Values) || !slices.IsSorted(s.Seconds) {
		return fmt.Errorf("the times of its series %q don't fit the values", s.Name)
	}
	return nil
}
