package proc

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"
)

// Usage is what a child took, with the children that it waited for.
type Usage struct {
	Wall, CPU time.Duration
	PeakBytes int64     // 0 if unknown
	Switches  *Switches // nil if unknown
}

// Switches counts the times that the OS took a thread off its CPU.
type Switches struct{ Voluntary, Involuntary int64 }

// Result is how a measured child ended.
type Result struct {
	State  *os.ProcessState
	Output Output
	Usage
}

// Measured is a child whose output is kept and whose usage is taken.
// Finish must be called, even after it has ended.
type Measured struct {
	child  *Child
	output *ends
	peak   func(reported int64) int64
}

// Measure starts the command, and takes its standard output and error.
// If the command has a writer for each, those get a copy.
func Measure(command Command) (*Measured, error) {
	output := new(ends)
	if command.Stdout != nil && command.Stderr != nil {
		command.Stdout, command.Stderr = io.MultiWriter(output, command.Stdout), io.MultiWriter(output, command.Stderr)
	} else {
		command.Stdout, command.Stderr = output, output
	}
	child, err := Start(command)
	if err != nil {
		return nil, err
	}
	return &Measured{child: child, output: output, peak: watchPeak(child)}, nil
}

// Done is closed when the process has ended.
func (m *Measured) Done() <-chan struct{} { return m.child.done }

// Finish stops the process as Child.Stop does.
func (m *Measured) Finish() Result {
	state := m.child.Stop()
	usage := systemUsage(state)
	usage.Wall, usage.CPU = m.child.ended.Sub(m.child.started), state.UserTime()+state.SystemTime()
	usage.PeakBytes = m.peak(usage.PeakBytes)
	return Result{State: state, Output: append(m.output.head, m.output.tail...), Usage: usage}
}

// Run measures a command that should end by itself, and succeed, within the
// limit. Its error is written to follow the name of what was run.
func Run(ctx context.Context, command Command, limit time.Duration) (Result, error) {
	child, err := Measure(command)
	if err != nil {
		return Result{}, fmt.Errorf("could not be started: %w", err)
	}
	late := false
	select {
	case <-child.Done():
	case <-ctx.Done():
	case <-time.After(limit):
		late = true
	}
	result := child.Finish()
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case late:
		err = result.Output.Failure("had not ended after %v. --timeout changes the limit, "+
			"and a server needs --ready and --load", limit)
	case !result.State.Success():
		err = result.Output.Failure("failed (%v)", result.State)
	}
	return result, err
}
