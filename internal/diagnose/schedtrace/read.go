// Package schedtrace reads the text that GODEBUG=schedtrace prints. It looks for
// records anywhere in a line, so whatever a log collector puts around them does not matter.
package schedtrace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report/units"
)

const blockSize = 64 << 10

type limits struct {
	line    int   // bytes
	silence int64 // bytes of text with no record
	records int
}

var defaultLimits = limits{line: 16e6, silence: 1e9, records: 500_000}

// ErrNoRecords means that the text is no scheduler log.
var ErrNoRecords = errors.New("no scheduler records")

// Result is what a log says.
type Result struct {
	summary.Log
	// Cut is set if the input broke off.
	Cut bool
}

// Read takes UTF-8 text.
func Read(ctx context.Context, r io.Reader) (Result, error) { return read(ctx, r, defaultLimits) }

func read(ctx context.Context, r io.Reader, limit limits) (Result, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, min(blockSize, limit.line)), limit.line)
	lines.Split(wholeLines)
	p := newParser()
	var silence int64
	for lines.Scan() && ctx.Err() == nil {
		before := len(p.records)
		p.addLines(lines.Bytes())
		if silence += int64(len(lines.Bytes())); len(p.records) > before {
			silence = 0
		}
		if silence > limit.silence {
			return Result{}, fmt.Errorf("it has over %s of text with no scheduler record. "+
				"Pick them out first, with grep SCHED", units.Bytes(float64(limit.silence)))
		}
		if len(p.records) > limit.records {
			return Result{}, fmt.Errorf("it has more than the limit of %s. "+
				"Cut it down to the time that matters", units.Plural(limit.records, "record"))
		}
	}
	p.finish()
	err := lines.Err()
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case errors.Is(err, bufio.ErrTooLong):
		return Result{}, fmt.Errorf("it has a line over the limit of %s. "+
			"If it is a scheduler log, put each record on a line of its own", units.Bytes(float64(limit.line)))
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return Result{}, err
	case len(p.records) == 0:
		return Result{}, ErrNoRecords
	}
	return Result{Log: inOrderOfTime(p.detailedRecords()), Cut: err != nil}, nil
}

// wholeLines is a bufio.SplitFunc that gives all the complete lines in the buffer at once.
func wholeLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if atEOF {
		end = len(data)
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}
