// Package par runs loops in parallel, with nothing to tune.
//
// It replaces a goroutine for each element. A few workers share the items,
// take them in batches sized by how long they run, and take over one another's
// when some turn out slow. A small job stays on the caller's goroutine.
//
// All functions keep the same promises:
//
//   - Items run in no particular order, but results keep the order of the input.
//   - No goroutine outlives the call, and the caller sees all that the items wrote.
//   - After a panic no further item starts. When those under way have ended,
//     the caller panics with a [*Panic]. [runtime.Goexit] is passed on likewise.
//   - Calls may be nested. Each has its own workers, so two levels can have GOMAXPROCS² goroutines.
//
// Workers start at once for 1,000 items or more, or with [Workers]. Otherwise they
// start when the items so far show that the rest would take 50 µs, or after a
// millisecond in one item. So a loop of under 50 µs is better left as a plain loop,
// and a job of a few long items may spend its first millisecond on one core.
package par

// An Option changes how one call runs. The zero Option changes nothing.
type Option struct{ workers int }

// Workers runs up to n items at a time, in place of GOMAXPROCS. Set it higher
// for items that wait for a network or a disk, and lower to leave cores for
// other work. Less than 1 means the default.
//
// The workers start at once, however small the job.
// More than GOMAXPROCS gain nothing for items that only compute.
func Workers(n int) Option { return Option{workers: n} }

// For calls f(i) for each i from 0 to n-1.
//
// Where f takes only a nanosecond or two,
// use [Chunks]. Items must not wait for one another, since they may run
// in turn.
func For(n int, f func(i int), opts ...Option) {
	new(job).run(planFor(n, opts), f)
}

// Each calls f for each item.
//
// f gets a copy of the item. To
// change items in place, or to avoid copying large ones, use [For].
func Each[T any](items []T, f func(item T), opts ...Option) {
	For(len(items), func(i int) { f(items[i]) }, opts...)
}

// Map returns f of each item, in the order of the items.
//
// It allocates the result. To fill a
// slice that exists, use [For].
func Map[T, R any](items []T, f func(item T) R, opts ...Option) []R {
	results := make([]R, len(items))
	For(len(items), func(i int) { results[i] = f(items[i]) }, opts...)
	return results
}

// Chunks divides the indexes from 0 to n-1 into ranges and calls f for each,
// with lo included and hi left out. No range is empty.
//
// It suits work with a cost for each call, such as a bulk write, a lock or a
// scratch buffer: there are one to eight chunks for each worker, whatever n is.
// A chunk has no upper size: use [slices.Chunk] in f for that. It is never split once it has started, so
// for very uneven items use [For].
func Chunks(n int, f func(lo, hi int), opts ...Option) {
	p := planFor(n, opts).chunked()
	new(job).run(p, func(i int) { f(share(n, p.items, i)) })
}
