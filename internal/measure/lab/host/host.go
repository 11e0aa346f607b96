// Package host holds what the lab needs from the operating system, each in the form that the system has.
package host

import (
	"runtime"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cgroup"
)

// Unsupported is the error for what this machine can't do. It is a sentence.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// Describe leaves out what can't be found.
func Describe() report.Machine {
	machine := report.Machine{
		CPU: cpuName(), Cores: runtime.NumCPU(), GOMAXPROCS: runtime.GOMAXPROCS(0),
		OS: runtime.GOOS, Arch: runtime.GOARCH, Kernel: kernel(), Go: runtime.Version(),
	}
	if quota, limited := cgroup.Own(); limited {
		machine.CPULimit = quota.Cores
	}
	return machine
}

// Used is what this process has taken so far.
type Used struct {
	CPU      time.Duration
	Switches int64 // 0 if unknown
}

// Poller asks, without waiting, how many of its descriptors are ready. One always is.
type Poller func() (ready int, err error)
