// Package errno recognises the errors that Windows numbers differently from Unix.
package errno

import (
	"errors"
	"slices"
	"syscall"
)

// IsRefused reports whether nothing listened where a connection was tried.
func IsRefused(err error) bool { return isAny(err, refused) }

// IsReset reports whether the other end dropped a connection.
func IsReset(err error) bool { return isAny(err, reset) }

// IsBrokenPipe reports whether a pipe's reader has gone.
func IsBrokenPipe(err error) bool { return isAny(err, brokenPipe) }

func isAny(err error, numbers []syscall.Errno) bool {
	number, ok := errors.AsType[syscall.Errno](err)
	return ok && slices.Contains(numbers, number)
}
