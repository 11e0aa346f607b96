// Package aggregate sums the events of an execution trace into a summary.Run, and builds its wake graph.
package aggregate

import (
	"context"
	"io"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// Result is the summary of a trace, and how the reading of it went.
type Result struct {
	*summary.Run
	// Graphs is one graph of the whole trace, or a sample of its windows.
	Graphs  []*wakegraph.Graph
	Latency latency.Result
	Stream  exectrace.Result
}

// Read summarizes the trace that r holds. The other consumers get each batch after the Aggregator does.
// For cores, see New.
func Read(
	ctx context.Context, r io.Reader, cores int, options exectrace.Options, others ...exectrace.Consumer,
) (Result, error) {
	a := New(cores, wakegraph.DefaultLimits)
	stream, err := exectrace.Read(ctx, r, options, append([]exectrace.Consumer{a}, others...)...)
	if err != nil {
		return Result{}, err
	}
	result := a.Finish()
	result.Stream = stream
	return result, nil
}
