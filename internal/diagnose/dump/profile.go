package dump

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
)

var (
	profileHeader = regexp.MustCompile(`goroutine(leak)? profile: total (\d{1,9})$`)
	profileRecord = regexp.MustCompile(`(?:^|[^\d])(\d{1,9}) @(?: (0x[0-9a-f]+))?(?: 0x[0-9a-f]+)*$`)
	profileFrame  = regexp.MustCompile(`#\s+0x[0-9a-f]+\s+(\S+?)(?:\+0x[0-9a-f]+)?\s+(.+):(\d{1,9})$`)
)

// profileText is the state of reading a goroutine profile in its debug=1 form.
type profileText struct {
	// leaves has the innermost program counter of each record. The text hides the runtime's
	// frames, so that is all that tells a parked goroutine from a running one.
	leaves []string
	count  int // of the record being read; zero if there is none
}

// ParseProfileFrame reads a line such as "#\t0x4a1\tmain.run+0x2c\t/src/main.go:12", of any profile as text.
func ParseProfileFrame(line []byte) (callstack.Frame, bool) {
	match := profileFrame.FindSubmatch(line)
	if match == nil {
		return callstack.Frame{}, false
	}
	number, _ := strconv.Atoi(string(match[3]))
	return callstack.Frame{Function: string(match[1]), File: string(match[2]), Line: number}, true
}

// profileLine reports whether the line is a part of a goroutine profile.
func (p *Parser) profileLine(line []byte) bool {
	if bytes.Contains(line, []byte(" profile: total ")) {
		p.closeGoroutine()
		p.closeProfile()
		if match := profileHeader.FindSubmatch(line); match != nil {
			stated, _ := strconv.Atoi(string(match[2]))
			p.dumps = append(p.dumps, &Dump{Grouped: true, OnlyLeaked: len(match[1]) > 0, Stated: stated})
			p.inProfile, p.ids = true, nil
		}
		return true
	}
	if !p.inProfile {
		return false
	}
	if frame, ok := ParseProfileFrame(line); ok {
		if p.profile.count > 0 && len(p.frames) < maxFrames {
			p.frames = append(p.frames, p.frameID([]byte(frame.Function), []byte(frame.File), frame.Line))
		}
		return true
	}
	match := profileRecord.FindSubmatch(line)
	if match == nil {
		return false
	}
	p.closeRecord()
	if p.profile.count, _ = strconv.Atoi(string(match[1])); p.profile.count > 0 {
		p.profile.leaves = append(p.profile.leaves, string(match[2]))
	}
	return true
}

func (p *Parser) closeRecord() {
	if p.profile.count > 0 {
		d := p.last()
		d.Goroutines = append(d.Goroutines, Goroutine{Count: p.profile.count, Leaked: d.OnlyLeaked, Trace: p.takeTrace()})
		p.count++
	}
	p.profile.count = 0
}

func (p *Parser) closeProfile() {
	if !p.inProfile {
		return
	}
	p.closeRecord()
	d := p.last()
	parkedAt := parkingCounter(d.Goroutines, p.profile.leaves)
	for i, leaf := range p.profile.leaves {
		d.Goroutines[i].State = Running
		if leaf == parkedAt {
			d.Goroutines[i].State = Parked
		}
	}
	d.Cut = d.Count() < d.Stated
	p.inProfile, p.profile = false, profileText{}
}

// parkingCounter returns the program counter in runtime.gopark: that of a stack which is known to wait,
// or else the one that most records share.
func parkingCounter(goroutines []Goroutine, leaves []string) (parkedAt string) {
	votes := map[string]int{}
	for i, leaf := range leaves {
		votes[leaf]++
		stack := goroutines[i].Stack
		top := stack[:min(1, len(stack))]
		parked := top.Has("internal/poll.runtime_pollWait", "time.Sleep", "sync.runtime_", "internal/sync.runtime_Sem")
		if parked {
			votes[leaf] += len(leaves)
		}
		if votes[leaf] > votes[parkedAt] {
			parkedAt = leaf
		}
	}
	return parkedAt
}

// StackOf returns the frames of a sample of any profile, inlined calls included.
func StackOf(sample *profile.Sample) (stack callstack.Stack) {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			if line.Function != nil {
				stack = append(stack,
					callstack.Frame{Function: line.Function.Name, File: line.Function.Filename, Line: int(line.Line)})
			}
		}
	}
	return stack
}

// FromProfile returns nil for a profile that is not of goroutines.
func FromProfile(p *profile.Profile) *Dump {
	if len(p.SampleType) != 1 || !slices.Contains([]string{"goroutine", "goroutineleak"}, p.SampleType[0].Type) {
		return nil
	}
	d := &Dump{Grouped: true, OnlyLeaked: p.SampleType[0].Type == "goroutineleak"}
	for _, sample := range p.Sample {
		g := Goroutine{
			Count: int(sample.Value[0]), State: Running, Leaked: d.OnlyLeaked, Trace: &Trace{Stack: StackOf(sample)},
		}
		if g.Stack.Has("runtime.gopark") {
			g.State = Parked
		}
		if g.Count > 0 {
			d.Goroutines = append(d.Goroutines, g)
		}
	}
	d.Stated = d.Count()
	return d
}
