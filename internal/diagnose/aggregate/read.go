// Package aggregate folds a Go execution trace into accounts. It is the only
// package that sees trace events.
package aggregate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report/units"
)

// The header names the format, which changes less often than Go does.
const (
	headerSize       = 16
	oldestFormat     = 11
	generationFormat = 22 // the first that is cut into generations
	markedFormat     = 26 // the first that marks the end of each
	newestFormat     = 26
)

// limits keep a trace from taking all of the machine's memory.
type limits struct {
	generation int64 // bytes
	oldFormat  int64 // bytes of a trace that has to load whole
	stacks     int
	frames     int // in all distinct stacks
}

var defaultLimits = limits{generation: 500e6, oldFormat: 200e6, stacks: 500_000, frames: 20_000_000}

// ErrEmpty means that the trace holds nothing that can be read.
var ErrEmpty = errors.New("it is an execution trace, but has no complete part: the program probably ended without calling trace.Stop, or the file was cut short. Record it again")

// Result is the accounts of a trace.
type Result struct {
	*summary.Run
	// Cut is set if the trace breaks off. The accounts are then of its first Bytes.
	Cut   bool
	Bytes int64
}

// Read folds the trace that r holds, and tells progress how many bytes of it are done.
// It takes the number of cores that the program had, which a trace does not say, or zero.
func Read(ctx context.Context, r io.Reader, cores int, progress func(bytes int64)) (Result, error) {
	// Most of the heap is buffers with no pointers, so collecting often costs little, and saves a third of the memory.
	defer debug.SetGCPercent(debug.SetGCPercent(30))
	// One decoder more than there are Ps keeps them all busy when generations don't divide evenly.
	return read(ctx, r, cores, progress, min(runtime.GOMAXPROCS(0)+1, mostDecoders), defaultLimits)
}

func read(ctx context.Context, r io.Reader, cores int, progress func(int64), decoders int, limit limits) (Result, error) {
	input := bufio.NewReaderSize(&strictReader{reader: r}, 1<<18)
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(input, header); err != nil {
		return Result{}, causeOf(input, ErrEmpty)
	}
	format, err := checkHeader(header)
	if err != nil {
		return Result{}, err
	}
	next := (&splitter{input: input, marked: format >= markedFormat, largest: limit.generation}).next
	if format < generationFormat {
		next = func() (piece, error) { return loadWhole(input, limit.oldFormat) }
	}
	book := newBook()
	book.run.Cores = cores
	p := &pipeline{header: header, decoders: decoders, stacks: newStackTable(limit), spare: make(chan []packedStep, mostChunks), progress: progress}
	whole, err := p.fold(ctx, book, func() (piece, error) {
		piece, err := next()
		if errors.Is(err, errDamaged) {
			err = causeOf(input, err)
		}
		return piece, err
	})
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	if err != nil && !errors.Is(err, errDamaged) {
		return Result{}, err
	}
	run := book.close()
	if whole == 0 || len(run.Groups) == 0 {
		return Result{}, ErrEmpty
	}
	return Result{Run: run, Cut: err != nil, Bytes: headerSize + whole}, nil
}

func checkHeader(header []byte) (int, error) {
	var format int
	switch _, err := fmt.Sscanf(string(header), "go 1.%d trace", &format); {
	case err != nil:
		return 0, errors.New("it is not a Go execution trace")
	case format < oldestFormat:
		return 0, fmt.Errorf("it is an execution trace from Go 1.%d, which is too old to read. Record it again with Go 1.%d or later", format, oldestFormat)
	case format > newestFormat:
		return 0, fmt.Errorf("it is an execution trace in the format of Go 1.%d, which is too new for this schedscope. Upgrade schedscope", format)
	default:
		return format, nil
	}
}

// loadWhole takes all of a trace in an old format as one piece.
func loadWhole(input io.Reader, limit int64) (piece, error) {
	data, err := io.ReadAll(io.LimitReader(input, limit+1))
	switch {
	case err != nil:
		return piece{}, errDamaged
	case len(data) == 0:
		return piece{}, io.EOF
	case int64(len(data)) > limit:
		return piece{}, fmt.Errorf("it is a trace from Go 1.21 or earlier, which has to load whole, and is over the limit of %s. "+
			"Record a shorter one, or use Go 1.22 or later", units.Bytes(float64(limit)))
	}
	return piece{batches: [][]byte{data}, size: int64(len(data))}, nil
}

// strictReader gives the same error on every read after the first that fails,
// so that a failure to read can be told from a fault in what was read.
type strictReader struct {
	reader  io.Reader
	failure error
}

func (s *strictReader) Read(p []byte) (n int, err error) {
	if s.failure == nil {
		n, s.failure = s.reader.Read(p)
	}
	return n, s.failure
}

// causeOf returns the input's own failure, if that is why it broke off.
func causeOf(input *bufio.Reader, otherwise error) error {
	if _, err := input.Peek(longestHeader); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return otherwise
}
