package interrupt

import (
	"os"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestWhatASignalEnds(t *testing.T) {
	for name, c := range map[string]struct {
		signals       []os.Signal
		restored      bool
		step, command bool
	}{
		"one Ctrl-C":            {signals: []os.Signal{os.Interrupt}, step: true},
		"two":                   {signals: []os.Signal{os.Interrupt, os.Interrupt}, step: true, command: true},
		"Ctrl-C after the step": {signals: []os.Signal{os.Interrupt}, restored: true, step: true, command: true},
		"termination":           {signals: []os.Signal{syscall.SIGTERM}, step: true, command: true},
		"a closed pipe":         {signals: []os.Signal{syscall.SIGPIPE}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				signals := make(chan os.Signal)
				defer close(signals)
				command := watch(t.Context(), signals)
				step, restore := Divert(command)
				defer restore()
				if c.restored {
					restore()
				}
				for _, s := range c.signals {
					signals <- s
				}
				synctest.Wait()
				if ended := step.Err() != nil; ended != c.step {
					t.Errorf("step ended = %v", ended)
				}
				if ended := command.Err() != nil; ended != c.command {
					t.Errorf("command ended = %v", ended)
				}
			})
		})
	}
}
