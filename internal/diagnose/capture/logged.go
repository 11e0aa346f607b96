package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

// schedtrace gives fifty records a second, about the most that the runtime's monitor keeps to.
const schedtrace = "schedtrace=20"

// Logged runs a command that is already built, and returns its scheduler log.
func Logged(ctx context.Context, command proc.Command, scratch string, options Options) (Recording, error) {
	file, err := os.Create(filepath.Join(scratch, "log"))
	if err != nil {
		return Recording{}, err
	}
	output := &outputWatcher{to: options.Output}
	sieve := &recordSieve{log: bufio.NewWriter(file), rest: output}
	command.Args, command.Stdout, command.Stderr = slices.Concat(command.Args, options.Args), options.Output, sieve
	command.Env = append(command.Env, "GODEBUG="+command.DebugWith(schedtrace))
	ending, err := supervise(ctx, command, options, sieve)
	sieve.sort(sieve.partial)
	ending.Flushed, ending.signs = true, output.seen
	return Recording{Path: file.Name(), Ending: ending}, errors.Join(err, sieve.log.Flush(), file.Close())
}

// recordSieve keeps the scheduler's records from a program's standard error, and passes on the rest.
type recordSieve struct {
	log       *bufio.Writer
	rest      io.Writer
	recording atomic.Bool
	partial   []byte
}

// longestPartial keeps a program that never ends its line from filling our memory.
const longestPartial = 64 << 10

var (
	wholeRecord = regexp.MustCompile(`SCHED \d+ms: gomaxprocs=[\w=\[\] ]*\]\r?\n`)
	partOfOne   = regexp.MustCompile(`SCHED |ms: gomaxprocs=| (idleprocs|idlethreads|runqueue|schedticks)=`)
)

func (s *recordSieve) begin(*proc.Child) error {
	s.recording.Store(true)
	return nil
}

func (s *recordSieve) end(*proc.Child) { s.recording.Store(false) }

func (s *recordSieve) Write(p []byte) (int, error) {
	s.partial = append(s.partial, p...)
	end := bytes.LastIndexByte(s.partial, '\n') + 1
	if len(s.partial)-end > longestPartial {
		end = len(s.partial)
	}
	s.sort(s.partial[:end])
	s.partial = s.partial[:copy(s.partial, s.partial[end:])]
	return len(p), nil
}

// sort shows a torn record too, since the program's own words are in it.
func (s *recordSieve) sort(text []byte) {
	if !partOfOne.Match(text) {
		_, _ = s.rest.Write(text)
		return
	}
	for line := range bytes.Lines(text) {
		if s.recording.Load() && partOfOne.Match(line) {
			_, _ = s.log.Write(line) // Flush reports a failure
		}
	}
	_, _ = s.rest.Write(wholeRecord.ReplaceAll(text, nil))
}
