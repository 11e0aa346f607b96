// Package proc runs a child process, and leaves neither it nor its own children behind.
package proc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/schedscope/schedscope/internal/sys/cpuset"
)

const (
	// cleanupTime is how long a child gets to act on an interrupt before it is killed.
	cleanupTime = 2 * time.Second
	// lingerTime is what a child's own children get to end after it, as a filter on its output needs.
	lingerTime = 200 * time.Millisecond
)

// Command says what to run.
type Command struct {
	Path   string
	Args   []string
	Dir    string
	Env    []string   // added to the inherited environment
	Unset  []string   // the names of variables that are not inherited
	CPUs   cpuset.Set // empty for all that we may use
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

// Getenv returns a variable as the command will see it.
func (c Command) Getenv(name string) string {
	for _, entry := range slices.Backward(c.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// DebugWith returns the command's GODEBUG with one more setting.
func (c Command) DebugWith(setting string) string {
	return strings.TrimPrefix(c.Getenv("GODEBUG")+","+setting, ",")
}

// Child is a running process. Stop must be called, even after it has ended.
type Child struct {
	cmd    *exec.Cmd
	done   chan struct{}
	stop   sync.Once
	relays []*relay
	// keepsDaemons is for a build tool, whose daemons, such as a compiler's cache, serve other builds too.
	keepsDaemons bool

	started, ended time.Time
}

// Start runs the command apart from the terminal's signals, so that Ctrl-C
// reaches only schedscope, which decides when the child ends.
func Start(command Command) (*Child, error) {
	cmd := exec.Command(command.Path, command.Args...)
	cmd.Dir = command.Dir
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(command.Unset, name)
	}), command.Env...)
	cmd.SysProcAttr = newSession()
	cmd.WaitDelay = lingerTime // for an input that is no file, which os/exec copies
	child := &Child{cmd: cmd, done: make(chan struct{})}
	defer func() {
		for _, r := range child.relays {
			_ = r.childEnd.Close() // the child has its own copy
		}
	}()
	var errOut, errErr error
	cmd.Stdin = command.Stdin
	cmd.Stdout, errOut = child.outlet(command.Stdout)
	cmd.Stderr, errErr = child.outlet(command.Stderr)
	if err := errors.Join(errOut, errErr); err != nil {
		return nil, err
	}
	start := cmd.Start
	if len(command.CPUs) > 0 {
		start = func() error { return command.CPUs.Do(cmd.Start) }
	}
	child.started = time.Now()
	if err := register(cmd, start); err != nil {
		return nil, explainStart(err)
	}
	go func() {
		defer close(child.done)
		_ = cmd.Wait() // Stop returns the state that this would report
		child.ended = time.Now()
	}()
	return child, nil
}

// outlet returns what the child writes to, so that its output reaches w. Two streams to one writer share a pipe.
func (c *Child) outlet(w io.Writer) (io.Writer, error) {
	if _, isFile := w.(*os.File); isFile || w == nil {
		return w, nil
	}
	if len(c.relays) > 0 && c.relays[0].to == w {
		return c.relays[0].childEnd, nil
	}
	r, err := newRelay(w)
	if err != nil {
		return nil, err
	}
	c.relays = append(c.relays, r)
	return r.childEnd, nil
}

func explainStart(err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w. Check that it is executable, and not on a noexec mount. "+
			"What schedscope builds goes where TMPDIR says", err)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%w. Build it for this machine, with GOOS and GOARCH unset", err)
	}
	return err
}

// Done is closed when the process has ended.
func (c *Child) Done() <-chan struct{} { return c.done }

// HasSurvivors reports whether the process has ended and left others running, as one does that
// turns into a daemon. It is called before Stop, and can tell only on Linux.
func (c *Child) HasSurvivors() bool {
	select {
	case <-c.done:
	default:
		return false
	}
	for _, r := range c.relays {
		r.drainsWithin(lingerTime)
	}
	children.Lock()
	defer children.Unlock()
	return len(orphans(false)) > 0
}

// Stop interrupts the process if it still runs, kills whatever is left of it
// and its children, passes on the rest of its output, and returns how it ended.
func (c *Child) Stop() *os.ProcessState {
	c.stop.Do(func() {
		select {
		case <-c.done:
		default:
			interrupt(c.cmd.Process)
			select {
			case <-c.done:
			case <-time.After(cleanupTime):
			}
		}
		kill(c.cmd.Process)
		<-c.done
		unregister(c.cmd, c.keepsDaemons)
		for _, r := range c.relays {
			r.finish()
		}
	})
	return c.cmd.ProcessState
}
