// Package source says whose code a frame is, where its file is on this
// machine, and what the code there looks like.
package source

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// Owner ranks code by how readily the user can change it.
type Owner uint8

const (
	Standard Owner = iota // also generated glue and the probe
	Dependency
	User
)

// Tree is the source of one recording.
type Tree struct {
	// Overlay is the text that files were built with in place of their own, by path. It is set before any query.
	Overlay map[string][]byte

	root     string // the user's code on this machine; "" if unknown
	explicit bool   // the user named root, so code outside it is not theirs
	goroot   string // the standard library's prefix where the program was built; "" under -trimpath
	tested   string // the directory of a package whose tests were run; it is the user's even in the module cache
	mainFile string // any file of the main package

	frames map[string]map[summary.Frame]bool // by file, as recorded
	files  map[string]*file
	owners map[string]Owner
	notes  map[string]bool
	locks  map[summary.Frame]lockCount

	ownFiles []string // see userFiles
}

// ForStacks matches stacks to the code under root.
func ForStacks(stacks []callstack.Stack, root string, explicit bool) *Tree {
	t := &Tree{
		root: root, explicit: explicit,
		frames: map[string]map[summary.Frame]bool{}, files: map[string]*file{},
		owners: map[string]Owner{}, notes: map[string]bool{}, locks: map[summary.Frame]lockCount{},
	}
	for _, stack := range stacks {
		t.learn(summary.Stack(stack))
	}
	return t
}

// New matches the stacks of a run to the code under root.
func New(run *summary.Run, root string, explicit bool) *Tree {
	t := ForStacks(nil, root, explicit)
	for _, group := range run.Groups {
		t.learn(group.Creation)
	}
	for _, site := range run.Sites {
		t.learn(site.Stack)
		for _, wake := range site.Wakes {
			t.learn(wake.Stack)
		}
	}
	for _, sample := range slices.Concat(run.Samples, run.GC.Triggers) {
		t.learn(sample.Stack)
	}
	return t
}

func (t *Tree) learn(stack summary.Stack) {
	for _, frame := range stack {
		known := t.frames[frame.File]
		if known == nil {
			known = map[summary.Frame]bool{}
			t.frames[frame.File] = known
			// A goroutine dump hides the runtime's own frames, so other packages must tell too.
			dir, ok := strings.CutSuffix(path.Dir(frame.File), "/src/"+frame.Package())
			if ok && frame.Is("runtime.", "runtime/", "sync.", "internal/", "testing.", "time.", "net/http.", "os/signal.") {
				t.goroot = dir + "/src/"
			}
		}
		known[frame] = true
		if t.tested == "" && strings.HasSuffix(frame.File, "_test.go") {
			t.tested = path.Dir(frame.File)
		}
		// A closure from elsewhere takes the name of the function that it is inlined into.
		if t.mainFile == "" && frame.Is("main.") && !strings.Contains(frame.Function, ".func") && !isGlue(frame.File) {
			t.mainFile = frame.File
		}
	}
}

// Owner goes by the frame's file, since inlining can give it the name of another package.
func (t *Tree) Owner(frame summary.Frame) Owner {
	owner, ok := t.owners[frame.File]
	if !ok {
		owner = t.ownerOf(frame.File)
		t.owners[frame.File] = owner
	}
	return owner
}

func (t *Tree) ownerOf(name string) Owner {
	switch {
	case path.Dir(name) == t.tested && (!t.isStandard(name) || strings.HasSuffix(name, "_test.go")):
		return User
	case isGlue(name), t.isStandard(name):
		return Standard
	case t.explicit && moduleVersion(name) != "" && t.file(name).inRoot:
		return User
	case moduleVersion(name) != moduleVersion(t.mainFile) && moduleVersion(name) != "", strings.Contains(name, "/vendor/"):
		return Dependency
	case t.explicit && path.Dir(name) != path.Dir(t.mainFile) && !t.file(name).inRoot:
		return Dependency
	}
	return User
}

func isGlue(name string) bool {
	base := path.Base(name)
	return path.Ext(base) == "" || strings.HasPrefix(base, "_cgo_") || base == "_testmain.go" || base == summary.ProbeFile
}

func (t *Tree) isStandard(name string) bool {
	if t.goroot != "" {
		return strings.HasPrefix(name, t.goroot)
	}
	// Under -trimpath a file starts with its import path. The user's module may have no dot either.
	first, _, _ := strings.Cut(name, "/")
	theirs, _, _ := strings.Cut(t.mainFile, "/")
	return first != "" && first != theirs && !strings.ContainsAny(first, ".:@")
}

// moduleVersion returns the "module@version" that starts a path in the module cache, or "".
func moduleVersion(name string) string {
	before, after, ok := strings.Cut(name, "@v")
	if !ok {
		return ""
	}
	version, _, _ := strings.Cut(after, "/")
	return before + "@v" + version
}

// Blame returns the index of the frame that the user can most readily change:
// their innermost, else a dependency's, else the standard library's outside
// the runtime. It returns -1 for an empty stack.
func (t *Tree) Blame(stack summary.Stack) int {
	outer := PastLock(stack)
	for _, owner := range []Owner{User, Dependency} {
		if i := slices.IndexFunc(outer, func(f summary.Frame) bool { return t.Owner(f) == owner }); i >= 0 {
			return len(stack) - len(outer) + i
		}
	}
	if i := slices.IndexFunc(stack, func(f summary.Frame) bool { return !IsPlumbing(f) }); i >= 0 {
		return i
	}
	return len(stack) - 1
}

// IsPlumbing reports whether a frame only carries out a wait or a call that its caller asked for.
func IsPlumbing(f summary.Frame) bool {
	return f.Package() == "" || isGlue(f.File) ||
		f.Is("runtime.", "runtime/internal/", "runtime/cgo.", "internal/", "sync.", "sync/atomic.", "syscall.", "time.",
			"net.", "bufio.", "io.", "golang.org/x/sys/")
}

// Path returns the frame's file on this machine, or as recorded if it is not here.
func (t *Tree) Path(frame summary.Frame) string {
	return cmp.Or(t.source(frame).path, frame.File)
}

// Text returns the frame's line of source, or "" if it is not at hand.
func (t *Tree) Text(frame summary.Frame) string {
	lines := t.source(frame).lines
	if frame.Line < 1 || frame.Line > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[frame.Line-1])
}

// Locate adds the frame's path on this machine, and its text. A frame with no file has no location.
func (t *Tree) Locate(frame summary.Frame) report.Location {
	if frame.File == "" {
		return report.Location{}
	}
	return report.Location{File: t.Path(frame), Line: frame.Line, Function: frame.Function, Source: t.Text(frame)}
}

// Has reports whether the frame's source is at hand.
func (t *Tree) Has(frame summary.Frame) bool { return t.source(frame).syntax != nil }

// source never reads the standard library, as this machine's may be of another version.
func (t *Tree) source(frame summary.Frame) *file {
	if t.Owner(frame) == Standard {
		return &file{}
	}
	return t.file(frame.File)
}

// Notes says where source had to be matched by name, or has changed since the recording.
func (t *Tree) Notes() []string { return slices.Sorted(maps.Keys(t.notes)) }
