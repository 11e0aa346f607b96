package model

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/loops"
)

// TimerUse says why a goroutine waits for the clock.
type TimerUse uint8

const (
	NoTimer TimerUse = iota
	// Ticker keeps to a schedule, whatever else takes time: a ticker, or a rate limiter.
	Ticker
	// Pause is a sleep that polls and retries nothing.
	Pause
	Poll
	Retry
	// Timeout ends a wait for something else, as a batch timer does.
	Timeout
)

var rateLimiters = []string{"golang.org/x/time/rate.", "go.uber.org/ratelimit.", "github.com/juju/ratelimit."}

// TimerUse classifies the waits at a site that a timer ended.
func (m *Model) TimerUse(site *summary.Site) TimerUse {
	use, known := m.timers[site]
	if !known {
		use = m.classifyTimer(site)
		m.timers[site] = use
	}
	return use
}

func (m *Model) classifyTimer(site *summary.Site) TimerUse {
	onChannel := site.Reason == summary.Receive || site.Reason == summary.Select
	if site.Reason != summary.Sleep && (!onChannel || site.External() == 0) {
		return NoTimer
	}
	at := Caller(site.Stack)
	if site.Stack.Has(rateLimiters...) || site.Reason != summary.Select && m.Source.WaitsUntil(at) {
		return Ticker
	}
	awaitsMore := slices.ContainsFunc(m.Source.ChannelOps(at), func(op source.ChannelOp) bool {
		return !op.OnClock() && !op.Stops()
	})
	if site.Reason == summary.Select && (awaitsMore || !m.Source.Has(at) && site.Woken() > site.Group.Count) {
		return Timeout
	}
	switch purpose, _ := m.Source.Sleep(site.Stack); {
	case purpose == loops.Poll:
		return Poll
	case purpose == loops.Retry:
		return Retry
	case m.Source.WaitsUntil(at):
		return Ticker
	case site.Reason == summary.Sleep, m.IsOneShot(site):
		return Pause
	}
	return Ticker
}

// IsOneShot reports whether the timer that a site waits for starts when the wait does, unlike a ticker.
func (m *Model) IsOneShot(site *summary.Site) bool {
	at := Caller(site.Stack)
	return m.Source.Mentions(at, "After", "NewTimer", "Reset") && !m.Source.Mentions(at, "NewTicker", "Tick")
}
