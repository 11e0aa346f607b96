package pprof

import (
	"cmp"
	"math"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
)

// timeMeasure is the sample type of the critical path.
const timeMeasure = "time"

// withTime returns a copy of stacks, which may be nil, with a further measure for the time budget.
// A part's stack is the wait that it held up, its caller and its line. Its state is a remark.
func withTime(stacks *report.Profile, budget *report.Time) *report.Profile {
	stacks = cmp.Or(stacks, &report.Profile{})
	measure := report.ProfileMeasure{Name: timeMeasure, Unit: report.NanosecondsUnit}
	merged := report.NewProfileBuilder(append(slices.Clone(stacks.Measures), measure)...)
	merged.Dropped = stacks.Dropped
	moved := make([]int, len(stacks.Calls))
	for i, caller := range stacks.Callers {
		if caller >= 0 {
			caller = moved[caller]
		}
		moved[i] = merged.Call(caller, stacks.Frames[stacks.Calls[i]])
		for m, measure := range stacks.Measures {
			merged.Measures[m].Values[moved[i]] += measure.Values[i]
		}
	}
	for _, part := range budget.Parts {
		state := report.Frame{Function: "[" + string(part.State) + "]"}
		call := -1
		enter := func(at *report.Location) {
			call = merged.Call(call, report.Frame{Function: at.Function, File: at.File, Line: at.Line})
		}
		if part.Via != nil {
			enter(part.Via)
		}
		if part.Caller != nil {
			enter(part.Caller)
		}
		enter(cmp.Or(part.Location, &report.Location{Function: state.Function}))
		call = merged.Call(call, state)
		merged.Measures[len(stacks.Measures)].Values[call] += nanoseconds(part.Share * budget.Seconds)
	}
	return merged.Profile
}

func nanoseconds(seconds float64) int64 { return int64(math.Round(seconds * 1e9)) }
