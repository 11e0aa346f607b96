package report

import (
	"fmt"

	"github.com/schedscope/schedscope/internal/report/units"
)

// Metric is the unit of a cost.
type Metric string

const (
	CPUShare   Metric = "cpu-share"
	WallShare  Metric = "wall-share"
	P99Seconds Metric = "p99-seconds"
	Threads    Metric = "threads"
	Goroutines Metric = "goroutines"
	// WaitSeconds are summed over goroutines, as a profile gives them.
	WaitSeconds Metric = "wait-seconds"
)

// Cost is what a finding takes from the traced run.
type Cost struct {
	Metric Metric  `json:"metric"`
	Value  float64 `json:"value"`
}

// String words a cost for a heading or a sentence.
func (c Cost) String() string {
	switch c.Metric {
	case CPUShare:
		return units.Percent(c.Value) + " of the CPU"
	case WallShare:
		return units.Percent(c.Value) + " of the run"
	case WaitSeconds:
		return units.Seconds(c.Value) + " of waiting, summed"
	case P99Seconds:
		return units.Seconds(c.Value) + " at p99"
	}
	return fmt.Sprintf("%s %s", units.Count(int(c.Value)), c.Metric)
}
