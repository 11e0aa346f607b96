package capture

import (
	"cmp"
	"context"
	"os"
	"time"
)

// maxTraceBytes ends a recording, since a busy machine can fill a disk within the duration.
// The trace then grows by what the runtime has yet to write.
const maxTraceBytes = 1e9

// watching returns options that stop the run when this trace is too large.
func (o RunOptions) watching(trace string) RunOptions {
	o.trace, o.maxBytes = trace, cmp.Or(o.maxBytes, maxTraceBytes)
	return o
}

// whenLarger returns a channel that is closed once the file has more than so many bytes. It watches until ctx is done.
func whenLarger(ctx context.Context, path string, bytes int64) <-chan struct{} {
	larger := make(chan struct{})
	go func() {
		poll := time.NewTicker(50 * time.Millisecond)
		defer poll.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-poll.C:
			}
			if info, err := os.Stat(path); err == nil && info.Size() > bytes {
				close(larger)
				return
			}
		}
	}()
	return larger
}
