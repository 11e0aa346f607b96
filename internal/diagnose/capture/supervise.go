package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target/serve"
)

// Options say how to run a program.
type Options struct {
	Args   []string
	Limit  time.Duration
	Stdin  io.Reader
	Output io.Writer // takes the program's standard output and error

	// Load, if set, is run once the program has answered, which it must within ReadyTime. Only that time is recorded.
	Load      *serve.Load
	ReadyTime time.Duration
}

// Recording is the outcome of a run.
type Recording struct {
	Path string // empty of content if the program died before any was written
	Ending
}

// recorder is one way of recording a child.
type recorder interface {
	// begin is called when the time to record starts: before the child does, with nil, unless there is a load.
	begin(*proc.Child) error
	// end is called when that time is over and the child still runs.
	end(*proc.Child)
}

// supervise runs a command until it ends, its load ends, the limit passes or ctx is cancelled.
func supervise(ctx context.Context, command proc.Command, options Options, r recorder) (ending Ending, err error) {
	if options.Load == nil {
		err = r.begin(nil)
	} else if err = options.Load.Vacant(ctx); err != nil {
		err = fmt.Errorf("the program %w", err)
	}
	if err != nil {
		return ending, err
	}
	command.Stdin = options.Stdin
	child, err := proc.Start(command)
	if err != nil {
		return ending, fmt.Errorf("can't run the program: %w", err)
	}
	defer func() { ending.State = child.Stop() }()

	loadCtx, stopLoad := context.WithCancel(ctx)
	defer stopLoad()
	var load sync.WaitGroup
	var loaded chan error
	if options.Load != nil {
		if err := awaitServer(ctx, child, options); err != nil {
			return ending, err
		}
		if err := r.begin(child); err != nil {
			return ending, err
		}
		loaded = make(chan error, 1)
		load.Go(func() {
			outcome, err := options.Load.Run(loadCtx, math.MaxInt64)
			_, _ = options.Output.Write(outcome.Output)
			loaded <- loadFailure(outcome.State, err)
		})
	}

	cpuLimit := watchLimit(command)
	started := time.Now()
	select {
	case <-child.Done():
	case ending.LoadFailure = <-loaded:
		ending.Stopped = AfterLoad
	case <-time.After(options.Limit):
		ending.Stopped = AtLimit
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		ending.Stopped, ending.LoadFailure = OnRequest, nil
	}
	ending.Elapsed, ending.Limit, ending.UnderLoad = time.Since(started), cpuLimit(), loaded != nil
	ending.leftOthers = ending.Stopped == NotStopped && child.HasSurvivors()
	if ending.Stopped != NotStopped {
		r.end(child)
	}
	stopLoad()
	load.Wait()
	return ending, nil
}

func awaitServer(ctx context.Context, child *proc.Child, options Options) error {
	switch err := options.Load.Await(ctx, child.Done(), options.ReadyTime); {
	case err == nil, ctx.Err() != nil:
		return err
	case errors.Is(err, serve.ErrEnded):
		return fmt.Errorf("the program %w (%v). Its output is above", err, child.Stop())
	default:
		return fmt.Errorf("the program %w", err)
	}
}

// loadFailure leaves out the load's output, which has been shown.
func loadFailure(state *os.ProcessState, err error) error {
	if err != nil && state != nil {
		return fmt.Errorf("failed (%v)", state)
	}
	return err
}
