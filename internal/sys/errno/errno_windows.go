package errno

import (
	"syscall"

	"golang.org/x/sys/windows"
)

var (
	refused    = []syscall.Errno{windows.WSAECONNREFUSED}
	reset      = []syscall.Errno{windows.WSAECONNRESET, windows.WSAECONNABORTED}
	brokenPipe = []syscall.Errno{windows.ERROR_BROKEN_PIPE, windows.ERROR_NO_DATA}
)
