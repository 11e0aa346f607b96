// Package grpcbreaker guards gRPC methods with a [breaker.Breaker] each, on
// servers and on clients.
//
//   - A rejected call fails with Unavailable, and a RetryInfo detail says when to retry.
//   - Only server errors count as failures: Unknown, DeadlineExceeded,
//     Internal, Unavailable and DataLoss, and panics.
//   - A stream's length is not latency. It counts as a call when it opens, and
//     as a failure if it ends with one of those.
//   - Health checks pass through, and are not counted.
//
// ResourceExhausted and Unimplemented are no failures, since one caller can cause them at will.
//
// gRPC's retry policy does not read RetryInfo: if it lists UNAVAILABLE, it retries a server's
// rejection on its own schedule. A client's breaker sees all those attempts as one call.
//
//	set, err := grpcbreaker.New(grpcbreaker.Config{})
//	server := grpc.NewServer(
//		grpc.ChainUnaryInterceptor(set.UnaryServer),
//		grpc.ChainStreamInterceptor(set.StreamServer))
//
// On a client, give each connection a Set of its own, and use [Set.UnaryClient] and [Set.StreamClient].
package grpcbreaker

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/schedscope/schedscope/kit/breaker"
)

// Config sets up a [Set]. The zero Config works.
type Config struct {
	// Breaker is the settings of every method's breaker. Its Name is replaced by
	// the method's, such as "/shop.Cart/Add". Its IsFailure, if set, replaces the list of codes.
	Breaker breaker.Config
	// MaxMethods is how many methods get a breaker of their own. Further ones share
	// one named "other", since a proxy's callers can make up names. The default is 256.
	MaxMethods int
}

const (
	overflowName = "other"
	healthPrefix = "/grpc.health.v1.Health/"
)

// A Set is the breakers of one server, or of one client connection. Make one with [New].
type Set struct {
	config   Config
	breakers sync.Map // of name to *breaker.Breaker

	adding  sync.Mutex
	methods int
}

// New returns an empty set, or an error that names each bad field of config.
func New(config Config) (*Set, error) {
	if config.MaxMethods < 0 {
		return nil, fmt.Errorf("grpcbreaker: Config.MaxMethods is %d: it must be at least 1, or 0 for the default",
			config.MaxMethods)
	}
	config.MaxMethods = cmp.Or(config.MaxMethods, 256)
	if _, err := breaker.New(config.Breaker); err != nil {
		return nil, fmt.Errorf("grpcbreaker: in Config.Breaker: %w", err)
	}
	return &Set{config: config}, nil
}

// All yields the breakers of the methods called so far, with their names, in no particular order.
func (s *Set) All() iter.Seq2[string, *breaker.Breaker] {
	return func(yield func(string, *breaker.Breaker) bool) {
		for name, b := range s.breakers.Range {
			if !yield(name.(string), b.(*breaker.Breaker)) {
				return
			}
		}
	}
}

// allow returns the zero Call for a health check.
func (s *Set) allow(method string) (breaker.Call, error) {
	if strings.HasPrefix(method, healthPrefix) {
		return breaker.Call{}, nil
	}
	call, err := s.breakerOf(method).Allow()
	if err != nil {
		return call, rejection{err}
	}
	return call, nil
}

func (s *Set) breakerOf(method string) *breaker.Breaker {
	if b, ok := s.breakers.Load(method); ok {
		return b.(*breaker.Breaker)
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	b, ok := s.breakers.Load(method)
	if !ok && s.methods >= s.config.MaxMethods {
		method = overflowName
		b, ok = s.breakers.Load(method)
	}
	if !ok {
		config := s.config.Breaker
		config.Name = method
		// New has checked the settings.
		b, _ = breaker.New(config)
		s.breakers.Store(method, b)
		s.methods++
	}
	return b.(*breaker.Breaker)
}
