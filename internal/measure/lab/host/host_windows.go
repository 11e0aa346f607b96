package host

import (
	"fmt"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

func cpuName() string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `HARDWARE\DESCRIPTION\System\CentralProcessor\0`,
		registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer func() { _ = key.Close() }()
	name, _, _ := key.GetStringValue("ProcessorNameString")
	return name
}

func kernel() string {
	version := windows.RtlGetVersion()
	return fmt.Sprintf("%d.%d.%d", version.MajorVersion, version.MinorVersion, version.BuildNumber)
}

// Usage covers all of the process's threads.
func Usage() Used {
	var created, ended, system, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &ended, &system, &user) // fails only for a bad handle
	span := func(t windows.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return Used{CPU: span(system) + span(user)}
}

// Interrupted reports whether a signal cut a call short.
func Interrupted(error) bool { return false }

// Pipe blocks the thread that reads it. It stays open until the process ends, so a read or write can't fail.
type Pipe struct{ in, out windows.Handle }

// NewPipe returns an empty pipe.
func NewPipe() (p Pipe, err error) {
	err = windows.CreatePipe(&p.out, &p.in, nil, 0)
	return p, err
}

// Send writes one byte.
func (p Pipe) Send() { _, _ = windows.Write(p.in, []byte{0}) }

// Receive waits for one byte.
func (p Pipe) Receive() { _, _ = windows.Read(p.out, []byte{0}) }

// Select polls by select(2).
func Select(int) (Poller, error) { return nil, Unsupported("select(2) needs Unix.") }
