package grpcbreaker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/schedscope/schedscope/kit/breaker"
)

type behaviour func(context.Context) error

type service struct {
	testpb.UnimplementedTestServiceServer
	do behaviour
}

func (s *service) EmptyCall(ctx context.Context, _ *testpb.Empty) (*testpb.Empty, error) {
	return &testpb.Empty{}, s.do(ctx)
}

func (s *service) FullDuplexCall(stream testpb.TestService_FullDuplexCallServer) error {
	return s.do(stream.Context())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect runs a real server and client over memory, so that synctest's clock applies.
func connect(t *testing.T, onServer, onClient *Set, do behaviour) *grpc.ClientConn {
	listener := bufconn.Listen(1 << 16)
	server := grpc.NewServer(grpc.ChainUnaryInterceptor(onServer.UnaryServer), grpc.ChainStreamInterceptor(onServer.StreamServer))
	testpb.RegisterTestServiceServer(server, &service{do: do})
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	conn := must(grpc.NewClient("passthrough:memory",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithChainUnaryInterceptor(onClient.UnaryClient), grpc.WithChainStreamInterceptor(onClient.StreamClient)))
	t.Cleanup(func() {
		_ = conn.Close()
		server.Stop()
	})
	return conn
}

func unary(ctx context.Context, conn *grpc.ClientConn) error {
	_, err := testpb.NewTestServiceClient(conn).EmptyCall(ctx, &testpb.Empty{})
	return err
}

func stream(ctx context.Context, conn *grpc.ClientConn) error {
	s, err := testpb.NewTestServiceClient(conn).FullDuplexCall(ctx)
	if err == nil {
		if _, err = s.Recv(); errors.Is(err, io.EOF) {
			return nil
		}
	}
	return err
}

func only(s *Set) (snapshot breaker.Snapshot) {
	synctest.Wait()
	for _, b := range s.All() {
		snapshot = b.Snapshot()
	}
	return snapshot
}

func fails(err error) behaviour { return func(context.Context) error { return err } }

func takes(d time.Duration) behaviour {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return errors.New("interrupted")
		}
	}
}

func TestWhatCounts(t *testing.T) {
	const never, soon = 100 * time.Hour, 50 * time.Millisecond
	none, good, failed, slow := breaker.Counts{}, breaker.Counts{Calls: 1}, breaker.Counts{Calls: 1, Failed: 1}, breaker.Counts{Calls: 1, Slow: 1}
	for name, c := range map[string]struct {
		call                 func(context.Context, *grpc.ClientConn) error
		do                   behaviour
		cancelAfter, timeout time.Duration
		server, client       breaker.Counts
	}{
		"success":             {unary, fails(nil), never, never, good, good},
		"bad request":         {unary, fails(status.Error(codes.InvalidArgument, "")), never, never, good, good},
		"over quota":          {unary, fails(status.Error(codes.ResourceExhausted, "")), never, never, good, good},
		"internal":            {unary, fails(status.Error(codes.Internal, "")), never, never, failed, failed},
		"plain error":         {unary, fails(errors.New("broken")), never, never, failed, failed},
		"server's own limit":  {unary, fails(context.DeadlineExceeded), never, never, failed, failed},
		"slow":                {unary, takes(time.Second), never, never, slow, slow},
		"cancelled":           {unary, takes(time.Hour), soon, never, none, none},
		"cancelled when slow": {unary, takes(time.Hour), time.Second, never, slow, slow},
		"short deadline":      {unary, takes(time.Hour), never, soon, none, failed},
		"over beforehand":     {unary, fails(nil), never, 0, none, none},
		"long stream":         {stream, takes(time.Hour), never, never, good, good},
		"broken stream":       {stream, fails(status.Error(codes.DataLoss, "")), never, never, failed, failed},
		"cancelled stream":    {stream, takes(time.Hour), time.Second, never, good, good},
		"stream to deadline":  {stream, takes(time.Hour), never, time.Second, good, good},
	} {
		synctest.Test(t, func(t *testing.T) {
			onServer, onClient := must(New(Config{})), must(New(Config{}))
			conn := connect(t, onServer, onClient, c.do)
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			defer time.AfterFunc(c.cancelAfter, cancel).Stop()
			err := c.call(ctx, conn)
			if server, client := only(onServer).Total, only(onClient).Total; server != c.server || client != c.client {
				t.Errorf("%s (%v): the server counted %+v and the client %+v, want %+v and %+v", name, err, server, client, c.server, c.client)
			}
		})
	}
}

func TestTripsAndRecovers(t *testing.T) {
	for _, call := range []func(context.Context, *grpc.ClientConn) error{unary, stream} {
		for _, clientSide := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				touchy, patient := must(New(Config{Breaker: breaker.Config{MinCalls: 1}})), must(New(Config{}))
				onServer, onClient := touchy, patient
				if clientSide {
					onServer, onClient = patient, touchy
				}
				mended := time.Now().Add(time.Second)
				conn := connect(t, onServer, onClient, func(context.Context) error {
					if time.Now().Before(mended) {
						return errors.New("broken")
					}
					return nil
				})
				_ = call(t.Context(), conn)
				time.Sleep(10 * time.Second)

				err := call(t.Context(), conn)
				s := status.Convert(err)
				if s.Code() != codes.Unavailable || len(s.Details()) != 1 || s.Details()[0].(*errdetails.RetryInfo).GetRetryDelay().AsDuration() != 20*time.Second {
					t.Fatalf("got %v with %v", err, s.Details())
				}
				if open := (*breaker.OpenError)(nil); errors.As(err, &open) != clientSide {
					t.Errorf("on the client's side: %v, but got a %T", clientSide, err)
				}

				time.Sleep(20 * time.Second)
				for range 3 {
					if err := call(t.Context(), conn); err != nil {
						t.Error(err)
					}
				}
				if got := only(touchy).State; got != breaker.Closed {
					t.Errorf("it is %s after three good probes", got)
				}
			})
		}
	}
}

func TestStreamsThatStayOpenPassAsProbes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mended := time.Now().Add(time.Second)
		config := Config{Breaker: breaker.Config{Overloaded: func() bool { return time.Now().Before(mended) }}}
		onServer := must(New(config))
		conn := connect(t, onServer, must(New(Config{})), takes(time.Hour))
		_ = stream(t.Context(), conn)
		time.Sleep(time.Minute)
		for range 3 {
			go func() { _ = stream(t.Context(), conn) }()
		}
		time.Sleep(time.Second)
		if s := only(onServer); s.State != breaker.Closed || s.Trips != 1 {
			t.Errorf("got %+v", s)
		}
	})
}

func TestHealthChecksPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Breaker: breaker.Config{Overloaded: func() bool { return true }}}
		conn := connect(t, must(New(config)), must(New(config)), fails(nil))
		client := grpc_health_v1.NewHealthClient(conn)
		must(client.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}))
		must(must(client.Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{})).Recv())
		if err := unary(t.Context(), conn); status.Code(err) != codes.Unavailable {
			t.Errorf("another method gave %v", err)
		}
	})
}

func serve(s *Set, method string, do behaviour) error {
	_, err := s.UnaryServer(context.Background(), nil, &grpc.UnaryServerInfo{FullMethod: method},
		func(ctx context.Context, _ any) (any, error) { return nil, do(ctx) })
	return err
}

func TestMethodsAreApartAndBounded(t *testing.T) {
	var tripped []string
	s := must(New(Config{MaxMethods: 2, Breaker: breaker.Config{
		MinCalls:  1,
		IsFailure: func(err error) bool { return status.Code(err) == codes.NotFound },
		OnChange:  func(c breaker.Change) { tripped = append(tripped, c.Name) },
	}}))
	_ = serve(s, "/s/Bad", fails(status.Error(codes.NotFound, "")))
	if bad, good := serve(s, "/s/Bad", fails(nil)), serve(s, "/s/Good", fails(nil)); bad == nil || good != nil {
		t.Errorf("the bad method gave %v, and the good one %v", bad, good)
	}
	var wg sync.WaitGroup
	for i := range 100 {
		wg.Go(func() { _ = serve(s, fmt.Sprint("/s/Made", i), fails(nil)) })
	}
	wg.Wait()
	names := slices.Sorted(maps.Keys(maps.Collect(s.All())))
	if !slices.Equal(names, []string{"/s/Bad", "/s/Good", "other"}) || !slices.Equal(tripped, names[:1]) {
		t.Errorf("there are %v, of which %v tripped", names, tripped)
	}
}

func TestPanicIsAFailureAndGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := must(New(Config{}))
		defer func() {
			if got := recover(); got != "boom" || only(s).Total.Failed != 1 {
				t.Errorf("recovered %v, and counted %+v", got, only(s).Total)
			}
		}()
		_ = serve(s, "/s/M", func(context.Context) error { panic("boom") })
	})
}

func TestStreamThatCannotOpenIsAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := must(New(Config{}))
		conn := must(grpc.NewClient("passthrough:memory", grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return nil, errors.New("refused") }),
			grpc.WithStreamInterceptor(s.StreamClient)))
		defer func() { _ = conn.Close() }()
		if err := stream(t.Context(), conn); err == nil || only(s).Total != (breaker.Counts{Calls: 1, Failed: 1}) {
			t.Errorf("got %v, and counted %+v", err, only(s).Total)
		}
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	for field, config := range map[string]Config{"MaxMethods": {MaxMethods: -1}, "Quantile": {Breaker: breaker.Config{Quantile: 95}}} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}
