//go:build unix

package host

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

func kernel() string {
	var name unix.Utsname
	if unix.Uname(&name) != nil {
		return ""
	}
	return unix.ByteSliceToString(name.Release[:])
}

// Usage covers all of the process's threads.
//
//nolint:unconvert // the fields are 32 bits wide on some platforms
func Usage() Used {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // fails only for a bad argument
	return Used{
		CPU: time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), Switches: int64(usage.Nvcsw) + int64(usage.Nivcsw),
	}
}

// Interrupted reports whether a signal cut a call short.
func Interrupted(err error) bool { return errors.Is(err, unix.EINTR) }

// Pipe blocks the thread that reads it, where an os.File would only park the goroutine.
// It stays open until the process ends, so a read or write can't fail.
type Pipe struct{ in, out int }

// NewPipe returns an empty pipe.
func NewPipe() (Pipe, error) {
	var ends [2]int
	err := unix.Pipe(ends[:])
	return Pipe{in: ends[1], out: ends[0]}, err
}

// Send writes one byte.
func (p Pipe) Send() { transfer(unix.Write, p.in) }

// Receive waits for one byte.
func (p Pipe) Receive() { transfer(unix.Read, p.out) }

func transfer(call func(int, []byte) (int, error), descriptor int) {
	for one := []byte{0}; ; {
		if _, err := call(descriptor, one); !Interrupted(err) {
			return
		}
	}
}

// readers opens descriptors to read from, of which only the last has data.
func readers(count int) (descriptors []int, err error) {
	idle, err := NewPipe()
	if err != nil {
		return nil, err
	}
	ready, err := NewPipe()
	if err != nil {
		return nil, err
	}
	ready.Send()
	for i := range count {
		source := idle.out
		if i == count-1 {
			source = ready.out
		}
		descriptor, err := unix.Dup(source)
		if err != nil {
			return nil, err
		}
		descriptors = append(descriptors, descriptor)
	}
	return descriptors, nil
}

// Select polls by select(2).
func Select(count int) (Poller, error) {
	const setSize = 1024
	descriptors, err := readers(count)
	if err != nil {
		return nil, err
	}
	var all, scratch unix.FdSet
	for _, descriptor := range descriptors {
		if descriptor >= setSize {
			return nil, Unsupported(fmt.Sprintf("select(2) takes descriptors below %d, "+
				"and too many are open already.", setSize))
		}
		all.Set(descriptor)
	}
	return func() (int, error) {
		scratch = all // the call overwrites its set
		return unix.Select(descriptors[count-1]+1, &scratch, nil, nil, &unix.Timeval{})
	}, nil
}
