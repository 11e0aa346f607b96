// Package serve puts a server under load: it waits until the server answers, then runs the load against it.
package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

const (
	pollInterval = 20 * time.Millisecond
	// answerTimeout lets a slow health check finish, yet gives up on a connection that nobody serves.
	answerTimeout = 2 * time.Second
	// crashTime lets a server finish dying. A load that ignores errors can end first, and would pass for a fast one.
	crashTime = 30 * time.Millisecond
)

// ErrEnded says that the server ended too soon. Its owner knows how, and what it printed.
var ErrEnded = errors.New("ended before it answered")

// Load is what --ready and --load ask for.
type Load struct {
	ready   *url.URL
	command proc.Command
}

// Parse checks the two flags, and returns nil if neither is given.
func Parse(ready, line string) (*Load, error) {
	switch {
	case ready == "" && line == "":
		return nil, nil
	case ready == "":
		return nil, errors.New("--load needs --ready URL, to know when the server is up")
	case line == "":
		return nil, errors.New("--ready needs --load 'LINE', the command that puts the server to work")
	}
	address, err := url.Parse(ready)
	if err != nil || address.Hostname() == "" ||
		address.Scheme != "http" && address.Scheme != "https" && (address.Scheme != "tcp" || address.Port() == "") {
		return nil, errors.New("--ready takes a URL, as in http://localhost:8080/healthz or tcp://localhost:1883")
	}
	command, err := proc.Split(line)
	if err != nil {
		return nil, fmt.Errorf("--load: %w", err)
	}
	return &Load{ready: address, command: command}, nil
}

// Start calls start, and returns once the server that it started answers. Start gives a channel that is closed
// when the server ends; stopping it is up to the caller, after an error too.
// The errors are predicates, which follow the server's name.
func (l *Load) Start(ctx context.Context, timeout time.Duration, start func() (ended <-chan struct{}, err error)) error {
	// A server that already answers would take the load in this one's place.
	if _, listening := l.ask(ctx); listening {
		return fmt.Errorf("was not started, because something already answers at %s. Stop that, or use another port",
			l.ready.Host)
	}
	ended, err := start()
	if err != nil {
		return fmt.Errorf("could not be started: %w", err)
	}
	deadline := time.After(timeout)
	for {
		problem, _ := l.ask(ctx)
		if problem == "" {
			return nil
		}
		select {
		case <-ended:
			return ErrEnded
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-deadline:
			return fmt.Errorf("was not ready at %s after %v (%s). Check --ready, or raise --timeout",
				l.ready.Host, timeout, problem)
		case <-time.After(pollInterval):
		}
	}
}

// Result is how a load went.
type Result struct {
	proc.Result
	// ServerEnded is set if the server did not outlive the load.
	ServerEnded bool
}

// Run runs the load once, in our own environment and on all of our CPUs. Ended is closed when the server ends.
func (l *Load) Run(ctx context.Context, ended <-chan struct{}, timeout time.Duration) (Result, error) {
	load, err := proc.Run(ctx, l.command, timeout)
	select {
	case <-ended:
		return Result{Result: load, ServerEnded: true}, err
	case <-time.After(crashTime):
		return Result{Result: load}, err
	}
}

// ask returns what keeps the server from being ready, if anything. Any status below 500 is an answer.
func (l *Load) ask(ctx context.Context) (problem string, listening bool) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if l.ready.Scheme == "tcp" {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.ready.Host)
		if err != nil {
			return err.Error(), false
		}
		_ = conn.Close()
		return "", true
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.ready.String(), nil)
	if err != nil {
		return err.Error(), false
	}
	// A bare transport uses no proxy and follows no redirect, so only the server itself can answer.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err.Error(), false
	}
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return response.Status, true
	}
	return "", true
}
