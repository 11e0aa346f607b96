package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Profile is a tree of calls, in columns. Call i is Frames[Calls[i]], made by
// call Callers[i], which comes before it and is -1 for the start of a stack.
type Profile struct {
	Measures []ProfileMeasure `json:"measures"`
	Callers  []int            `json:"callers"`
	Calls    []int            `json:"calls"`
	Frames   []Frame          `json:"frames"`
	// Dropped counts the calls that were too small to keep. What they held is under SmallerCalls.
	Dropped int `json:"dropped,omitempty"`
}

// ProfileMeasure gives each call the amount of the stacks that end there.
type ProfileMeasure struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
	// Estimated is set if preemptions stand in for CPU samples.
	Estimated bool    `json:"estimated,omitempty"`
	Values    []int64 `json:"values"`
}

// The names of measures, and their units.
const (
	CPUMeasure      = "cpu"
	DelayMeasure    = "delay"
	BlockedMeasure  = "blocked"
	SwitchesMeasure = "switches"

	CountUnit       = "count"
	NanosecondsUnit = "nanoseconds"
)

// Frame is a line that a stack passes through. One with no file is a remark in brackets.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Own      bool   `json:"own,omitempty"` // the user's code
}

// SmallerCalls stands for the calls that Pruned dropped from one caller.
const SmallerCalls = "[smaller calls]"

// Remark returns the words of a frame that only says why its caller stopped.
func (f Frame) Remark() (string, bool) {
	return strings.Trim(f.Function, "[]"), f.File == "" && strings.HasPrefix(f.Function, "[") && f.Function != SmallerCalls
}

// check says whether a profile from a file holds together.
func (p *Profile) check() error {
	broken := len(p.Callers) != len(p.Calls) || slices.ContainsFunc(p.Measures, func(m ProfileMeasure) bool {
		return len(m.Values) != len(p.Calls) || slices.ContainsFunc(m.Values, func(v int64) bool { return v < 0 })
	})
	for i, frame := range p.Calls {
		broken = broken || frame < 0 || frame >= len(p.Frames) || p.Callers[i] < -1 || p.Callers[i] >= i
	}
	if broken {
		return errors.New("the columns of its profile don't agree")
	}
	return nil
}

// Pruned keeps so many of the heaviest calls in each measure, and all of its total.
func (p *Profile) Pruned(limit int) *Profile {
	keep := make([]bool, len(p.Calls))
	for _, measure := range p.Measures {
		for _, call := range p.heaviest(measure, limit) {
			keep[call] = true
		}
	}
	pruned := NewProfileBuilder(p.Measures...)
	pruned.Dropped = p.Dropped
	moved := make([]int, len(p.Calls))
	for i, caller := range p.Callers {
		at := -1
		if caller >= 0 {
			at = moved[caller]
		}
		switch {
		case keep[i]:
			at = pruned.Call(at, p.Frames[p.Calls[i]])
		case caller < 0 || keep[caller]:
			at = pruned.Call(at, Frame{Function: SmallerCalls})
			fallthrough
		default:
			pruned.Dropped++
		}
		moved[i] = at
		for m, measure := range p.Measures {
			pruned.Measures[m].Values[at] += measure.Values[i]
		}
	}
	return pruned.Profile
}

// Totals counts each call with all that it calls.
func (p *Profile) Totals(measure ProfileMeasure) []int64 {
	totals := slices.Clone(measure.Values)
	for i, caller := range slices.Backward(p.Callers) {
		if caller >= 0 {
			totals[caller] += totals[i]
		}
	}
	return totals
}

// heaviest never gives a call without its caller.
func (p *Profile) heaviest(measure ProfileMeasure, limit int) (calls []int) {
	totals := p.Totals(measure)
	for i, total := range totals {
		if total > 0 {
			calls = append(calls, i)
		}
	}
	slices.SortFunc(calls, func(a, b int) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	return calls[:min(len(calls), limit)]
}
