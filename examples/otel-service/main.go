// Command otel-service is an HTTP front end that calls a gRPC back end, both instrumented with OpenTelemetry.
// It sends itself some requests, and exits.
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
)

var tracer = otel.Tracer("otel-service")

type backEnd struct {
	health.UnimplementedHealthServer
}

func (backEnd) Check(ctx context.Context, _ *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	_, span := tracer.Start(ctx, "probe")
	defer span.End()
	time.Sleep(time.Millisecond)
	return &health.HealthCheckResponse{Status: health.HealthCheckResponse_SERVING}, nil
}

func (backEnd) Watch(_ *health.HealthCheckRequest, stream health.Health_WatchServer) error {
	time.Sleep(time.Millisecond)
	return stream.Send(&health.HealthCheckResponse{Status: health.HealthCheckResponse_SERVING})
}

func startBackEnd(workers uint32) health.HealthClient {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	server := grpc.NewServer(grpc.StatsHandler(otelgrpc.NewServerHandler()), grpc.NumStreamWorkers(workers))
	health.RegisterHealthServer(server, backEnd{})
	go func() { check(server.Serve(listener)) }()

	connection, err := grpc.NewClient(listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStatsHandler(otelgrpc.NewClientHandler()))
	check(err)
	return health.NewHealthClient(connection)
}

func startFrontEnd(backEnd health.HealthClient) *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /status/{service}", func(w http.ResponseWriter, r *http.Request) {
		ctx, span := tracer.Start(r.Context(), "ask")
		defer span.End()
		answer, err := backEnd.Check(ctx, &health.HealthCheckRequest{Service: r.PathValue("service")})
		check(err)
		_, _ = io.WriteString(w, answer.GetStatus().String())
	})
	return httptest.NewServer(otelhttp.NewHandler(mux, "front end"))
}

func watch(backEnd health.HealthClient) {
	stream, err := backEnd.Watch(context.Background(), &health.HealthCheckRequest{})
	for err == nil {
		_, err = stream.Recv()
	}
	if !errors.Is(err, io.EOF) {
		check(err)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	requests := flag.Int("requests", 500, "how many to send")
	workers := flag.Uint("workers", 0, "grpc.NumStreamWorkers")
	spans := flag.Bool("spans", true, "record spans")
	flag.Parse()
	if *spans {
		otel.SetTracerProvider(sdktrace.NewTracerProvider())
	}
	backEnd := startBackEnd(uint32(*workers))
	frontEnd := startFrontEnd(backEnd)
	defer frontEnd.Close()

	watch(backEnd)
	client := &http.Client{Transport: otelhttp.NewTransport(http.DefaultTransport)}
	for n := range *requests {
		response, err := client.Get(frontEnd.URL + "/status/" + strconv.Itoa(n))
		check(err)
		_, err = io.Copy(io.Discard, response.Body)
		check(errors.Join(err, response.Body.Close()))
	}
}
