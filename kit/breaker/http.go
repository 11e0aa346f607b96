package breaker

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
)

// Handler guards next. It answers a rejected request with 503 and Retry-After.
//
// A status of 500 or more is a failure, unless the request was cancelled. So is
// a panic, which goes on up. Latency runs until next returns, flushes or
// hijacks the connection, so a stream's length does not count. The writer that
// next gets keeps net/http's optional interfaces, and works with [http.ResponseController].
func (b *Breaker) Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call, err := b.Allow()
		if open := (*OpenError)(nil); err != nil && errors.As(err, &open) {
			w.Header().Set("Retry-After", strconv.FormatFloat(math.Ceil(open.RetryAfter.Seconds()), 'f', 0, 64))
			http.Error(w, http.StatusText(http.StatusServiceUnavailable), http.StatusServiceUnavailable)
			return
		}
		watched := &response{ResponseWriter: w, call: call}
		returned := false
		defer func() { watched.call.Done(outcomeOf(r, watched.status, returned)) }()
		next.ServeHTTP(watched, r)
		returned = true
	})
}

func outcomeOf(r *http.Request, status int, returned bool) Outcome {
	// httputil.ReverseProxy panics to abort a response that its client has left halfway.
	if errors.Is(r.Context().Err(), context.Canceled) && (returned || status != 0) {
		return Abandoned
	}
	if !returned || status >= http.StatusInternalServerError {
		return Failure
	}
	return Success
}

// A response notes the status, and stops the call's clock when a stream begins.
type response struct {
	http.ResponseWriter
	call   Call
	status int
}

// Unwrap lets [http.ResponseController] reach deadlines and full duplex.
func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// note keeps the first final status, which is the one that the client gets. net/http takes 101 as final.
func (r *response) note(status int) {
	if r.status == 0 && (status >= http.StatusOK || status == http.StatusSwitchingProtocols) {
		r.status = status
	}
}

func (r *response) WriteHeader(status int) {
	r.note(status)
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(p []byte) (int, error) {
	r.note(http.StatusOK)
	return r.ResponseWriter.Write(p)
}

// ReadFrom keeps sendfile within reach of io.Copy.
func (r *response) ReadFrom(src io.Reader) (int64, error) {
	n, err := io.Copy(r.ResponseWriter, src)
	if n > 0 {
		r.note(http.StatusOK)
	}
	return n, err
}

func (r *response) Flush() { _ = r.FlushError() }

func (r *response) FlushError() error {
	err := http.NewResponseController(r.ResponseWriter).Flush()
	// Under http.TimeoutHandler, for one, nothing is sent and the status is still open.
	if !errors.Is(err, http.ErrNotSupported) {
		r.note(http.StatusOK)
		r.call.Answered()
	}
	return err
}

func (r *response) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(r.ResponseWriter).Hijack()
	if err == nil {
		r.note(http.StatusSwitchingProtocols) // a later status reaches nobody
		r.call.Answered()
	}
	return conn, buffered, err
}

// CloseNotify is for frameworks such as gin, which assert [http.CloseNotifier] without checking.
// If no writer below has the method, the channel never receives.
func (r *response) CloseNotify() <-chan bool {
	if notifier, ok := unwrapTo[interface{ CloseNotify() <-chan bool }](r.ResponseWriter); ok {
		return notifier.CloseNotify()
	}
	return nil
}

func (r *response) Push(target string, options *http.PushOptions) error {
	if pusher, ok := unwrapTo[http.Pusher](r.ResponseWriter); ok {
		return pusher.Push(target, options)
	}
	return http.ErrNotSupported
}

func (r *response) WriteString(s string) (int, error) {
	r.note(http.StatusOK)
	return io.WriteString(r.ResponseWriter, s)
}

// unwrapTo returns the first writer in a chain of wrappers that implements T.
func unwrapTo[T any](w http.ResponseWriter) (T, bool) {
	for {
		found, ok := w.(T)
		wrapper, wraps := w.(interface{ Unwrap() http.ResponseWriter })
		if ok || !wraps {
			return found, ok
		}
		w = wrapper.Unwrap()
	}
}
