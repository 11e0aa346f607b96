package proc

import "syscall"

// apart uses a session, not just a group: a background group that reads the terminal is suspended.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
