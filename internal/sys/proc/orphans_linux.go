package proc

import (
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes us, and not init, the parent of every descendant that loses its own.
// Like init we must then reap them, so ended is called whenever a child ends.
func adoptOrphans(ended func()) {
	// Some kernels don't list children, and there an orphan is better off with init.
	if _, err := os.Stat("/proc/thread-self/children"); err != nil ||
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		return
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	go func() {
		for range deaths {
			ended()
		}
	}()
}

func childProcesses() (pids []int) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, name := range lists {
		list, _ := os.ReadFile(name) // the thread may have ended
		for word := range strings.FieldsSeq(string(list)) {
			if pid, err := strconv.Atoi(word); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	slices.Sort(pids)
	return pids
}

func inOurSession(pid int) bool {
	ours, _ := unix.Getsid(0)
	its, _ := unix.Getsid(pid)
	return its == ours
}

// reap reports whether a child has ended, and if so frees its entry in the process table.
func reap(pid int) bool {
	buried, err := unix.Wait4(pid, nil, unix.WNOHANG, nil)
	return buried == pid || err == unix.ECHILD
}

func killOrphan(pid int) bool { return unix.Kill(pid, unix.SIGKILL) == nil }
