// Package vet lists the passes of `schedscope vet`, for use in other drivers.
// Each pass is a package below this one.
package vet

import (
	"golang.org/x/tools/go/analysis"

	"github.com/schedscope/schedscope/vet/busyloop"
	"github.com/schedscope/schedscope/vet/internal/check"
	"github.com/schedscope/schedscope/vet/lockedwait"
	"github.com/schedscope/schedscope/vet/lostsend"
	"github.com/schedscope/schedscope/vet/nestedrlock"
	"github.com/schedscope/schedscope/vet/sleeppoll"
	"github.com/schedscope/schedscope/vet/timerloop"
	"github.com/schedscope/schedscope/vet/tinygo"
)

// Analyzers returns every pass, and one named "ignore" that reports a
// //schedscope:ignore comment for a pass that does not exist.
func Analyzers() []*analysis.Analyzer {
	passes := []*analysis.Analyzer{
		busyloop.Analyzer,
		sleeppoll.Analyzer,
		timerloop.Analyzer,
		tinygo.Analyzer,
		lostsend.Analyzer,
		nestedrlock.Analyzer,
		lockedwait.Analyzer,
	}
	return append(passes, check.Directives(passes))
}
