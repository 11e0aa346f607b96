package host

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// field reads a "key : value" line from a file in /proc.
func field(file, key string) string {
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func cpuName() string { return field("/proc/cpuinfo", "model name") }

// ThreadLimit is the most threads that this process might get, by its user's limit and its container's.
func ThreadLimit() uint64 {
	limit := unix.Rlimit{Cur: math.MaxUint64}
	_ = unix.Getrlimit(unix.RLIMIT_NPROC, &limit)
	data, _ := os.ReadFile("/sys/fs/cgroup/pids.max")
	if processes, err := strconv.ParseUint(strings.TrimSpace(string(data)), 10, 64); err == nil {
		return min(limit.Cur, processes)
	}
	return limit.Cur
}

// Epoll polls by epoll_wait(2).
func Epoll(count int) (Poller, error) {
	descriptors, err := readers(count)
	if err != nil {
		return nil, err
	}
	epoll, err := unix.EpollCreate1(0)
	if err != nil {
		return nil, err
	}
	for _, descriptor := range descriptors {
		if err := unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, descriptor, &unix.EpollEvent{Events: unix.EPOLLIN}); err != nil {
			return nil, err
		}
	}
	events := make([]unix.EpollEvent, 16)
	return func() (int, error) { return unix.EpollWait(epoll, events, 0) }, nil
}

func threads() []string {
	directories, _ := filepath.Glob("/proc/self/task/*")
	return directories
}

// Migrations counts the times that the kernel has moved the process's threads between CPUs.
func Migrations() (count int64, known bool) {
	for _, thread := range threads() {
		if moves, err := strconv.ParseInt(field(thread+"/sched", "se.nr_migrations"), 10, 64); err == nil {
			count, known = count+moves, true
		}
	}
	return count, known
}

// CountCacheMisses starts counting in every thread, and returns a function that reads the total.
func CountCacheMisses() (func() (uint64, error), error) {
	return countEvent(unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CACHE_MISSES)
}

// countEvent needs a counter for each thread that exists. Later threads inherit one.
func countEvent(kind uint32, event uint64) (func() (uint64, error), error) {
	attributes := unix.PerfEventAttr{
		Type: kind, Config: event, Bits: unix.PerfBitInherit | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}
	attributes.Size = uint32(unsafe.Sizeof(attributes))
	var counters []int
	for _, thread := range threads() {
		id, _ := strconv.Atoi(filepath.Base(thread))
		switch counter, err := unix.PerfEventOpen(&attributes, id, -1, -1, unix.PERF_FLAG_FD_CLOEXEC); {
		case errors.Is(err, unix.ESRCH): // it has ended since
		case errors.Is(err, unix.EMFILE):
			return nil, err
		case errors.Is(err, os.ErrPermission):
			return nil, Unsupported("The kernel does not let this user read hardware counters. " +
				"See kernel.perf_event_paranoid.")
		case err != nil:
			return nil, Unsupported("The kernel offers no hardware counter for this.")
		default:
			counters = append(counters, counter)
		}
	}
	if len(counters) == 0 {
		return nil, Unsupported("Counting needs /proc.")
	}
	return func() (total uint64, err error) {
		for _, counter := range counters {
			var value [8]byte
			if _, err := unix.Read(counter, value[:]); err != nil {
				return 0, fmt.Errorf("reading a counter: %w", err)
			}
			total += binary.NativeEndian.Uint64(value[:])
		}
		return total, nil
	}, nil
}
