//go:build !linux

package cpuset

import "errors"

var errNeedsLinux = errors.New("choosing CPUs needs Linux. Leave out --cpus and --numa")

// Allowed returns the CPUs that this process may run on.
func Allowed() (Set, error) { return nil, errNeedsLinux }

// Do calls f on a thread held to the set.
func (s Set) Do(func() error) error { return errNeedsLinux }
