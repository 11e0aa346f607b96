package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target/schedrecord"
)

// schedtraceSetting gives fifty records a second, about the most that the runtime's monitor keeps to.
const schedtraceSetting = "schedtrace=20"

// Logged runs a command that is already built, and records its scheduler log. Output takes what else it prints.
func Logged(ctx context.Context, command proc.Command, scratch string, options RunOptions, output io.Writer) (Result, error) {
	file, err := os.Create(filepath.Join(scratch, "log"))
	if err != nil {
		return Result{}, err
	}
	watcher := &outputWatcher{to: output}
	filter := &recordFilter{log: bufio.NewWriter(file), rest: watcher}
	command.Stdout, command.Stderr = output, filter
	command.Env = append(slices.Clone(command.Env), "GODEBUG="+command.DebugWith(schedtraceSetting))
	result, err := supervise(ctx, command, options, output, filter)
	if !schedrecord.IsCutOff(filter.partial) {
		filter.split(filter.partial)
	}
	if err := errors.Join(err, filter.log.Flush(), file.Close()); err != nil {
		return Result{}, err
	}
	if info, err := os.Stat(file.Name()); err == nil && info.Size() == 0 {
		return Result{}, fmt.Errorf("%s printed no scheduler records (%v). Is it a Go program, "+
			"and do its environment and standard error pass through any wrapper?", filepath.Base(command.Path), result.State)
	}
	result.Path = file.Name()
	result.flushed = true
	result.markers = watcher.seen
	return result, nil
}

// recordFilter keeps the scheduler's records from a program's standard error, and passes on the rest.
type recordFilter struct {
	log       *bufio.Writer
	rest      io.Writer
	recording atomic.Bool
	partial   []byte
}

// maxPartial keeps a program that never ends its line from filling our memory.
const maxPartial = 64 << 10

func (s *recordFilter) begin(*proc.Child) error {
	s.recording.Store(true)
	return nil
}

func (s *recordFilter) end(*proc.Child) { s.recording.Store(false) }

func (s *recordFilter) Write(p []byte) (int, error) {
	s.partial = append(s.partial, p...)
	end := bytes.LastIndexByte(s.partial, '\n') + 1
	if len(s.partial)-end > maxPartial {
		end = len(s.partial)
	}
	s.split(s.partial[:end])
	s.partial = s.partial[:copy(s.partial, s.partial[end:])]
	return len(p), nil
}

// split logs the lines that hold records, and passes on the rest. A torn record goes both ways, since the
// program's own words are in it.
func (s *recordFilter) split(text []byte) {
	if !schedrecord.HasPiece(text) {
		_, _ = s.rest.Write(text)
		return
	}
	for line := range bytes.Lines(text) {
		if s.recording.Load() && schedrecord.HasPiece(line) {
			_, _ = s.log.Write(line) // Flush reports a failure
		}
	}
	_, _ = s.rest.Write(schedrecord.Strip(text))
}
