// Package breaker is a circuit breaker that trips on latency as well as on
// errors, since an overloaded service gets slow long before it fails.
//
// By default it moves as follows:
//
//	closed     to open       over 60 s and at least 100 calls, P95 latency is above 300 ms or errors reach 5%
//	open       to half-open  at the first call after 30 s
//	half-open  to closed     3 probes in a row succeed within the latency limit
//	half-open  to open       a probe fails, is slow, or never returns
//
// While it is open it rejects every call, including those that the service
// could have handled. It is no rate limiter, and it never interrupts a call.
//
// It does not tell callers apart: one caller's slow or failing requests can open
// it for all. Put it behind authentication, and give routes that are slow by
// nature, such as uploads, their own breaker or none.
//
// A call that hangs counts as slow without waiting for its end: within a quarter
// of MaxLatency past the limit, or 2 ms if that is more. One that its caller
// cancels counts only if it was already slow. One that was admitted before the
// last change of state does not count.
//
// A breaker has no goroutine or timer: it acts when it is called. While it is
// closed, calls allocate nothing and do not wait for one another. Its memory
// is fixed, and it decides on exact counts, not on an estimated percentile.
package breaker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// A Breaker guards one operation. Make one with [New]. It is safe for concurrent use.
type Breaker struct {
	config  Config
	created time.Time // all other times are durations since this one
	phase   atomic.Pointer[phase]

	mu        sync.Mutex
	total     Counts   // of probes, and of windows that have ended
	last      Snapshot // the window as it was when it ended
	trips     int64
	changes   []Change // not yet passed to OnChange
	notifying bool

	rejected atomic.Int64
}

// New returns a closed breaker, or an error that names each bad field of config.
func New(config Config) (*Breaker, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	b := &Breaker{config: config, created: time.Now()}
	b.phase.Store(&phase{state: Closed, window: newWindow(&b.config, 0)})
	return b, nil
}

func (b *Breaker) now() time.Duration { return time.Since(b.created) }

// Do calls f and returns its error, or returns an [*OpenError] without calling
// it. If ctx has already ended, it returns ctx's error and counts nothing.
//
// An error is a failure unless [Config.IsFailure] says otherwise or ctx was
// cancelled. A deadline that passes during f excuses nothing. A panic is a
// failure, and goes on up.
func (b *Breaker) Do(ctx context.Context, f func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	call, err := b.Allow()
	if err != nil {
		return err
	}
	outcome := Failure
	defer func() { call.Done(outcome) }()
	switch err = f(ctx); {
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		outcome = Abandoned
	case err == nil || b.config.IsFailure != nil && !b.config.IsFailure(err):
		outcome = Success
	}
	return err
}

// Allow admits a call, or returns an [*OpenError]. The caller must end an
// admitted call with [Call.Done], or it counts as one that hangs.
// Prefer [Breaker.Do] where the call fits in a function.
func (b *Breaker) Allow() (Call, error) {
	overloaded := b.config.Overloaded != nil && b.config.Overloaded()
	now := b.now()
	p := b.phase.Load()
	if p.state == Closed && p.window.isDue(now) {
		b.maintain()
		p = b.phase.Load()
	}
	switch {
	case p.state == Closed && !overloaded:
		return b.admit(p, now), nil
	case p.state == Open && now-p.since < b.config.OpenFor:
		return Call{}, b.reject(p, now)
	}
	return b.allowLocking(overloaded)
}

func (b *Breaker) allowLocking(overloaded bool) (Call, error) {
	b.mu.Lock()
	defer b.unlock()
	now := b.now()
	p := b.catchUp(now)
	if p.state == Open && now-p.since >= b.config.OpenFor {
		p = b.move(HalfOpen, Waited, now)
	}
	if p.state != Open && overloaded {
		p = b.move(Open, Overloaded, now)
	}
	switch {
	case p.state == Closed:
		return b.admit(p, now), nil
	case p.state == HalfOpen && p.passed+len(p.probes) < b.config.Probes:
		started := &probe{start: now}
		p.probes = append(p.probes, started)
		return Call{breaker: b, phase: p, start: now, probe: started}, nil
	}
	return Call{}, b.reject(p, now)
}

func (b *Breaker) admit(p *phase, now time.Duration) Call {
	return Call{breaker: b, phase: p, start: now, ticket: p.window.enter(now)}
}

func (b *Breaker) reject(p *phase, now time.Duration) error {
	b.rejected.Add(1)
	// The probes under way are decided within the latency limit.
	wait := min(b.config.MaxLatency, b.config.OpenFor)
	if p.state == Open {
		wait = b.config.OpenFor - max(now-p.since, 0)
	}
	return &OpenError{Name: b.config.Name, RetryAfter: wait}
}

// An OpenError says that a call was rejected without being made.
type OpenError struct {
	Name       string        // from [Config]
	RetryAfter time.Duration // until the breaker may admit a call again
}

func (e *OpenError) Error() string {
	name := "circuit breaker"
	if e.Name != "" {
		name += " " + e.Name
	}
	return name + " is open: retry in " + max(e.RetryAfter.Round(time.Millisecond), time.Millisecond).String()
}
