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

	"github.com/schedscope/schedscope/internal/cpus"
)

const (
	// cleanupTime is how long a child gets to act on an interrupt before it is killed.
	cleanupTime = 2 * time.Second
	// drainTime bounds the wait for output that a child's own children hold open.
	drainTime = 200 * time.Millisecond
)

// Command says what to run.
type Command struct {
	Path   string
	Args   []string
	Dir    string
	Env    []string // added to the inherited environment
	CPUs   cpus.Set // empty for all that we may use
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
	cmd  *exec.Cmd
	done chan struct{}
	stop sync.Once
	// keepsDaemons is for a build tool, whose daemons, such as a compiler's cache, serve other builds too.
	keepsDaemons bool

	started, ended time.Time
}

// Start runs the command apart from the terminal's signals, so that Ctrl-C
// reaches only schedscope, which decides when the child ends.
func Start(command Command) (*Child, error) {
	cmd := exec.Command(command.Path, command.Args...)
	cmd.Dir = command.Dir
	cmd.Env = append(cmd.Environ(), command.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
	cmd.SysProcAttr = apart()
	cmd.WaitDelay = drainTime
	start := cmd.Start
	if len(command.CPUs) > 0 {
		start = func() error { return command.CPUs.Do(cmd.Start) }
	}
	child := &Child{cmd: cmd, done: make(chan struct{}), started: time.Now()}
	if err := enlist(cmd, start); err != nil {
		return nil, explainStart(err)
	}
	go func() {
		defer close(child.done)
		_ = cmd.Wait() // Stop returns the state that this would report
		child.ended = time.Now()
	}()
	return child, nil
}

func explainStart(err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w. Check that it is executable, and not on a noexec mount. What schedscope builds goes where TMPDIR says", err)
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
	family.Lock()
	defer family.Unlock()
	return len(strays(false)) > 0
}

// Stop interrupts the process if it still runs, kills whatever is left of it
// and its children, and returns how it ended.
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
		discharge(c.cmd, c.keepsDaemons)
	})
	return c.cmd.ProcessState
}
