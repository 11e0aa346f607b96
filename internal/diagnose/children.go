package diagnose

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	// maxIdleShare is the most of one core that a program uses while it only waits for another.
	maxIdleShare = 0.1
	// startupCPU is more than the runtime and the tracer use outside the trace.
	startupCPU = 100 * time.Millisecond
)

// noteChildWork adds a caveat if the traced process only stood by while another did the work, as a program that
// runs itself again does. A trace shows nothing of a child.
func (r *Recording) noteChildWork() {
	run := r.Run
	if run == nil || r.Caveat != "" || run.Busy.Seconds() > maxIdleShare*run.Duration.Seconds() || usesNetwork(run) {
		return
	}
	if !r.leftChildren && childWait(run) < run.Duration/2 && r.untracedCPU() < max(run.Duration/2, startupCPU) {
		return
	}
	r.Caveat = "the work seems to be in a child process"
	r.Notes = append(r.Notes, "The program was nearly idle while a child process ran, and a trace shows only its own "+
		"process. Diagnose the child's package. If the program runs itself again, "+
		"give it the arguments and environment that the child gets.")
}

// childWait returns how long the program waited for processes to end.
func childWait(run *summary.Run) (total time.Duration) {
	for _, site := range run.Sites {
		if site.Stack.Has("os.(*Process).Wait", "syscall.Wait4") {
			total += site.Queue.Occupied
		}
	}
	return total
}

// usesNetwork reports whether a socket ever woke the program. A quiet server with a helper process does its own work.
func usesNetwork(run *summary.Run) bool {
	for _, site := range run.Sites {
		if site.Wait.Count > 0 && site.Stack.Has("net.(*netFD).") {
			return true
		}
	}
	return false
}

// untracedCPU returns the CPU time that the OS counted, which includes children, and that the trace has no room for.
// It is zero unless the trace is of the program's whole life.
func (r *Recording) untracedCPU() time.Duration {
	if r.UnderLoad || r.CutShort {
		return 0
	}
	rest := r.CPUTime - r.Run.Busy - r.Run.SchedulerTime
	for _, group := range r.Run.Groups {
		if !group.System {
			rest -= group.InSyscall // a call to C computes in this state
		}
	}
	return max(rest, 0)
}
