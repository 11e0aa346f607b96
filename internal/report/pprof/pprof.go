// Package pprof renders a diagnosis's stacks for go tool pprof.
package pprof

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Diagnosis writes one sample type for each measure of the profile, and one for the critical path.
func Diagnosis(w io.Writer, d *report.Diagnosis) error {
	stacks := cmp.Or(d.WholeProfile, d.Profile)
	if d.Time != nil {
		stacks = withTime(stacks, d.Time)
	}
	if stacks == nil {
		return errors.New("this diagnosis has no stacks. They come only from a single execution trace, or from profiles")
	}
	// A mapping that has its symbols keeps pprof from looking for the binary.
	mapping := &profile.Mapping{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
	p := &profile.Profile{Mapping: []*profile.Mapping{mapping}, DurationNanos: nanoseconds(d.Totals.Seconds)}
	if d.Time != nil && len(d.Time.Parts) > 0 {
		p.DefaultSampleType = timeMeasure
	}
	for _, measure := range stacks.Measures {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: measure.Name, Unit: measure.Unit})
		if p.DefaultSampleType == "" && slices.ContainsFunc(measure.Values, nonzero) {
			p.DefaultSampleType = measure.Name
		}
		if measure.Estimated {
			p.Comments = append(p.Comments,
				"The trace has no CPU samples, so "+measure.Name+" has only the time slices that were used up.")
		}
	}
	if stacks.Dropped > 0 {
		p.Comments = append(p.Comments, "The saved diagnosis sums "+units.Plural(stacks.Dropped, "small call")+
			" under "+report.SmallerCalls+". diagnose --pprof keeps all.")
	}

	functions := map[[2]string]*profile.Function{}
	for i, frame := range stacks.Frames {
		key := [2]string{frame.Function, frame.File}
		if functions[key] == nil {
			functions[key] = &profile.Function{
				ID: uint64(len(functions) + 1), Name: frame.Function, Filename: frame.File,
			}
			p.Function = append(p.Function, functions[key])
		}
		p.Location = append(p.Location, &profile.Location{
			ID: uint64(i + 1), Mapping: mapping, Line: []profile.Line{{Function: functions[key], Line: int64(frame.Line)}},
		})
	}
	for i := range stacks.Calls {
		sample := &profile.Sample{}
		for _, measure := range stacks.Measures {
			sample.Value = append(sample.Value, measure.Values[i])
		}
		if !slices.ContainsFunc(sample.Value, nonzero) {
			continue
		}
		for call := i; call >= 0; call = stacks.Callers[call] {
			// As the innermost frame, a remark would take the place of the code in `top`.
			if remark, ok := stacks.Frames[stacks.Calls[call]].Remark(); ok && call == i && stacks.Callers[call] >= 0 {
				sample.Label = map[string][]string{"reason": {remark}}
			} else {
				sample.Location = append(sample.Location, p.Location[stacks.Calls[call]])
			}
		}
		p.Sample = append(p.Sample, sample)
	}
	return p.Write(w)
}

func nonzero(value int64) bool { return value != 0 }
