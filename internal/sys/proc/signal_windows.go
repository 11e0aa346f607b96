package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func newSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// interrupt reaches the child's whole group, where Go programs see os.Interrupt.
func interrupt(p *os.Process) {
	_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(p.Pid))
}

func kill(p *os.Process) { _ = p.Kill() }
