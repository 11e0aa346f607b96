package proc

import (
	"io"
	"os"
	"sync/atomic"
	"time"
)

// maxPipeSize is the most that Linux lets a process leave unread in a pipe.
const maxPipeSize = 1 << 20

// relay copies a child's output to a writer. The copy that os/exec makes would not do: it waits
// for any daemon that holds the pipe, or under WaitDelay drops what a slow writer has not yet taken.
type relay struct {
	to             io.Writer
	pipe, childEnd *os.File
	drained        chan struct{}
	writing        atomic.Bool
	copied         atomic.Int64
}

func newRelay(to io.Writer) (*relay, error) {
	pipe, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r := &relay{to: to, pipe: pipe, childEnd: childEnd, drained: make(chan struct{})}
	go func() {
		_, _ = io.Copy(r, pipe) // ends with the output, or when finish closes the pipe
		_ = pipe.Close()
		close(r.drained)
	}()
	return r, nil
}

func (r *relay) Write(p []byte) (int, error) {
	r.writing.Store(true)
	defer r.writing.Store(false)
	r.copied.Add(int64(len(p)))
	return r.to.Write(p)
}

func (r *relay) drainsWithin(wait time.Duration) bool {
	select {
	case <-r.drained:
		return true
	case <-time.After(wait):
		return false
	}
}

// finish passes on all that an ended child wrote, however slow the writer is, but gives up on a survivor's output.
func (r *relay) finish() {
	limit := r.copied.Load() + maxPipeSize
	for !r.drainsWithin(cleanupTime) {
		if !r.writing.Load() || r.copied.Load() > limit {
			_ = r.pipe.Close()
		}
	}
}
