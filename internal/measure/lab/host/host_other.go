//go:build !linux

package host

import "math"

// ThreadLimit is the most threads that this process might get.
func ThreadLimit() uint64 { return math.MaxUint64 }

// Epoll polls by epoll_wait(2).
func Epoll(int) (Poller, error) { return nil, Unsupported("epoll needs Linux.") }

// Migrations counts the times that the kernel has moved the process's threads between CPUs.
func Migrations() (count int64, known bool) { return 0, false }

// CountCacheMisses starts counting in every thread, and returns a function that reads the total.
func CountCacheMisses() (func() (uint64, error), error) {
	return nil, Unsupported("Hardware counters need Linux.")
}
