// Command schedscope finds what a Go program loses to the scheduler, and at which line.
package main

import (
	"os"

	"github.com/schedscope/schedscope/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
