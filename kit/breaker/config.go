package breaker

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Config sets up a [Breaker]. A field left at zero takes its default.
type Config struct {
	// Name appears in errors and changes of state.
	Name string

	// Window is how far back calls are judged. It slides in 30 steps, and starts empty
	// whenever the breaker closes. The default is 60 s.
	Window time.Duration
	// MinCalls is how many calls the window must hold to be judged. The default is 100.
	//
	// So few calls can open the breaker by chance. With the default FailureRate of 5%,
	// a service that fails 2% of its calls trips it in about 1 of 14 windows of 300
	// calls, and one that fails 3% in 1 of 4. The same goes for slow calls and Quantile.
	// If the usual rate is above 1%, set MinCalls to 1,000, at which 3% trips it in
	// under 1 of 200 windows of 3,000, and make Window long enough to hold that many.
	MinCalls int
	// MaxLatency is the latency above which a call is slow. The default is 300 ms.
	MaxLatency time.Duration
	// Quantile is the share of calls that must stay within MaxLatency. The default is 0.95.
	Quantile float64
	// FailureRate is the share of failed calls that opens the breaker. The default is 0.05.
	FailureRate float64

	// OpenFor is how long an open breaker rejects calls before it probes. The default is 30 s.
	OpenFor time.Duration
	// Probes is how many calls must succeed in a row to close the breaker, and
	// the most that run at once while it is half-open. The default is 3.
	Probes int

	// IsFailure says whether an error is the service's fault, in [Breaker.Do].
	// It never sees nil. By default every error is.
	IsFailure func(error) bool
	// Overloaded opens the breaker when it returns true, whatever the window
	// holds. Every call asks it, so it should cost about an atomic load.
	Overloaded func() bool
	// OnChange is told of changes of state, in order and one at a time. It runs
	// on a caller's goroutine and delays that call. It may use the breaker.
	OnChange func(Change)
}

// complete checks the fields and fills in the defaults.
func (c Config) complete() (Config, error) {
	c.Window = cmp.Or(c.Window, time.Minute)
	c.MinCalls = cmp.Or(c.MinCalls, 100)
	c.MaxLatency = cmp.Or(c.MaxLatency, 300*time.Millisecond)
	c.Quantile = cmp.Or(c.Quantile, 0.95)
	c.FailureRate = cmp.Or(c.FailureRate, 0.05)
	c.OpenFor = cmp.Or(c.OpenFor, 30*time.Second)
	c.Probes = cmp.Or(c.Probes, 3)

	// The minimum durations catch a number written without its unit.
	return c, errors.Join(
		check(c.Window >= time.Millisecond, "Window", c.Window, "at least 1ms"),
		check(c.MinCalls > 0, "MinCalls", c.MinCalls, "at least 1"),
		check(c.MaxLatency >= 10*time.Microsecond, "MaxLatency", c.MaxLatency, "at least 10µs"),
		check(c.Quantile > 0 && c.Quantile <= 1, "Quantile", c.Quantile, "a share up to 1, such as 0.95"),
		check(c.FailureRate > 0 && c.FailureRate <= 1, "FailureRate", c.FailureRate, "a share up to 1, such as 0.05"),
		check(c.OpenFor >= time.Millisecond, "OpenFor", c.OpenFor, "at least 1ms"),
		check(c.Probes > 0, "Probes", c.Probes, "at least 1"),
	)
}

func check[T time.Duration | int | float64](ok bool, field string, value T, want string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("breaker: Config.%s is %v: it must be %s, or 0 for the default", field, value, want)
}

// tripReason says why these counts open the breaker, or returns "" if they don't.
func (c *Config) tripReason(n Counts) Reason {
	switch calls := float64(n.Calls); {
	case n.Calls < int64(c.MinCalls):
		return ""
	case float64(n.Failed)/calls >= c.FailureRate:
		return Failing
	// The quantile is above the limit exactly when too few calls are within it.
	case float64(n.Calls-n.Slow)/calls < c.Quantile:
		return Slow
	}
	return ""
}
