package diagnose

import (
	"bytes"
	"context"
	"io"

	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

// DumpPair diagnoses two goroutine dumps for a comparison, and returns nil if either is none.
// If they are of one process, the second diagnosis has what the two show together.
func (o *AnalyzeOptions) DumpPair(ctx context.Context, first, second []byte) (before, after *report.Diagnosis, err error) {
	if err := o.Check(); err != nil {
		return nil, nil, err
	}
	var recordings [2]*Recording
	for i, content := range [][]byte{first, second} {
		recordings[i], err = reader{progress: progress.New(io.Discard)}.read(ctx, bytes.NewReader(content), 0)
		if err != nil || len(recordings[i].Dumps) == 0 {
			return nil, nil, context.Cause(ctx)
		}
		dumps := ofLastProcess(recordings[i].Dumps)
		recordings[i] = &Recording{Dumps: dumps[len(dumps)-1:]}
	}
	older, newer := recordings[0].Dumps[0], recordings[1].Dumps[0]
	both := []*dump.Dump{older, newer}
	if dump.InOrder(both); !older.Grouped && !newer.Grouped && dump.SameProcess(older, newer) && both[1] == newer {
		recordings[1].Dumps = both
	}
	if before, err = Analyze(ctx, recordings[0], *o); err != nil {
		return nil, nil, err
	}
	after, err = Analyze(ctx, recordings[1], *o)
	return before, after, err
}
