//go:build unix

package proc

import (
	"os"
	"syscall"
)

// Both signal the child's whole process group, and fail only if it is already gone.

func interrupt(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGINT) }

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
