package proc

import (
	"errors"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// killTimeout bounds the wait for killed processes, since one that is stuck in the kernel can't die.
const killTimeout = time.Second

// children is every process that we answer for. A daemon leaves its parent's group, so only
// adoption finds it. Whose it was is then unknown, so it is killed when the last child stops.
var children = struct {
	sync.Mutex
	running map[int]*exec.Cmd // started, and not yet stopped
	spared  map[int]bool      // not a target's doing
	closed  bool
}{running: map[int]*exec.Cmd{}, spared: map[int]bool{}}

var beginAdopting = sync.OnceFunc(func() {
	adoptOrphans(func() {
		children.Lock()
		defer children.Unlock()
		orphans(false)
	})
	spareOrphans() // a shell that ran us by exec may have left us its children
})

// register holds the lock while start runs, so that the new process is never taken for an orphan.
func register(cmd *exec.Cmd, start func() error) error {
	children.Lock()
	defer children.Unlock()
	if children.closed {
		return errors.New("schedscope is exiting")
	}
	beginAdopting()
	err := start()
	if err == nil {
		children.running[cmd.Process.Pid] = cmd
	}
	return err
}

// unregister takes a child that has ended off the list, and deals with what it left.
func unregister(cmd *exec.Cmd, spare bool) {
	children.Lock()
	defer children.Unlock()
	delete(children.running, cmd.Process.Pid)
	switch {
	case len(children.running) > 0:
	case spare:
		spareOrphans()
	default:
		killOrphans(false)
	}
}

// Adopt prepares KillAll for processes that a library starts. Start does so by itself.
func Adopt() {
	children.Lock()
	defer children.Unlock()
	beginAdopting()
}

// KillAll is for a process that is about to exit with work unfinished. Nothing can be started after it.
func KillAll() {
	children.Lock()
	defer children.Unlock()
	children.closed = true
	beginAdopting()
	for _, cmd := range children.running {
		kill(cmd.Process)
	}
	killOrphans(true)
}

// orphans returns the running processes that have become our children, and reaps those that have ended.
// One in our own session comes from a library, which waits for it, so it counts only if all is set.
func orphans(all bool) []int {
	return slices.DeleteFunc(childProcesses(), func(pid int) bool {
		if children.running[pid] != nil || !all && inOurSession(pid) {
			return true
		}
		if reap(pid) {
			delete(children.spared, pid)
			return true
		}
		return children.spared[pid]
	})
}

func spareOrphans() {
	for _, pid := range childProcesses() {
		children.spared[pid] = true
	}
}

// killOrphans goes round by round, since each death hands us the next generation.
func killOrphans(all bool) {
	for deadline := time.Now().Add(killTimeout); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		before := childProcesses()
		dying := slices.ContainsFunc(before, func(pid int) bool { return children.running[pid] != nil })
		left := orphans(all)
		if !dying && len(left) == 0 && slices.Equal(before, childProcesses()) {
			return
		}
		for _, pid := range left {
			children.spared[pid] = !killOrphan(pid) // it may have become another user's
		}
	}
}
