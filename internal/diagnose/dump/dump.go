// Package dump reads goroutine dumps, as the runtime prints them and as people save them.
package dump

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
)

// Dump is the goroutines of a process at one moment.
type Dump struct {
	Goroutines []Goroutine
	// Reason is the line that says why the runtime printed it, as in "SIGQUIT: quit". It may be empty.
	Reason string
	// Grouped is set for a goroutine profile, which has no IDs, creators or addresses.
	Grouped bool
	// OnlyLeaked is set for a goroutineleak profile that lists nothing but the leaked goroutines.
	OnlyLeaked bool
	// Stated is the number of goroutines that a profile's first line gives.
	Stated int
	// Cut is set if the text ends inside a goroutine, or has fewer than it states.
	Cut bool
	// Damaged counts the calls that lack their file, and the files that lack their call.
	Damaged int
}

// The states that a profile's goroutines get, since it records none.
const (
	Parked  = "waiting"
	Running = "running"
)

// Goroutine is one goroutine, or in a profile all that share a stack.
type Goroutine struct {
	ID    int64
	Count int
	// State is the runtime's word, as in "chan send", without its remarks.
	State string
	// Minutes is how long the runtime says that it has waited. That may be too high, or absent after a long wait.
	Minutes int
	// Leaked is set if the runtime proved that nothing can wake it.
	Leaked bool
	// Trace is shared by all goroutines of one file that have the same calls and creator.
	*Trace
	// Parent is the goroutine that ran the go statement. It is zero before Go 1.21.
	Parent int64
	// Words has each frame's first argument, or zero where the runtime is not sure of it. It is nil in a profile.
	Words []uint64
}

// Trace is where a goroutine is, and where it was started.
type Trace struct {
	Stack   callstack.Stack
	Creator callstack.Frame
	// Elided is set if frames are missing from Stack.
	Elided bool
}

// Count returns the number of goroutines.
func (d *Dump) Count() (count int) {
	for i := range d.Goroutines {
		count += d.Goroutines[i].Count
	}
	return count
}

// Stacks lists the distinct stacks, and each creator as a stack of one frame.
func (d *Dump) Stacks() (stacks []callstack.Stack) {
	seen := map[*Trace]bool{}
	for i := range d.Goroutines {
		trace := d.Goroutines[i].Trace
		if seen[trace] {
			continue
		}
		seen[trace] = true
		stacks = append(stacks, trace.Stack)
		if trace.Creator.File != "" {
			stacks = append(stacks, callstack.Stack{trace.Creator})
		}
	}
	return stacks
}

// AllAsleep reports whether the runtime itself found that no goroutine could run again.
func (d *Dump) AllAsleep() bool {
	return strings.Contains(d.Reason, "all goroutines are asleep") || strings.Contains(d.Reason, "in bubble are blocked")
}

// TimedOut reports whether a test's deadline caused the dump.
func (d *Dump) TimedOut() bool { return strings.Contains(d.Reason, "test timed out") }

// newestID grows with time, since a process never uses an ID twice.
func (d *Dump) newestID() (id int64) {
	for i := range d.Goroutines {
		id = max(id, d.Goroutines[i].ID)
	}
	return id
}

// SameProcess reports whether two dumps can be of one process: goroutines that share an ID were started
// at the same line by the same parent, and their locks are at the same addresses.
func SameProcess(a, b *Dump) bool {
	if a.Grouped || b.Grouped {
		return sharesFunction(a, b)
	}
	byID := make(map[int64]*Goroutine, len(a.Goroutines))
	for i := range a.Goroutines {
		byID[a.Goroutines[i].ID] = &a.Goroutines[i]
	}
	var shared, sameWord, otherWord int
	for i := range b.Goroutines {
		later := &b.Goroutines[i]
		earlier := byID[later.ID]
		if earlier == nil || later.ID == 0 || earlier.Creator.File == "" != (later.Creator.File == "") {
			continue
		}
		if earlier.Creator != later.Creator || earlier.Parent != later.Parent {
			return false
		}
		shared++
		switch was, is := earlier.outermostAddress(), later.outermostAddress(); {
		case was.frame != is.frame || is.word == 0:
		case was.word == is.word:
			sameWord++
		default:
			otherWord++
		}
	}
	return shared > 0 && sameWord >= otherWord
}

type argument struct {
	frame callstack.Frame
	word  uint64
}

// lowestHeapAddress is above the program's own code and data, on 64-bit systems.
const lowestHeapAddress = 1 << 32

func (g *Goroutine) outermostAddress() argument {
	for i, word := range slices.Backward(g.Words) {
		if word >= lowestHeapAddress {
			return argument{g.Stack[i], word}
		}
	}
	return argument{}
}

// sharesFunction reports whether the dumps have a function in common, outside the standard library.
func sharesFunction(a, b *Dump) bool {
	functions := map[string]bool{}
	for _, stack := range a.Stacks() {
		for _, frame := range stack {
			functions[frame.Function] = frame.Is("main.") || strings.Contains(frame.Package(), ".")
		}
	}
	return slices.ContainsFunc(b.Stacks(), func(stack callstack.Stack) bool {
		return slices.ContainsFunc(stack, func(frame callstack.Frame) bool { return functions[frame.Function] })
	})
}

// InOrder sorts dumps of one process from the earliest to the latest. Profiles stay in the order given.
func InOrder(dumps []*Dump) {
	if !slices.ContainsFunc(dumps, func(d *Dump) bool { return d.Grouped }) {
		slices.SortStableFunc(dumps, func(a, b *Dump) int { return cmp.Compare(a.newestID(), b.newestID()) })
	}
}
