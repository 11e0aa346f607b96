package grpcbreaker

import (
	"context"
	"time"

	"google.golang.org/grpc"

	"github.com/schedscope/schedscope/kit/breaker"
)

// UnaryServer is a [grpc.UnaryServerInterceptor].
//
// A call whose caller cancelled it or ran out of time is no failure, since any
// caller can choose a deadline too short to meet. It still counts if it was slow,
// so keep MaxLatency below your callers' deadlines.
func (s *Set) UnaryServer(
	ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (any, error) {
	call, err := s.allow(info.FullMethod)
	if err != nil {
		return nil, err
	}
	defer call.Done(breaker.Failure) // counts only after a panic
	response, err := handler(ctx, request)
	call.Done(s.outcome(err, ended(ctx)))
	return response, err
}

// StreamServer is a [grpc.StreamServerInterceptor]. Streams that are open stay open when the breaker trips.
func (s *Set) StreamServer(
	server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler,
) error {
	call, err := s.allow(info.FullMethod)
	if err != nil {
		return err
	}
	defer call.Done(breaker.Failure) // counts only after a panic
	call.Answered()
	err = handler(server, stream)
	call.Done(s.outcome(err, ended(stream.Context())))
	return err
}

// ended looks at the clock too, since a call further on can time out before ctx's own timer has run.
func ended(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ctx.Err() != nil || ok && time.Until(deadline) <= 0
}
