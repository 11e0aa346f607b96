package proc

import "syscall"

// newSession uses a session, not just a group: a background group that reads the terminal is suspended.
func newSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
