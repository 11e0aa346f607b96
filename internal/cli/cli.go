// Package cli has one file for each command: flags in, one call out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/figure"
	"github.com/schedscope/schedscope/internal/interrupt"
	"github.com/schedscope/schedscope/internal/lab"
	"github.com/schedscope/schedscope/internal/vet"
)

const (
	exitDone    = 0
	exitTripped = 1
	exitFailed  = 2
)

// errTripped is how a command that has printed its result says that a gate tripped.
var errTripped = errors.New("a gate tripped")

// Main runs a command line, and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if vet.CalledByGoVet(args) {
		vet.ServeGoVet()
	}
	if lab.IsChild() {
		return exitStatus(lab.ServeChild(stdin, stdout), stderr)
	}
	root := Root()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	ctx, stop := interrupt.Watch(context.Background())
	defer stop()
	return exitStatus(root.ExecuteContext(ctx), stderr)
}

func exitStatus(err error, stderr io.Writer) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errTripped):
		return exitTripped
	}
	for line := range strings.Lines("schedscope: " + err.Error()) {
		fmt.Fprintln(stderr, figure.Printable(strings.TrimRight(line, "\r\n")))
	}
	return exitFailed
}

// splitAtDash separates a command's operands from the arguments of the program that it runs.
func splitAtDash(command *cobra.Command, args []string) (operands, programArgs []string) {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}
