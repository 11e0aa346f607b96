// Package cli has one file for each command: flags in, one call out.
package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/measure/lab"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/sys/scratch"
	"github.com/schedscope/schedscope/internal/vetdriver"
)

const (
	exitDone        = 0
	exitCheckFailed = 1
	exitFailed      = 2
)

// errCheckFailed is how a command that has printed its result asks for exit status 1.
var errCheckFailed = errors.New("a check failed")

// Main runs a command line, and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if vetdriver.CalledByGoVet(args) {
		vetdriver.ServeGoVet()
	}
	if lab.IsChild() {
		return exitStatus(lab.ServeChild(stdin, stdout), stderr)
	}
	root := Root()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := interrupt.Run(root.ExecuteContext)
	if errors.Is(err, interrupt.ErrInterrupted) {
		return abandon(stderr)
	}
	scratch.RemoveAll()
	return exitStatus(explainStdout(err), stderr)
}

// stderrTimeout bounds the wait for standard error, which may be what the command is stuck on.
const stderrTimeout = time.Second

// abandon cleans up for a command that was interrupted, and may still be running.
func abandon(stderr io.Writer) int {
	proc.KillAll()
	scratch.RemoveAll()
	said := make(chan int, 1)
	go func() { said <- exitStatus(interrupt.ErrInterrupted, stderr) }()
	select {
	case <-said:
	case <-time.After(stderrTimeout):
	}
	return exitFailed
}

// exitStatus prints what went wrong, and returns the status. Any other error outranks a failed check, whose status
// promises that the reports were written.
func exitStatus(err error, stderr io.Writer) int {
	if err == nil {
		return exitDone
	}
	failure := withoutFailedCheck(err)
	if failure == nil {
		return exitCheckFailed
	}
	for line := range strings.Lines("schedscope: " + failure.Error()) {
		fmt.Fprintln(stderr, units.Printable(strings.TrimRight(line, "\r\n")))
	}
	return exitFailed
}

// withoutFailedCheck returns the other errors that were joined with errCheckFailed, or nil.
func withoutFailedCheck(err error) error {
	if !errors.Is(err, errCheckFailed) {
		return err
	}
	var others []error
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			others = append(others, withoutFailedCheck(one))
		}
	}
	return errors.Join(others...)
}

// splitAtDash separates a command's operands from the arguments of the program that it runs.
func splitAtDash(command *cobra.Command, args []string) (operands, programArgs []string) {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}
