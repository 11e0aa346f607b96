// Package interrupt turns signals into cancelled contexts, so that every way out cleans up.
package interrupt

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// gracePeriod is longer than a child gets to end. Work that takes more is stuck, as on a pipe that nobody reads.
	gracePeriod = 3 * time.Second
	// echoTime is shorter than anyone's double Ctrl-C. Wrappers such as timeout signal both a process and its group.
	echoTime = 50 * time.Millisecond
)

// ErrInterrupted is the cause of every context that a signal ends.
var ErrInterrupted = errors.New("interrupted")

// diversion holds what the next Ctrl-C cancels in place of the whole command.
type diversion = atomic.Pointer[context.CancelCauseFunc]

type diversionKey struct{}

// Run calls work with a context that ends on Ctrl-C, a hang-up or a termination request.
// If work does not return soon after that, or before one more Ctrl-C, Run returns without it.
func Run(work func(context.Context) error) error {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)
	// Caught, a closed output is a failed write and not a sudden death. Ignoring it would pass on to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return run(work, signals)
}

func run(work func(context.Context) error, signals <-chan os.Signal) error {
	diverted := new(diversion)
	ctx, abort := context.WithCancelCause(context.WithValue(context.Background(), diversionKey{}, diverted))
	defer abort(nil)
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	var stuck <-chan time.Time
	var lastCtrlC time.Time
	for {
		select {
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				return ErrInterrupted // whatever else went wrong follows from that
			}
			return err
		case <-stuck:
			return ErrInterrupted
		case received := <-signals:
			if received == os.Interrupt {
				if time.Since(lastCtrlC) < echoTime {
					continue
				}
				lastCtrlC = time.Now()
			}
			switch cancel := diverted.Swap(nil); {
			case ctx.Err() != nil && received == os.Interrupt:
				return ErrInterrupted
			case ctx.Err() != nil:
			case cancel != nil && received == os.Interrupt:
				(*cancel)(ErrInterrupted)
			default:
				abort(ErrInterrupted)
				stuck = time.After(gracePeriod)
			}
		}
	}
}

// Divert is for a step that Ctrl-C only cuts short. Until restore is called,
// the first Ctrl-C ends the returned context and leaves ctx alive, so that
// the command can report what it has. A second one ends both.
func Divert(ctx context.Context) (step context.Context, restore func()) {
	step, cancel := context.WithCancelCause(ctx)
	diverted, watched := ctx.Value(diversionKey{}).(*diversion)
	if !watched {
		diverted = new(diversion)
	}
	diverted.Store(&cancel)
	return step, func() {
		diverted.CompareAndSwap(&cancel, nil)
		cancel(nil)
	}
}

// Await is for a read that can't be cancelled, as of a pipe with no writer. When ctx ends, it returns without it.
func Await[Result any](ctx context.Context, read func() (Result, error)) (none Result, _ error) {
	var result Result
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
