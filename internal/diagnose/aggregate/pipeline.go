package aggregate

import (
	"context"
	"errors"
	"io"
	"net"

	"golang.org/x/sync/semaphore"
)

// Decoding is most of the work, and generations decode apart. So several are decoded at once, and
// one goroutine books their steps in order, which gives the same accounts as a single reader.
const (
	// The one goroutine that books steps can't keep up with more decoders than this.
	mostDecoders = 4
	// mostChunks bounds what a decoder that is ahead may hold: 4 million steps, in 84 MB.
	mostChunks = 1 << 10
	// Generations that add up to more than this are not held together.
	mostPendingBytes = 256 << 20
	// A reader keeps a state for each goroutine, so past this many only one reader goes on.
	crowd = 100_000
)

// job is one piece on its way to the book.
type job struct {
	piece
	chunks chan chunk
	first  chan struct{} // closed when all before it is booked
	err    error         // valid once chunks is closed
}

type pipeline struct {
	header   []byte
	decoders int
	stacks   *stackTable
	spare    chan []packedStep
	// progress is told how many bytes of the trace have been booked.
	progress func(int64)
}

// fold books each piece that next gives, and returns how many bytes of them were whole.
// Its error is nil if that was all of them.
func (p *pipeline) fold(ctx context.Context, b *book, next func() (piece, error)) (whole int64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	room := semaphore.NewWeighted(mostPendingBytes)
	weight := func(j *job) int64 { return min(max(j.size, mostPendingBytes/int64(p.decoders)), mostPendingBytes) }
	jobs := make(chan *job, p.decoders)
	var splitErr error
	// Nobody waits for this goroutine, since it may be stuck reading a pipe. It ends when that read does.
	go func() {
		defer close(jobs)
		for {
			j := &job{chunks: make(chan chunk, mostChunks), first: make(chan struct{})}
			if j.piece, splitErr = next(); splitErr != nil || room.Acquire(ctx, weight(j)) != nil {
				return
			}
			jobs <- j
			go p.decode(ctx, j)
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return whole, context.Cause(ctx)
		case j, more := <-jobs:
			if !more {
				if errors.Is(splitErr, io.EOF) {
					return whole, nil
				}
				return whole, errors.Join(splitErr, context.Cause(ctx))
			}
			close(j.first)
			for c := range j.chunks {
				b.record(c)
				select {
				case p.spare <- c.packed[:0]:
				default:
				}
			}
			if j.err != nil || ctx.Err() != nil {
				return whole, errors.Join(j.err, context.Cause(ctx))
			}
			room.Release(weight(j))
			whole += j.size
			p.progress(whole)
		}
	}
}

func (p *pipeline) decode(ctx context.Context, j *job) {
	defer close(j.chunks)
	// net.Buffers lets go of each batch once the reader has its own copy.
	input := append(net.Buffers{p.header}, j.batches...)
	j.batches = nil
	d := newDecoder(p.stacks)
	j.err = d.run(&input, p.buffer(), func(c chunk) []packedStep {
		if d.live > crowd {
			select {
			case <-j.first:
			case <-ctx.Done():
			}
		}
		select {
		case j.chunks <- c:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil
		}
		return p.buffer()
	})
}

func (p *pipeline) buffer() []packedStep {
	select {
	case spare := <-p.spare:
		return spare
	default:
		return make([]packedStep, 0, chunkSteps)
	}
}
