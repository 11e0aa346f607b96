package report

import (
	"slices"
)

// ProfileBuilder makes a Profile in which no call or frame is repeated.
type ProfileBuilder struct {
	*Profile
	frames map[Frame]int
	calls  map[[2]int]int
}

// NewProfileBuilder starts a profile with these measures, less their values.
func NewProfileBuilder(measures ...ProfileMeasure) *ProfileBuilder {
	p := &Profile{Measures: slices.Clone(measures), Callers: []int{}, Calls: []int{}, Frames: []Frame{}}
	for i := range p.Measures {
		p.Measures[i].Values = []int64{}
	}
	return &ProfileBuilder{p, map[Frame]int{}, map[[2]int]int{}}
}

// Call returns the index of a call, which it adds if it is new.
func (b *ProfileBuilder) Call(caller int, frame Frame) int {
	id, known := b.frames[frame]
	if !known {
		id = len(b.Frames)
		b.frames[frame], b.Frames = id, append(b.Frames, frame)
	}
	call, known := b.calls[[2]int{caller, id}]
	if !known {
		call = len(b.Calls)
		b.calls[[2]int{caller, id}], b.Callers, b.Calls = call, append(b.Callers, caller), append(b.Calls, id)
		for i := range b.Measures {
			b.Measures[i].Values = append(b.Measures[i].Values, 0)
		}
	}
	return call
}
