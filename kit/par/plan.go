package par

import "runtime"

const (
	// From this many items on, workers start at once. Should the job prove
	// small after all, that wastes microseconds; a late start behind one slow
	// item wastes up to a millisecond.
	manyItems = 1000

	// More chunks balance better, and fewer save on the cost of each. So a
	// worker gets further chunks only while they stay this large, up to a limit.
	minChunk        = 128
	chunksPerWorker = 8
)

// A plan is what is decided about a job before any item has run.
type plan struct {
	items   int
	workers int  // at most items
	eager   bool // start the workers without first trying the job inline
}

func planFor(n int, opts []Option) plan {
	p := plan{items: max(n, 0), eager: n >= manyItems}
	for _, o := range opts {
		if o.workers > 0 {
			p.workers, p.eager = o.workers, true
		}
	}
	if p.workers == 0 {
		p.workers = runtime.GOMAXPROCS(0)
	}
	p.workers = min(p.workers, p.items)
	return p
}

// chunked returns the plan whose items are chunks of p's.
func (p plan) chunked() plan {
	if p.items > 0 {
		p.items = p.workers * min(max(p.items/p.workers/minChunk, 1), chunksPerWorker)
	}
	return p
}

// share returns the i'th of parts nearly equal ranges that cover n indexes.
func share(n, parts, i int) (lo, hi int) {
	size, longer := n/parts, n%parts
	return i*size + min(i, longer), (i+1)*size + min(i+1, longer)
}
