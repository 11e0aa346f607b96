package interrupt

import (
	"context"
	"errors"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// send delivers the signals with a pause after each.
func send(pause time.Duration, signals ...os.Signal) <-chan os.Signal {
	delivered := make(chan os.Signal, len(signals))
	go func() {
		synctest.Wait()
		for _, s := range signals {
			delivered <- s
			time.Sleep(pause)
		}
	}()
	return delivered
}

func TestWhatASignalEnds(t *testing.T) {
	for name, c := range map[string]struct {
		signals       []os.Signal
		pause         time.Duration
		restored      bool
		step, command bool
	}{
		"none":       {},
		"one Ctrl-C": {signals: []os.Signal{os.Interrupt}, step: true},
		"one that a wrapper repeated": {
			signals: []os.Signal{os.Interrupt, os.Interrupt}, pause: time.Millisecond, step: true,
		},
		"two": {
			signals: []os.Signal{os.Interrupt, os.Interrupt}, pause: 200 * time.Millisecond, step: true, command: true,
		},
		"Ctrl-C after the step": {signals: []os.Signal{os.Interrupt}, restored: true, step: true, command: true},
		"termination":           {signals: []os.Signal{syscall.SIGTERM}, step: true, command: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				err := run(func(command context.Context) error {
					step, restore := Divert(command)
					defer restore()
					if c.restored {
						restore()
					}
					time.Sleep(time.Second)
					if ended := step.Err() != nil; ended != c.step {
						t.Errorf("step ended = %v", ended)
					}
					return command.Err()
				}, send(c.pause, c.signals...))
				if errors.Is(err, ErrInterrupted) != c.command {
					t.Errorf("the command gave %v", err)
				}
			})
		})
	}
}

func TestStuckWorkIsAbandoned(t *testing.T) {
	for want, signals := range map[time.Duration][]os.Signal{
		gracePeriod: {syscall.SIGHUP, syscall.SIGTERM},
		time.Second: {os.Interrupt, os.Interrupt},
	} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			err := run(func(context.Context) error {
				time.Sleep(time.Minute)
				return nil
			}, send(time.Second, signals...))
			if waited := time.Since(started); waited != want || !errors.Is(err, ErrInterrupted) {
				t.Errorf("%v: gave %v after %v, want %v", signals, err, waited, want)
			}
			time.Sleep(time.Minute)
		})
	}
}
