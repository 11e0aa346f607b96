package overview

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	maxPackages = 4
	// A package is listed if it takes a tenth of the CPU, and does not just pass most of that on to other listed ones.
	dominantShare = 0.10
	keptShare     = 0.40
	// A line that calls a package says more than one that only started the goroutine that does.
	indirectWeight = 0.1
)

var classes = map[summary.Activity]string{
	summary.Program:    "program",
	summary.Switching:  "scheduler",
	summary.Yielding:   "scheduler",
	summary.Spawning:   "scheduler",
	summary.Channels:   "channels",
	summary.Locking:    "locks",
	summary.Contending: "locks",
	summary.Timers:     "timers",
	summary.Allocating: "allocation",
	summary.Collecting: "GC",
	summary.Syscalls:   "syscalls",
}

// packageUse is the samples that pass through one package.
type packageUse struct {
	own        bool
	cumulative float64
	innermost  float64
	callers    tally.Sums[summary.Frame]
	through    tally.Sums[string]
}

// breakDownCPU returns nil if there are too few samples to say where the CPU went.
func breakDownCPU(m *model.Model) *report.CPU {
	if !m.CPU.Sampled {
		return nil
	}
	cpu := &report.CPU{Samples: m.CPU.Samples, Classes: []report.CPUClass{}, Packages: []report.CPUPackage{}}
	var byClass tally.Sums[string]
	uses := map[string]*packageUse{}
	for _, one := range m.CPU.All {
		byClass.Add(classes[one.Activity], one.Share)
		creditPackages(m, one, uses)
	}
	for _, class := range byClass.Ranked() {
		cpu.Classes = append(cpu.Classes, report.CPUClass{Name: class, Share: byClass.Weight[class]})
	}
	for path, use := range uses {
		listing := report.CPUPackage{Path: path, Share: use.cumulative, Own: use.own, Through: use.through.Top()}
		if use.own { // the user's code calls everything, so only its own share tells them anything
			listing.Share = use.innermost
		}
		if line := use.callers.Top(); m.Source.Owner(line) == source.User {
			listing.Caller = new(m.Source.Locate(line))
		}
		if listing.Share >= dominantShare && use.innermost >= keptShare*listing.Share {
			cpu.Packages = append(cpu.Packages, listing)
		}
	}
	slices.SortFunc(cpu.Packages, func(a, b report.CPUPackage) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Path, b.Path))
	})
	cpu.Packages = cpu.Packages[:min(len(cpu.Packages), maxPackages)]
	return cpu
}

func creditPackages(m *model.Model, one model.Spend, uses map[string]*packageUse) {
	var seen []string
	for i, frame := range one.Stack {
		path, owner := frame.Package(), m.Source.Owner(frame)
		if slices.Contains(seen, path) || owner == source.Standard && !entersStandard(m, one.Stack, i) {
			continue
		}
		use := uses[path]
		if use == nil {
			use = &packageUse{own: owner == source.User}
			uses[path] = use
		}
		use.cumulative += one.Share
		// What the runtime does on the user's behalf is in the classes, and is not their code.
		if len(seen) == 0 && (!use.own || one.Activity == summary.Program) {
			use.innermost += one.Share
			if lines := m.UserFrames(one.Stack[i:]); len(lines) > 0 {
				use.callers.Add(lines[0], one.Share)
			} else {
				use.callers.Add(m.Blame(one.Group, one.Stack[i:]), indirectWeight*one.Share)
			}
			use.through.Add(dependencyBetween(m, one.Stack[i:]), one.Share)
		}
		seen = append(seen, path)
	}
}

// entersStandard reports whether a standard frame is one that other code
// called, or that a goroutine started in. The rest are its private business.
func entersStandard(m *model.Model, stack summary.Stack, i int) bool {
	frame := stack[i]
	if frame.Package() == "" ||
		frame.Is("runtime.", "runtime/", "internal/", "sync.", "sync/atomic.", "time.", "main.", "testing.") {
		return false
	}
	return i == len(stack)-1 || m.Source.Owner(stack[i+1]) != source.Standard
}

// dependencyBetween names the dependency that the user called to get to the stack's innermost package, if that is another.
func dependencyBetween(m *model.Model, stack summary.Stack) (path string) {
	for _, frame := range stack {
		owner := m.Source.Owner(frame)
		if owner == source.User {
			break
		}
		if owner == source.Dependency && frame.Package() != stack[0].Package() {
			path = frame.Package()
		}
	}
	return path
}
