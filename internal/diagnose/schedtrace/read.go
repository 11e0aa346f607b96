// Package schedtrace reads the text that GODEBUG=schedtrace prints. It looks for
// records anywhere in a line, so whatever a log collector puts around them does not matter.
package schedtrace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report/units"
)

type limits struct {
	line    int   // bytes
	silence int64 // bytes of text with no record
	records int
}

var defaultLimits = limits{line: 16e6, silence: 1e9, records: 500_000}

// ErrNoRecords means that the text is no scheduler log.
var ErrNoRecords = errors.New("no scheduler records")

// Result is the accounts of a log.
type Result struct {
	summary.Log
	// Cut is set if the input broke off.
	Cut bool
}

// Read takes UTF-8 text.
func Read(ctx context.Context, r io.Reader) (Result, error) { return read(ctx, r, defaultLimits) }

func read(ctx context.Context, r io.Reader, limit limits) (Result, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, limit.line)
	var p parser
	var silence int64
	for lines.Scan() && ctx.Err() == nil {
		before := len(p.records)
		if line := lines.Bytes(); p.wants(line) {
			p.take(strings.TrimRight(string(line), "\r"))
		}
		if silence += int64(len(lines.Bytes())) + 1; len(p.records) > before {
			silence = 0
		}
		if silence > limit.silence {
			return Result{}, fmt.Errorf("it has over %s of text with no scheduler record. Pick them out first, with grep SCHED", units.Bytes(float64(limit.silence)))
		}
		if len(p.records) > limit.records {
			return Result{}, fmt.Errorf("it has more than the limit of %s. Cut it down to the time that matters", units.Plural(limit.records, "record"))
		}
	}
	p.finish()
	err := lines.Err()
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case errors.Is(err, bufio.ErrTooLong):
		return Result{}, fmt.Errorf("it has a line over the limit of %s. If it is a scheduler log, put each record on a line of its own", units.Bytes(float64(limit.line)))
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return Result{}, err
	case len(p.records) == 0:
		return Result{}, ErrNoRecords
	}
	return Result{Log: pickProcess(p.records), Cut: err != nil}, nil
}
