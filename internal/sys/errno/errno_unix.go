//go:build unix

package errno

import "syscall"

var (
	refused    = []syscall.Errno{syscall.ECONNREFUSED}
	reset      = []syscall.Errno{syscall.ECONNRESET}
	brokenPipe = []syscall.Errno{syscall.EPIPE}
)
