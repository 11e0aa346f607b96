package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target/serve"
)

// RunOptions say how to run a program.
type RunOptions struct {
	Args     []string
	Env      []string      // added to ours
	Duration time.Duration // the most to record
	Stdin    io.Reader

	// Load, if set, is run once the program has answered, which it must within ReadyTimeout.
	// Only the load's time is recorded.
	Load         *serve.Load
	ReadyTimeout time.Duration

	// The run is stopped once the file trace, if there is one, has more than maxBytes.
	trace    string
	maxBytes int64
}

// recorder is one way of recording a child.
type recorder interface {
	// begin is called when the time to record starts: before the child does, with nil, unless there is a load.
	begin(*proc.Child) error
	// end is called when that time is over and the child still runs.
	end(*proc.Child)
}

// supervise runs a command until it ends, its load ends, a limit is reached or ctx is cancelled.
// Output takes what the load prints.
func supervise(ctx context.Context, command proc.Command, options RunOptions, output io.Writer, r recorder) (Result, error) {
	command.Args = slices.Concat(command.Args, options.Args)
	command.Env = slices.Concat(options.Env, command.Env)
	command.Stdin = options.Stdin
	child, err := start(ctx, command, options, r)
	if err != nil {
		return Result{}, err
	}

	result := Result{UnderLoad: options.Load != nil}
	loadCtx, stopLoad := context.WithCancel(ctx)
	var load sync.WaitGroup
	loaded := make(chan error, 1)
	if result.UnderLoad {
		load.Go(func() {
			ran, err := options.Load.Run(loadCtx, child.Done(), math.MaxInt64)
			_, _ = output.Write(ran.Output)
			if !ran.ServerEnded { // one that died must not pass for stopped
				loaded <- loadFailure(ran.State, err)
			}
		})
	}

	var tooLarge <-chan struct{}
	if options.trace != "" {
		tooLarge = whenLarger(loadCtx, options.trace, options.maxBytes)
	}
	cpuLimit := watchLimit(command)
	started := time.Now()
	select {
	case <-child.Done():
	case result.LoadFailure = <-loaded:
		result.Stopped = AfterLoad
	case <-time.After(options.Duration):
		result.Stopped = AtLimit
	case <-tooLarge:
		result.Stopped = AtSizeLimit
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		result.Stopped = OnRequest
		result.LoadFailure = nil
	}
	result.Elapsed = time.Since(started)
	result.Limit = cpuLimit()
	if result.Stopped == NotStopped {
		result.LeftChildren = child.HasSurvivors()
	} else {
		r.end(child)
	}
	stopLoad()
	load.Wait()
	result.State = child.Stop()
	return result, nil
}

// start returns a child that is being recorded, and that is ready if it is a server.
func start(ctx context.Context, command proc.Command, options RunOptions, r recorder) (child *proc.Child, err error) {
	if options.Load == nil {
		if err := r.begin(nil); err != nil {
			return nil, err
		}
		if child, err = proc.Start(command); err != nil {
			return nil, fmt.Errorf("can't run the program: %w", err)
		}
		return child, nil
	}
	err = options.Load.Start(ctx, options.ReadyTimeout, func() (ended <-chan struct{}, err error) {
		if child, err = proc.Start(command); err != nil {
			return nil, err
		}
		return child.Done(), nil
	})
	switch {
	case errors.Is(err, serve.ErrEnded):
		return nil, fmt.Errorf("the program %w (%v). Its output is above", err, child.Stop())
	case err == nil:
		err = r.begin(child)
	case ctx.Err() == nil:
		err = fmt.Errorf("the program %w", err)
	}
	if err != nil && child != nil {
		child.Stop()
	}
	return child, err
}

// loadFailure leaves out the load's output, which has been shown.
func loadFailure(state *os.ProcessState, err error) error {
	if err != nil && state != nil {
		return fmt.Errorf("failed (%v)", state)
	}
	return err
}
