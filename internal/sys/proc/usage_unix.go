//go:build unix

package proc

import (
	"os"
	"runtime"
	"syscall"
)

//nolint:unconvert // the fields are 32 bits wide on some platforms
func systemUsage(state *os.ProcessState) Usage {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return Usage{}
	}
	peak := int64(usage.Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return Usage{PeakBytes: peak, Switches: &Switches{Voluntary: int64(usage.Nvcsw), Involuntary: int64(usage.Nivcsw)}}
}
