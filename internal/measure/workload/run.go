package workload

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target"
)

// run is one run of a workload. For a server, the wall time is the load's and the rest of the usage its own.
type run struct {
	proc.Result
	loadOutput proc.Output
}

// Variant is the workload under a setting.
func (w *Workload) Variant(name string, setting report.Setting) trial.Variant {
	proc.Shrink()
	return trial.Variant{Name: name, Run: func(ctx context.Context) ([]trial.Reading, error) {
		result, err := w.run(ctx, setting)
		if err != nil {
			return nil, err
		}
		return w.read(result, setting)
	}}
}

func (w *Workload) run(ctx context.Context, setting report.Setting) (result run, err error) {
	command := w.command
	command.Env = slices.Clone(command.Env)
	for key, value := range setting {
		if key != report.CPUs {
			command.Env = append(command.Env, key+"="+value)
		} else if command.CPUs, err = cpuset.Parse(value); err != nil {
			return result, err
		}
	}
	if command.Stdin, err = w.RewoundInput(); err != nil {
		return result, err
	}
	if w.Load != nil {
		return w.runServer(ctx, command)
	}
	result.Result, err = proc.Run(ctx, command, w.Timeout)
	if err == nil && w.Test != "" && bytes.Contains(result.Output, []byte(target.NoTestsWarning)) {
		err = fmt.Errorf("has no test that matches %q", w.Test)
	}
	return result, err
}

// runServer starts the server afresh, so that no run inherits another's heap or connections.
func (w *Workload) runServer(ctx context.Context, command proc.Command) (run, error) {
	var server *proc.Measured
	err := w.Load.Start(ctx, w.Timeout, func() (ended <-chan struct{}, err error) {
		if server, err = proc.Measure(command); err != nil {
			return nil, err
		}
		return server.Done(), nil
	})
	if server == nil {
		return run{}, err
	}
	if err != nil {
		return run{}, server.Finish().Output.Failure("%v", err)
	}
	load, loadErr := w.Load.Run(ctx, server.Done(), w.Timeout)
	result := run{Result: server.Finish(), loadOutput: load.Output}
	result.Wall = load.Wall
	if load.ServerEnded && !result.State.Success() {
		return run{}, result.Output.Failure("failed under its load (%v)", result.State)
	}
	if loadErr != nil {
		return run{}, fmt.Errorf("was put under a load that %w", loadErr)
	}
	return result, nil
}
