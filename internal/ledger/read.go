// Package ledger folds a Go execution trace into accounts. It is the only
// package that sees trace events.
package ledger

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/accounts"
)

// The header names the format, which changes less often than Go does.
const (
	headerSize   = 16
	oldestFormat = 11
	newestFormat = 26
)

// ErrEmpty means that the trace holds nothing that can be read.
var ErrEmpty = errors.New("the trace has no complete part: the program probably ended without calling trace.Stop, or the file was cut short. Record it again")

// Result is the accounts of a trace.
type Result struct {
	*accounts.Run
	// Cut is set if the trace breaks off; the accounts are then of the part before the break.
	Cut bool
}

// Read folds the trace that r holds.
func Read(ctx context.Context, r io.Reader) (Result, error) {
	source := &watchedReader{ctx: ctx, reader: r}
	buffered := bufio.NewReaderSize(source, 1<<18)
	header, _ := buffered.Peek(headerSize)
	if source.failure != nil {
		return Result{}, source.failure
	}
	if err := checkHeader(header); err != nil {
		return Result{}, err
	}
	book := newBook()
	whole := decode(buffered, book.record)
	if source.failure != nil {
		return Result{}, source.failure
	}
	run := book.close()
	if len(run.Groups) == 0 {
		return Result{}, ErrEmpty
	}
	return Result{Run: run, Cut: !whole}, nil
}

func checkHeader(header []byte) error {
	if len(header) < headerSize {
		return ErrEmpty
	}
	var format int
	if _, err := fmt.Sscanf(string(header), "go 1.%d trace", &format); err != nil {
		return errors.New("not a Go execution trace. Record one with runtime/trace or `go test -trace`, or name a package to build and run")
	}
	if format < oldestFormat {
		return fmt.Errorf("the trace is from Go 1.%d, which is too old to read. Record it again with Go 1.%d or later", format, oldestFormat)
	}
	if format > newestFormat {
		return fmt.Errorf("the trace has the format of Go 1.%d, which is too new for this schedscope. Upgrade schedscope", format)
	}
	return nil
}

// decode passes every event to record, and reports whether it reached a clean
// end. The decoder's errors are dropped because they mislead: a cut shows as
// an invalid stack ID.
func decode(r io.Reader, record func(*trace.Event)) (whole bool) {
	var decoder *trace.Reader
	var event trace.Event
	err := guard(func() (err error) {
		decoder, err = trace.NewReader(r)
		return err
	})
	next := func() (err error) {
		event, err = decoder.ReadEvent()
		return err
	}
	for err == nil {
		if err = guard(next); err == nil {
			record(&event)
		}
	}
	return decoder != nil && err == io.EOF //nolint:errorlint // a wrapped EOF is a cut
}

// guard turns a panic into an error, as the decoder panics on some damaged input.
func guard(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("damaged trace: %v", cause)
		}
	}()
	return step()
}

// watchedReader keeps a failure to read apart from a fault in what was read.
type watchedReader struct {
	ctx     context.Context
	reader  io.Reader
	failure error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	if w.failure = context.Cause(w.ctx); w.failure != nil {
		return 0, w.failure
	}
	n, err := w.reader.Read(p)
	if !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}
