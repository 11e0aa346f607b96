package lab

import (
	"errors"
	"regexp"
	"runtime"
	"sync"
	"syscall"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

// skip is the error of a variant that this machine can't do.
type skip string

func (s skip) Error() string { return string(s) }

const (
	fewThreads     skip = "The limit on threads is too low. Raise `ulimit -u`, or the container's limit on processes."
	fewDescriptors skip = "The limit on open files is too low. Raise `ulimit -n`."
	littleMemory   skip = "There is too little memory."
	oneProc        skip = "It needs GOMAXPROCS of 2 or more."
)

// skipReason is empty unless the error is the machine's refusal.
func skipReason(err error) string {
	if reason, ok := errors.AsType[skip](err); ok {
		return string(reason)
	}
	if reason, ok := errors.AsType[host.Unsupported](err); ok {
		return string(reason)
	}
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return string(fewDescriptors)
	case errors.Is(err, syscall.EAGAIN): // from fork
		return string(fewThreads)
	}
	return ""
}

// The runtime ends a process that is refused one of these, and only its last words say which.
var refusals = map[skip]*regexp.Regexp{
	fewThreads:     regexp.MustCompile(`failed to create new OS thread|pthread_create failed|thread exhaustion`),
	fewDescriptors: regexp.MustCompile(`(epollcreate|eventfd|kqueue) failed with 24|too many open files`),
	littleMemory:   regexp.MustCompile(`out of memory|cannot allocate memory`),
}

func crashError(state string, stderr []byte) error {
	for reason, words := range refusals {
		if words.Match(stderr) {
			return reason
		}
	}
	const cause = 1000 // a crash says why first, and then lists goroutines at length
	return proc.Output(stderr[:min(len(stderr), cause)]).Failure("failed (%s)", state)
}

// reserveThreads leaves the runtime some idle threads, so that the lab survives a child that uses up the limit.
func reserveThreads() {
	const spare = 4
	var locked, ended sync.WaitGroup
	locked.Add(spare)
	for range spare {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	ended.Wait()
}
