package grpcbreaker

import (
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/schedscope/schedscope/kit/breaker"
)

// A rejection is a [breaker.OpenError] that gRPC reads as Unavailable.
type rejection struct{ error }

func (r rejection) Unwrap() error { return r.error }

func (r rejection) GRPCStatus() *status.Status {
	// The text holds the method's name, which may be a caller's bytes, and protobuf takes only UTF-8.
	s := status.New(codes.Unavailable, strings.ToValidUTF8(r.Error(), "?"))
	if open := (*breaker.OpenError)(nil); errors.As(r.error, &open) {
		if detailed, err := s.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(open.RetryAfter)}); err == nil {
			return detailed
		}
	}
	return s
}

func (s *Set) outcome(err error, callerLeft bool) breaker.Outcome {
	if err == nil {
		return breaker.Success
	}
	code := codeOf(err)
	fault := isServerError(code)
	if isFailure := s.config.Breaker.IsFailure; isFailure != nil {
		fault = isFailure(err)
	}
	switch {
	case callerLeft:
		return breaker.Abandoned
	case fault:
		return breaker.Failure
	case code == codes.Canceled:
		return breaker.Abandoned
	}
	return breaker.Success
}

// codeOf reads an error as a gRPC server does, to which handlers may return a context's.
func codeOf(err error) codes.Code {
	if s, ok := status.FromError(err); ok {
		return s.Code()
	}
	return status.FromContextError(err).Code()
}

// isServerError leaves out ResourceExhausted and Unimplemented. One caller can get those
// at will, by passing its quota or sending too much, and would shut the others out.
func isServerError(code codes.Code) bool {
	switch code {
	case codes.Unknown, codes.DeadlineExceeded, codes.Internal, codes.Unavailable, codes.DataLoss:
		return true
	}
	return false
}
