package grpcbreaker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/schedscope/schedscope/kit/breaker"
)

// UnaryClient is a [grpc.UnaryClientInterceptor]. Its rejection is also a [*breaker.OpenError], for errors.As.
//
// A deadline that passes during the call is a failure. A cancellation is not.
func (s *Set) UnaryClient(
	ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption,
) error {
	call, err := s.allowClient(ctx, method)
	if err != nil {
		return err
	}
	defer call.Done(breaker.Failure) // counts only after a panic
	err = invoke(ctx, method, request, reply, conn, opts...)
	call.Done(s.outcome(err, errors.Is(ctx.Err(), context.Canceled)))
	return err
}

// StreamClient is a [grpc.StreamClientInterceptor]. A stream's latency is the
// time that it takes to open. One that lasts until its deadline is no failure.
func (s *Set) StreamClient(
	ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, opts ...grpc.CallOption,
) (grpc.ClientStream, error) {
	call, err := s.allowClient(ctx, method)
	if err != nil {
		return nil, err
	}
	watched := &streamCall{call: call}
	opening := breaker.Failure // stands after a panic
	defer func() { watched.endUnlessOpen(opening) }()
	// OnFinish also hears of a stream that is cancelled and never read again.
	finish := grpc.OnFinish(func(err error) { watched.finished(s.outcome(err, ended(ctx))) })
	stream, err := open(ctx, desc, conn, method, append(slices.Clip(opts), finish)...)
	if err != nil {
		opening = s.outcome(err, errors.Is(ctx.Err(), context.Canceled))
		return nil, err
	}
	watched.opened()
	return stream, nil
}

// allowClient keeps a call that was over before it began from counting against the server.
func (s *Set) allowClient(ctx context.Context, method string) (breaker.Call, error) {
	if err := ctx.Err(); err != nil {
		return breaker.Call{}, status.FromContextError(err).Err()
	}
	if ended(ctx) {
		return breaker.Call{}, status.Error(codes.DeadlineExceeded, context.DeadlineExceeded.Error())
	}
	return s.allow(method)
}

// A streamCall puts a stream's opening before its end, which gRPC may report first, and from another goroutine.
type streamCall struct {
	mu      sync.Mutex
	call    breaker.Call
	isOpen  bool
	outcome *breaker.Outcome // of an end that came early
}

func (c *streamCall) opened() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isOpen = true
	c.call.Answered()
	if c.outcome != nil {
		c.call.Done(*c.outcome)
	}
}

func (c *streamCall) endUnlessOpen(outcome breaker.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isOpen {
		c.call.Done(outcome)
	}
}

func (c *streamCall) finished(outcome breaker.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isOpen {
		c.call.Done(outcome)
	} else {
		c.outcome = &outcome
	}
}
