package fix

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/fix/printed"
	"github.com/schedscope/schedscope/internal/fix/rewrite"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

// subject is all that a session needs of the program.
type subject interface {
	diagnose(context.Context, version) (*report.Diagnosis, error)
	// propose lists changes to the code.
	propose(context.Context, version, report.Finding) (rewrite.Proposal, error)
	// periodic lists what the original prints by the clock, or nothing if its source can't be read.
	periodic(context.Context) []printed.Periodic
	build(context.Context, version) (runner, error)
	// test runs the tests that a change to the files could break.
	test(ctx context.Context, v version, files []string) (testResults, error)
}

// version is the program with some changes. The zero value is the original.
type version struct {
	patch   patch.Patch
	setting report.Setting
}

func (v version) with(change patch.Patch, setting report.Setting) version {
	both := report.Setting{}
	maps.Copy(both, v.setting)
	maps.Copy(both, setting)
	return version{v.patch.Then(change), both}
}

// runner runs a version once, untraced. Its error reads on from "it".
type runner func(ctx context.Context, limit time.Duration) (*run, error)

// A run's outputs.
const (
	stdout = iota
	stderr
	load
	outputCount
)

// run is what one run measured and did.
type run struct {
	readings []trial.Reading // one is scored
	exit     int
	failure  error // set if exit is not 0
	outputs  [outputCount]printed.Stream
}

// testResults say whether each test passed. Each package has an entry too, whose name starts with wholePackage.
type testResults map[string]bool

const wholePackage = "the tests of "

// measured is a version that is built, with what its runs have measured so far.
type measured struct {
	version
	run      runner
	readings [][]trial.Reading
	took     []float64 // in seconds, with all that surrounds a run
}

// values lists a quantity in each run that has it.
func (m *measured) values(quantity report.Quantity) (values []float64) {
	for _, readings := range m.readings {
		if at := slices.IndexFunc(readings, func(r trial.Reading) bool { return r.Quantity == quantity }); at >= 0 {
			values = append(values, readings[at].Value)
		}
	}
	return values
}

// median is 0 for a quantity that was not measured.
func (m *measured) median(quantity report.Quantity) float64 { return median(m.values(quantity)) }

func (m *measured) runTime() time.Duration {
	return time.Duration(median(m.took) * float64(time.Second))
}
