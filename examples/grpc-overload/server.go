package main

import (
	"context"
	"time"

	"google.golang.org/grpc"
	testpb "google.golang.org/grpc/interop/grpc_testing"
)

const connections, queryTime = 4, 10 * time.Millisecond

// A store answers each call with one query on a small pool of connections.
// It borrows gRPC's own test service, so that the example needs no generated code.
type store struct {
	testpb.UnimplementedTestServiceServer
	pool chan struct{}
}

func (s *store) EmptyCall(ctx context.Context, _ *testpb.Empty) (*testpb.Empty, error) {
	select {
	case s.pool <- struct{}{}:
		defer func() { <-s.pool }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Once sent, a query runs to its end, whether or not its caller still waits.
	time.Sleep(queryTime)
	return &testpb.Empty{}, nil
}

func newServer(options []grpc.ServerOption) *grpc.Server {
	server := grpc.NewServer(options...)
	testpb.RegisterTestServiceServer(server, &store{pool: make(chan struct{}, connections)})
	return server
}

func query(ctx context.Context, conn *grpc.ClientConn) error {
	_, err := testpb.NewTestServiceClient(conn).EmptyCall(ctx, &testpb.Empty{})
	return err
}
