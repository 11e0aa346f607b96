package timerloop

import (
	_ "embed"
	"go/ast"
	"go/version"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
	"github.com/schedscope/schedscope/vet/internal/check"
)

//go:embed doc.go
var doc string

// Analyzer is the timerloop pass.
var Analyzer = check.New("timerloop", doc, find, (*ast.CallExpr)(nil))

// fewPasses make a retry or a handful of answers, not a stream.
const fewPasses = 16

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	call := pkg.CallTo(c.Node(), "time.After", "time.NewTimer", "time.Tick", "time.NewTicker")
	if call == nil {
		return nil
	}
	around, ok := code.LoopAround(c)
	if !ok {
		return nil
	}
	if passes, ok := pkg.MaxIterations(around.Node()); ok && passes <= fewPasses {
		return nil
	}
	l := loop{pkg, around}
	stream, steps := l.stream(call)
	if stream == nil || l.timesInnerLoop(c) || slices.ContainsFunc(steps, l.slows) {
		return nil
	}

	name := pkg.Callee(call)
	finding := check.Finding{
		At:      call,
		Fault:   name + " makes a new timer for each item that this loop receives",
		Advice:  "make one timer before the loop and Reset it, or use chans.Receiver",
		Related: []analysis.RelatedInformation{check.Related("the stream", stream), check.Related("the loop", code.Header(around.Node()))},
	}
	ticks := strings.Contains(name, "Tick")
	if ticks {
		finding.Fault = name + " makes a new ticker for each item that this loop receives"
		finding.Advice = "make one ticker before the loop"
	}
	switch {
	case collectsTimers(pkg):
		finding.Fixes = l.reuseTimer(c)
	case l.stopsEachPass():
	case ticks:
		finding.Fault += ", and with the timers of Go before 1.23 each one runs for ever"
	default:
		finding.Fault += ", and with the timers of Go before 1.23 each stays in memory until it fires"
		finding.Advice = "make one timer before the loop, and Stop and drain it before each Reset"
	}
	return []check.Finding{finding}
}

// collectsTimers reports whether the package gets the timers of Go 1.23, which
// need no Stop and deliver no stale tick after a Reset. The go line of the main
// module decides that, and it is never lower than this one's.
func collectsTimers(pkg *code.Package) bool {
	const oldTimers = "asynctimerchan=1"
	if v := pkg.Pkg.GoVersion(); v != "" && version.Compare(v, "go1.23") < 0 {
		return false
	}
	for _, file := range pkg.Files {
		for _, group := range file.Comments {
			if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return c.Text == "//go:debug "+oldTimers }) {
				return false
			}
		}
	}
	if pkg.Module == nil {
		return true
	}
	goMod, _ := os.ReadFile(pkg.Module.GoMod) // some drivers don't name it
	return !strings.Contains(string(goMod), oldTimers)
}
