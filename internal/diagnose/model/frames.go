package model

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// UserFrames returns the user's frames in a stack, the innermost first. A driver under database/sql or a
// RoundTripper under an http.Client is left out, since it is the call that can be changed.
func (m *Model) UserFrames(stack summary.Stack) (frames summary.Stack) {
	inDriver := false
	for _, frame := range source.PastLock(stack) {
		if m.Source.Owner(frame) != source.User {
			inDriver = inDriver || frame.Is("database/sql.", "net/http.(*Client).")
			continue
		}
		if inDriver {
			frames, inDriver = nil, false
		}
		frames = append(frames, frame)
	}
	return frames
}

// LibraryFrames returns the frames of dependencies that lie inside the user's innermost frame, the innermost first.
func (m *Model) LibraryFrames(stack summary.Stack) (frames summary.Stack) {
	for _, frame := range source.PastLock(stack) {
		switch m.Source.Owner(frame) {
		case source.User:
			return frames
		case source.Dependency:
			frames = append(frames, frame)
		}
	}
	return frames
}

// HasUserFrame reports whether the user's code is on a site's stack.
func (m *Model) HasUserFrame(site *summary.Site) bool { return m.InUserCode(site.Stack) }

// InUserCode reports whether the user's code is on a stack.
func (m *Model) InUserCode(stack summary.Stack) bool {
	return slices.ContainsFunc(stack, func(f summary.Frame) bool { return m.Source.Owner(f) == source.User })
}

// FrameOf returns the frame of a stack that the user can most readily change.
func (m *Model) FrameOf(stack summary.Stack) summary.Frame {
	if frames := m.UserFrames(stack); len(frames) > 0 {
		return frames[0]
	}
	if len(stack) == 0 {
		return summary.Frame{}
	}
	return stack[m.Source.Blame(stack)]
}

// Origin returns the stack if it has a frame of the user's. Else it tries the go statement that started its
// goroutine, and those of that goroutine's ancestors.
func (m *Model) Origin(group *summary.Group, stack summary.Stack) summary.Stack {
	if m.InUserCode(stack) {
		return stack
	}
	for ancestor := group; ancestor != nil; ancestor = ancestor.Parent {
		if m.InUserCode(ancestor.Creation) {
			return ancestor.Creation
		}
	}
	return stack
}

// Blame returns the user's line that led to a stack, or else its FrameOf.
func (m *Model) Blame(group *summary.Group, stack summary.Stack) summary.Frame {
	at := m.FrameOf(m.Origin(group, stack))
	if at.File == "" && group != nil { // its goroutines are older than the trace
		return group.Entry
	}
	return at
}

// LineOf is Blame for a site.
func (m *Model) LineOf(site *summary.Site) summary.Frame {
	line, ok := m.lines[site]
	if !ok {
		line = m.Blame(site.Group, site.Stack)
		m.lines[site] = line
	}
	return line
}

// SampleLine is Blame for a sample.
func (m *Model) SampleLine(sample *summary.Sample) summary.Frame {
	line, ok := m.sampleLines[sample]
	if !ok {
		line = m.Blame(sample.Group, sample.Stack)
		m.sampleLines[sample] = line
	}
	return line
}

// Caller returns the frame that asked for a wait or a wake-up, whoever owns it.
func Caller(stack summary.Stack) summary.Frame {
	stack = source.PastLock(stack)
	if i := slices.IndexFunc(stack, func(f summary.Frame) bool { return !source.IsPlumbing(f) }); i >= 0 {
		return stack[i]
	}
	return summary.Frame{}
}

// Callee returns the function that the stack's FrameOf called, or "" if it called none.
func (m *Model) Callee(stack summary.Stack) string {
	if i := slices.Index(stack, m.FrameOf(stack)); i > 0 && !stack[i-1].Is("runtime.") {
		return Name(stack[i-1])
	}
	return ""
}

// Declared returns the symbol of the declared function that a frame is in, which for a closure is the one around it.
func Declared(frame summary.Frame) string { return report.DeclaredFunction(frame.Function) }

// Name words a frame's function for a sentence: "store.(*DB).Put".
func Name(frame summary.Frame) string { return cmp.Or(units.Function(Declared(frame)), "a goroutine") }

// Position words a frame's line for a sentence: "db.go:42".
func Position(frame summary.Frame) string {
	if frame.File == "" {
		return "an unknown line"
	}
	return path.Base(frame.File) + ":" + strconv.Itoa(frame.Line)
}
