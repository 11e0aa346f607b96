package par

import (
	"context"
	"sync"
)

// ForContext is [For] for work that can fail or be cancelled.
//
// After the first error no further item starts, and the context of those under
// way is cancelled, with that error as its cause. ForContext waits for them and
// returns the error. If ctx ends before every item has started, it returns
// ctx.Err(). So nil means that every item ran and succeeded.
//
// To run every item whatever fails, use
// [Map] with a function that returns the error.
func ForContext(ctx context.Context, n int, f func(ctx context.Context, i int) error, opts ...Option) error {
	return runContext(ctx, planFor(n, opts), f)
}

// EachContext is [Each] with the errors and cancellation of [ForContext].
func EachContext[T any](ctx context.Context, items []T, f func(ctx context.Context, item T) error, opts ...Option) error {
	return ForContext(ctx, len(items), func(ctx context.Context, i int) error { return f(ctx, items[i]) }, opts...)
}

// MapContext is [Map] with the errors and cancellation of [ForContext]. With an
// error it returns no results.
func MapContext[T, R any](
	ctx context.Context, items []T, f func(ctx context.Context, item T) (R, error), opts ...Option,
) ([]R, error) {
	results := make([]R, len(items))
	err := ForContext(ctx, len(items), func(ctx context.Context, i int) (err error) {
		results[i], err = f(ctx, items[i])
		return err
	}, opts...)
	if err != nil {
		return nil, err
	}
	return results, nil
}

// ChunksContext is [Chunks] with the errors and cancellation of [ForContext].
// It looks at ctx only between chunks, so a long f should look too.
func ChunksContext(ctx context.Context, n int, f func(ctx context.Context, lo, hi int) error, opts ...Option) error {
	p := planFor(n, opts).chunked()
	return runContext(ctx, p, func(ctx context.Context, i int) error {
		lo, hi := share(n, p.items, i)
		return f(ctx, lo, hi)
	})
}

func runContext(ctx context.Context, p plan, f func(context.Context, int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var (
		once  sync.Once
		first error
	)
	j := &job{cancel: cancel}
	j.run(p, func(i int) {
		err := ctx.Err()
		if err == nil {
			err = f(ctx, i)
		}
		if err != nil {
			once.Do(func() {
				first = err
				j.stop(err)
			})
		}
	})
	return first
}
