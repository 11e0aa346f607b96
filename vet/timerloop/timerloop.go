package timerloop

import (
	_ "embed"
	"go/ast"
	"go/version"
	"os"
	"regexp"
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

// fewIterations make a retry or a handful of answers, not a stream.
const fewIterations = 16

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	call := pkg.CallTo(c.Node(), "time.After", "time.NewTimer", "time.Tick", "time.NewTicker")
	if call == nil {
		return nil
	}
	around, ok := code.LoopAround(c)
	if !ok {
		return nil
	}
	if n, ok := pkg.MaxIterations(around.Node()); ok && n <= fewIterations {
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
		Problem: name + " makes a new timer for each item that this loop receives",
		Advice:  "make one timer before the loop and Reset it, or use chans.Receiver",
		Related: []analysis.RelatedInformation{
			check.Related("the stream", stream), check.Related("the loop", code.Header(around.Node())),
		},
	}
	ticks := strings.Contains(name, "Tick")
	if ticks {
		finding.Problem = name + " makes a new ticker for each item that this loop receives"
		finding.Advice = "make one ticker before the loop"
	}
	switch {
	case collectsTimers(pkg):
		finding.Fixes = l.reuseTimer(c)
	case l.stopsTimer():
	case ticks:
		finding.Problem += ", and when Go 1.26 or older builds this module each one runs for ever"
	default:
		finding.Problem += ", and when Go 1.26 or older builds this module each stays in memory until it fires"
		finding.Advice = "make one timer before the loop, and Stop and drain it before each Reset"
	}
	return []check.Finding{finding}
}

// oldTimers matches the GODEBUG settings that bring back the timers of Go 1.22.
var oldTimers = regexp.MustCompile(`asynctimerchan=[12]|default=go1\.(1?[0-9]|2[0-2])\b`)

// collectsTimers reports whether the package is sure to get the timers of Go 1.23, which need no Stop and
// deliver no stale tick after a Reset. Up to Go 1.26 the main module's go line and GODEBUG settings decide
// that, and its go line is never lower than this one's. Go 1.27 has no other timers.
func collectsTimers(pkg *code.Package) bool {
	switch v := pkg.Pkg.GoVersion(); {
	case version.Compare(v, "go1.27") >= 0:
		return true
	case v != "" && version.Compare(v, "go1.23") < 0:
		return false
	}
	for _, file := range pkg.Files {
		for _, comment := range pkg.Comments(file.FileStart, file.Package) {
			if strings.HasPrefix(comment.Text, "//go:debug ") && oldTimers.MatchString(comment.Text) {
				return false
			}
		}
	}
	if pkg.Module == nil {
		return true
	}
	goMod, _ := os.ReadFile(pkg.Module.GoMod) // some drivers don't name it
	return !oldTimers.Match(goMod)
}
