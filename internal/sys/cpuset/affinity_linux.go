package cpuset

import (
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

// Allowed returns the CPUs that this process may run on.
func Allowed() (Set, error) {
	var mask unix.CPUSet
	if err := unix.SchedGetaffinity(0, &mask); err != nil {
		return nil, fmt.Errorf("can't read which CPUs this process may use: %w", err)
	}
	var set Set
	for cpu := range limit {
		if mask.IsSet(cpu) {
			set = append(set, cpu)
		}
	}
	return set, nil
}

// Do calls f on a thread held to the set. A process that f starts inherits the
// set before its first instruction, so its runtime counts the right CPUs.
func (s Set) Do(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, mask unix.CPUSet
	for _, cpu := range s {
		mask.Set(cpu)
	}
	if err := errors.Join(unix.SchedGetaffinity(0, &before), unix.SchedSetaffinity(0, &mask)); err != nil {
		return fmt.Errorf("can't run on CPUs %v: %w", s, err)
	}
	// The kernel gave us this mask a moment ago, so it takes it back.
	defer func() { _ = unix.SchedSetaffinity(0, &before) }()
	return f()
}
