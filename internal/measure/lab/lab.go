// Package lab measures what scheduling costs on this machine, and tests common
// claims about it. An experiment is one file, and one line in experiment.go.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

// Options say what to run.
type Options struct {
	Names []string // empty for all
	Quick bool
	Runs  int // 0 for the usual number of rounds
	// Broker is the URL of an MQTT broker to use in place of the sink, and Password stands in for one that it lacks.
	Broker, Password string
	Progress         *progress.Line
}

// pace is how hard the lab looks.
type pace struct {
	rounds int
	length time.Duration
	alpha  float64
}

var (
	fullPace = pace{rounds: 15, length: 30 * time.Millisecond, alpha: 0.01}
	// With fewer rounds than eight, compare could find nothing significant among a hundred rows.
	quickPace = pace{rounds: 8, length: 10 * time.Millisecond, alpha: 0.05}
)

const interruptedReason = "The lab was interrupted."

// Run gives what was finished even if it is interrupted. If an experiment
// breaks, the others still run, and the document comes with the error.
func Run(ctx context.Context, options Options) (*report.Lab, error) {
	chosen, err := choose(options.Names)
	if err != nil {
		return nil, err
	}
	if options.Broker != "" && !slices.Contains(chosen, mqttExperiment) {
		return nil, errors.New("--broker applies only to the mqtt experiment. Name that too, or leave the flag out")
	}
	started := time.Now()
	reserveThreads()
	pace := fullPace
	if options.Quick {
		pace = quickPace
	}
	pace.rounds = cmp.Or(options.Runs, pace.rounds)
	document := newDocument()
	document.Quick = options.Quick
	s := newSetup(document.Machine, pace)
	if options.Broker != "" {
		if s.Broker, err = checkBroker(ctx, options.Broker, options.Password); err != nil {
			return nil, err
		}
	}
	defer options.Progress.End()
	load := load{machine: document.Machine}
	load.sample(firstSamples)
	if warning := load.warning(); warning != "" {
		fmt.Fprintln(options.Progress, warning)
	}

	var failures []error
	for i, e := range chosen {
		if document.Interrupted {
			document.Experiments = append(document.Experiments, e.unmeasured(interruptedReason))
			continue
		}
		options.Progress.Step(fmt.Sprintf("Measuring %s (%d of %d)", e.name, i+1, len(chosen)))
		plan := trial.Plan{Config: pairedTest(pace.alpha).Config, Runs: pace.rounds, Progress: options.Progress.Detail}
		result, err := e.measure(ctx, s, plan, runChild)
		document.Experiments = append(document.Experiments, result)
		if document.Interrupted = errors.Is(err, interrupt.ErrInterrupted) || ctx.Err() != nil; document.Interrupted {
			if i == 0 && result.Rounds == 0 {
				return nil, interrupt.ErrInterrupted
			}
			document.Notes = append(document.Notes, "Interrupted during "+e.name+". What was measured until then is kept.")
			continue
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", e.name, err))
		}
		load.sample(1)
	}
	if warning := load.warning(); warning != "" {
		document.Machine.Busy, document.Notes = true, append(document.Notes, warning)
	}
	document.Seconds = time.Since(started).Seconds()
	return document, errors.Join(failures...)
}

// List describes the named experiments, or all, and runs none.
func List(names []string) (*report.Lab, error) {
	chosen, err := choose(names)
	if err != nil {
		return nil, err
	}
	document := newDocument()
	for _, e := range chosen {
		document.Experiments = append(document.Experiments, e.unmeasured("It was only listed."))
	}
	return document, nil
}

func newDocument() *report.Lab {
	return &report.Lab{
		Header: report.Header{Schema: report.Schema, Document: report.LabDocument}, Machine: host.Describe(),
		Notes: []string{},
	}
}

func newSetup(machine report.Machine, pace pace) setup {
	s := setup{Length: pace.length, Procs: machine.GOMAXPROCS, StepsPerSecond: calibrate()}
	// Where these can't be read they stay empty, and what needs them is skipped.
	s.CPUs, _ = cpuset.Allowed()
	s.Nodes, _ = cpuset.Nodes(os.DirFS("/sys"), s.CPUs)
	return s
}
