// Package exectrace turns a Go execution trace into one ordered stream of events, and hands it to consumers.
//
// It decodes the formats of Go 1.22 and later itself. Other formats go through golang.org/x/exp/trace, which
// is also what the tests compare the decoder with.
package exectrace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// The header names the format, which changes less often than Go does.
const (
	headerSize   = 16
	oldestFormat = 11
	newestFormat = 26 // that x/exp/trace reads
)

// ErrEmpty means that the trace holds nothing that can be read.
var ErrEmpty = errors.New("it is an execution trace, but has no complete part: " +
	"the program probably ended without calling trace.Stop, or the file was cut short. Record it again")

// errDamaged is wrapped by each error that is about the bytes of a trace, and not about reading them.
var errDamaged = errors.New("damaged trace")

// Options are the choices for one Read.
type Options struct {
	Window Window
	// Progress, if set, is told how many bytes of the trace have been consumed.
	Progress func(bytes int64)
}

// Result describes a stream that has ended.
type Result struct {
	Tables
	// Duration is the time of the last event.
	Duration time.Duration
	// Cut is set if the trace breaks off or is damaged. The stream then held its first Bytes.
	Cut   bool
	Bytes int64
	// EndsEarly is set if the trace goes on after Options.Window.
	EndsEarly bool
	// ShortenedStacks and DroppedNames are set if there were too many distinct stacks, or names of tasks,
	// regions and log categories. The later stacks then lack their middle frames, and the names are "(other)".
	ShortenedStacks, DroppedNames bool
}

// Read decodes the trace that r holds, and gives each batch to the consumers in turn, on the caller's goroutine.
// If r is a regular file or a bytes.Reader it is read in place, from its current offset. Anything else is
// spooled, one generation at a time.
func Read(ctx context.Context, r io.Reader, options Options, consumers ...Consumer) (Result, error) {
	return read(ctx, r, options, defaultLimits, decodeAny, consumers)
}

// decodeFunc writes the events of a trace, whose header has been read from r, to out.
type decodeFunc func(header []byte, format int, r io.Reader, out *output) error

func read(
	ctx context.Context, r io.Reader, options Options, limits tableLimits, decode decodeFunc, consumers []Consumer,
) (Result, error) {
	var all Consumer = ConsumerFunc(func(b *Batch) {
		for _, consumer := range consumers {
			consumer.Consume(b)
		}
	})
	var window *windowFilter
	if options.Window != (Window{}) {
		window = &windowFilter{Window: options.Window, next: all}
		all = window
	}
	out := newOutput(ctx, limits, options.Window.To)
	var decodeErr error
	// A cancelled read does not wait for this goroutine, which may be stuck on a pipe.
	go func() {
		defer close(out.full)
		decodeErr = decodeAll(r, decode, out)
	}()
	duration, err := out.deliver(all, options.Progress)
	if err != nil {
		return Result{}, err
	}
	result, err := out.result(duration, decodeErr)
	if err != nil || window == nil {
		return result, err
	}
	return window.narrow(result)
}

func decodeAll(r io.Reader, decode decodeFunc, out *output) error {
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(r, header); err != nil {
		return inputError(err)
	}
	format, err := parseHeader(header)
	if err != nil {
		return err
	}
	err = decode(header, format, r, out)
	if flushErr := out.flush(); flushErr != nil && !errors.Is(flushErr, errEnough) {
		return flushErr
	}
	return err
}

func decodeAny(header []byte, format int, r io.Reader, out *output) error {
	if knownFormat(format) {
		return decodeGenerations(newSource(r), format, out)
	}
	return decodeWithLibrary(header, format, r, out)
}

func parseHeader(header []byte) (format int, err error) {
	switch _, err := fmt.Sscanf(string(header), "go 1.%d trace", &format); {
	case err != nil:
		return 0, errors.New("it is not a Go execution trace")
	case format < oldestFormat:
		return 0, fmt.Errorf("it is an execution trace from Go 1.%d, which is too old to read. "+
			"Record it again with Go 1.%d or later", format, oldestFormat)
	case format > newestFormat:
		return 0, fmt.Errorf("it is an execution trace in the format of Go 1.%d, "+
			"which is too new for this schedscope. Upgrade schedscope", format)
	}
	return format, nil
}

// inputError tells an input that ends too soon, which is damage, from one that can't be read.
func inputError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged("it breaks off")
	}
	return err
}

func damaged(what string) error { return fmt.Errorf("%w: %s", errDamaged, what) }
