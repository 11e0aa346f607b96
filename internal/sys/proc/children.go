package proc

import (
	"errors"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// dyingTime bounds the wait for killed processes, since one that is stuck in the kernel can't die.
const dyingTime = time.Second

// family is every process that we answer for. A daemon leaves its parent's group, so only
// adoption finds it. Whose it was is then unknown, so it is killed when the last child stops.
var family = struct {
	sync.Mutex
	children map[int]*exec.Cmd // started, and not yet stopped
	spared   map[int]bool      // not a target's doing
	closed   bool
}{children: map[int]*exec.Cmd{}, spared: map[int]bool{}}

var beginAdopting = sync.OnceFunc(func() {
	adoptOrphans(func() {
		family.Lock()
		defer family.Unlock()
		strays(false)
	})
	spareStrays() // a shell that ran us by exec may have left us its children
})

// enlist holds the lock while start runs, so that the new process is never taken for a stray.
func enlist(cmd *exec.Cmd, start func() error) error {
	family.Lock()
	defer family.Unlock()
	if family.closed {
		return errors.New("schedscope is exiting")
	}
	beginAdopting()
	err := start()
	if err == nil {
		family.children[cmd.Process.Pid] = cmd
	}
	return err
}

// discharge takes a child that has ended off the list, and deals with what it left.
func discharge(cmd *exec.Cmd, spare bool) {
	family.Lock()
	defer family.Unlock()
	delete(family.children, cmd.Process.Pid)
	switch {
	case len(family.children) > 0:
	case spare:
		spareStrays()
	default:
		killStrays(false)
	}
}

// Adopt prepares KillAll for processes that a library starts. Start does so by itself.
func Adopt() {
	family.Lock()
	defer family.Unlock()
	beginAdopting()
}

// KillAll is for a process that is about to exit with work unfinished. Nothing can be started after it.
func KillAll() {
	family.Lock()
	defer family.Unlock()
	family.closed = true
	beginAdopting()
	for _, cmd := range family.children {
		kill(cmd.Process)
	}
	killStrays(true)
}

// strays returns the running processes that have become our children, and buries those that have ended.
// One in our own session comes from a library, which waits for it, so it counts only if all is set.
func strays(all bool) []int {
	return slices.DeleteFunc(childProcesses(), func(pid int) bool {
		if family.children[pid] != nil || !all && inOurSession(pid) {
			return true
		}
		if bury(pid) {
			delete(family.spared, pid)
			return true
		}
		return family.spared[pid]
	})
}

func spareStrays() {
	for _, pid := range childProcesses() {
		family.spared[pid] = true
	}
}

// killStrays goes round by round, since each death hands us the next generation.
func killStrays(all bool) {
	for deadline := time.Now().Add(dyingTime); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		before := childProcesses()
		dying := slices.ContainsFunc(before, func(pid int) bool { return family.children[pid] != nil })
		left := strays(all)
		if !dying && len(left) == 0 && slices.Equal(before, childProcesses()) {
			return
		}
		for _, pid := range left {
			family.spared[pid] = !killStray(pid) // it may have become another user's
		}
	}
}
