// Package interrupt turns signals into cancelled contexts, so that every way out cleans up.
package interrupt

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

// ErrInterrupted is the cause of every context that a signal ends.
var ErrInterrupted = errors.New("interrupted")

// diversion holds what the next Ctrl-C cancels in place of the whole command.
type diversion = atomic.Pointer[context.CancelCauseFunc]

type diversionKey struct{}

// Watch returns a context that ends on Ctrl-C, a hang-up or a termination request.
func Watch(parent context.Context) (ctx context.Context, stop func()) {
	signals := make(chan os.Signal, 4)
	// With SIGPIPE caught, a closed output is a failed write and not a sudden death.
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	return watch(parent, signals), func() {
		signal.Stop(signals)
		close(signals)
	}
}

func watch(parent context.Context, signals <-chan os.Signal) context.Context {
	diverted := new(diversion)
	ctx, abort := context.WithCancelCause(context.WithValue(parent, diversionKey{}, diverted))
	go func() {
		defer abort(nil)
		for received := range signals {
			if received == syscall.SIGPIPE {
				continue
			}
			if cancel := diverted.Swap(nil); cancel != nil && received == os.Interrupt {
				(*cancel)(ErrInterrupted)
			} else {
				abort(ErrInterrupted)
			}
		}
	}()
	return ctx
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
