package summary

import (
	"path"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
)

// ProbeFile is the name of the file that capture adds to a program.
const ProbeFile = callstack.ProbeFile

// Frame is one call in a stack.
type Frame = callstack.Frame

// Stack lists frames, the innermost first.
type Stack []Frame

// Has reports whether the name of any function in the stack starts with one of the prefixes.
func (s Stack) Has(prefixes ...string) bool { return callstack.Stack(s).Has(prefixes...) }

// Fork finds the innermost call that two stacks of one goroutine are both in,
// and returns its index in each.
func (s Stack) Fork(other Stack) (mine, theirs int, ok bool) {
	mine, theirs = len(s)-1, len(other)-1
	if mine < 0 || theirs < 0 || s[mine].Function != other[theirs].Function {
		return 0, 0, false
	}
	for mine > 0 && theirs > 0 && s[mine].Line == other[theirs].Line && s[mine-1].Function == other[theirs-1].Function {
		mine, theirs = mine-1, theirs-1
	}
	return mine, theirs, true
}

// remoteWaits are the functions in which a client waits for its own goroutine to relay a server's answer.
var remoteWaits = []string{
	"net/http.(*persistConn).roundTrip", "net/http.(*bodyEOFSignal).", "net/http.(*persistConn).readLoop.func",
	"net/http.(*http2ClientConn).roundTrip", "net/http.(*http2ClientConn).RoundTrip", "net/http.http2transportResponseBody.",
	"net/http/internal/http2.(*ClientConn).roundTrip", "net/http/internal/http2.transportResponseBody.",
	"golang.org/x/net/http2.(*ClientConn).roundTrip", "golang.org/x/net/http2.transportResponseBody.",
	"google.golang.org/grpc.(*csAttempt).recvMsg", "net/rpc.(*Client).Call",
}

// AwaitsServer reports whether the stack is that of a well-known client's wait for an answer.
func (s Stack) AwaitsServer() bool { return s.Has(remoteWaits...) }

// Transfer is the direction in which a syscall moves data.
type Transfer uint8

const (
	NoTransfer Transfer = iota
	Reads
	Writes
)

// Transfer classifies the stack of a syscall by the function of package syscall or unix that makes it.
func (s Stack) Transfer() Transfer {
	for _, frame := range s[:min(len(s), 3)] {
		switch name := strings.ToLower(strings.TrimPrefix(path.Ext(frame.Function), ".")); {
		case !frame.Is("syscall.", "internal/poll.", "internal/syscall/", "golang.org/x/sys/"):
		case slices.Contains([]string{"read", "pread", "readfile", "wsarecv"}, name):
			return Reads
		case slices.Contains([]string{"write", "pwrite", "writev", "writefile", "wsasend"}, name), strings.HasPrefix(name,
			"sendto"):
			return Writes
		}
	}
	return NoTransfer
}
