// Package profiles reads mutex, block and CPU profiles, and reports what they can show.
package profiles

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/google/pprof/profile"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/dump"
)

// Kind says what a profile measures.
type Kind string

const (
	Mutex Kind = "mutex"
	Block Kind = "block"
	CPU   Kind = "CPU"
)

// Profile is time by stack, summed over goroutines.
type Profile struct {
	Kind Kind
	// Duration is zero for a mutex or block profile that covers the process's whole life.
	Duration time.Duration
	Samples  []Sample
}

// Sample is the waits, or the CPU samples, of one stack.
type Sample struct {
	Stack callstack.Stack
	Time  time.Duration
	Count int64
}

var errNoNames = errors.New(
	"it is a profile with no function names. Fetch it from /debug/pprof, or have `go tool pprof -proto BINARY FILE` add them",
)

// FromProto takes any profile but one of goroutines. Its errors follow a file's name and a colon.
func FromProto(from *profile.Profile) (*Profile, error) {
	var types []string
	for _, valueType := range from.SampleType {
		types = append(types, valueType.Type)
	}
	p := &Profile{Kind: Block, Duration: time.Duration(from.DurationNanos)}
	switch {
	case slices.Equal(types, []string{"samples", "cpu"}):
		p.Kind = CPU
	case !slices.Equal(types, []string{"contentions", "delay"}):
		return nil, fmt.Errorf("it is a profile of %q, which says nothing of waiting. `go tool pprof` reads it. "+
			"schedscope reads goroutine, mutex, block and CPU profiles", types)
	}
	for _, sample := range from.Sample {
		stack := dump.StackOf(sample)
		// The two have the same columns, but a mutex profile has the stacks that unlock.
		if p.Kind == Block && len(stack) > 0 && unlocks.MatchString(stack[0].Function) {
			p.Kind = Mutex
		}
		if sample.Value[1] > 0 {
			p.Samples = append(p.Samples, Sample{stack, time.Duration(sample.Value[1]), max(sample.Value[0], 1)})
		}
	}
	return p, p.check()
}

func (p *Profile) check() error {
	if len(p.Samples) > 0 && !slices.ContainsFunc(p.Samples, func(s Sample) bool { return len(s.Stack) > 0 }) {
		return errNoNames
	}
	return nil
}

var (
	unlocks    = regexp.MustCompile(`^(internal/)?sync\.\(\*(RW)?Mutex\)\.R?[uU]nlock|^runtime\.(unlock|_LostContended)`)
	textHeader = regexp.MustCompile(`--- (mutex|contention):\s+(?:.*\s)?cycles/second=(\d+)`)
	textRecord = regexp.MustCompile(`(\d+)\s+(\d+) @( 0x[0-9a-f]+)*$`)
)

// IsText reports whether text starts as a mutex or block profile in its debug=1 form does.
func IsText(start []byte) bool { return textHeader.Match(start) }

// FromText reads text that IsText accepts. pprof's own reader drops the names, since it expects to have the binary.
func FromText(text []byte) (*Profile, error) {
	header := textHeader.FindSubmatch(text)
	if header == nil {
		return nil, errors.New("it is no mutex or block profile")
	}
	cyclesPerSecond, _ := strconv.ParseFloat(string(header[2]), 64)
	if cyclesPerSecond == 0 {
		return nil, errors.New("it is a profile whose clock has no rate. Save it again")
	}
	p := &Profile{Kind: Block}
	if string(header[1]) == "mutex" {
		p.Kind = Mutex
	}
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = bytes.TrimSpace(line)
		if frame, ok := dump.ParseProfileFrame(line); ok && len(p.Samples) > 0 {
			last := &p.Samples[len(p.Samples)-1]
			last.Stack = append(last.Stack, frame)
		} else if record := textRecord.FindSubmatch(line); record != nil {
			cycles, _ := strconv.ParseFloat(string(record[1]), 64)
			count, _ := strconv.ParseInt(string(record[2]), 10, 64)
			p.Samples = append(p.Samples,
				Sample{Time: time.Duration(cycles / cyclesPerSecond * float64(time.Second)), Count: max(count, 1)})
		}
	}
	p.Samples = slices.DeleteFunc(p.Samples, func(s Sample) bool { return s.Time <= 0 })
	return p, p.check()
}

// Stacks lists the stacks of all samples.
func (p *Profile) Stacks() (stacks []callstack.Stack) {
	for _, sample := range p.Samples {
		stacks = append(stacks, sample.Stack)
	}
	return stacks
}
