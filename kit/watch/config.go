package watch

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"time"
	"unicode/utf8"
)

// Config sets up a [Watcher]. A field left at zero takes its default.
type Config struct {
	// Interval is the time between samples, from 10 ms to 10 s. The default is 100 ms.
	Interval time.Duration
	// Rules replace [DefaultRules]. An empty list that is not nil means no rules.
	Rules []Rule

	// Gauges are signals of your own, such as the connections in use in a pool.
	// Each is called once a sample, on a goroutine of its own. It is unknown
	// while it returns NaN, panics or hangs.
	Gauges map[Signal]func() float64
	// Limits are the values that signals must not reach. Each signal with a limit
	// is forecast. Unless they are set here, Goroutines has 100,000 and Threads
	// 10,000, at which the runtime ends the process. A limit of 0 removes one.
	// Go has no limit on goroutines: set the one that your memory allows.
	Limits map[Signal]float64
	// Horizon is how near a limit must be to be announced. The trend is taken over
	// half as long, and the first comes after a quarter. The default is an hour.
	Horizon time.Duration

	// Logger gets every event. The default is [slog.Default].
	Logger *slog.Logger
	// OnEvent gets every event, in order, on a goroutine of its own. If it falls
	// 256 events behind, it misses further ones. Its panic is logged.
	OnEvent func(Event)

	// Evidence saves an execution trace when a rule fires. It is off by default.
	Evidence Evidence
}

// configErrors collects what is wrong with a Config.
type configErrors []error

func (f *configErrors) check(ok bool, field string, value any, want string) {
	if !ok {
		*f = append(*f, fmt.Errorf("watch: Config.%s is %v: it must be %s", field, value, want))
	}
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// complete checks the fields, and returns a copy with the defaults filled in.
func (c Config) complete() (Config, error) {
	var f configErrors
	c.Interval = cmp.Or(c.Interval, 100*time.Millisecond)
	f.check(c.Interval >= 10*time.Millisecond && c.Interval <= 10*time.Second, "Interval", c.Interval, "from 10ms to 10s")
	c.Horizon = cmp.Or(c.Horizon, time.Hour)
	least := 4 * minPoints * c.Interval
	f.check(c.Horizon >= least, "Horizon", c.Horizon, fmt.Sprint("at least ", least, ", to hold enough samples for a trend"))

	signals := slices.Clone(builtIn)
	for _, name := range slices.Sorted(maps.Keys(c.Gauges)) {
		field := fmt.Sprintf("Gauges[%q]", name)
		f.check(name != "" && utf8.ValidString(string(name)) && !slices.Contains(builtIn, name), field, "misnamed",
			"named in UTF-8, and unlike a built-in signal")
		f.check(c.Gauges[name] != nil, field, nil, "a function")
		signals = append(signals, name)
	}

	limits := map[Signal]float64{Goroutines: 100_000, Threads: 10_000}
	for _, name := range slices.Sorted(maps.Keys(c.Limits)) {
		field, limit := fmt.Sprintf("Limits[%q]", name), c.Limits[name]
		f.check(slices.Contains(signals, name), field, "for no signal", fmt.Sprintf("for one of %q", signals))
		f.check(finite(limit) && limit >= 0, field, limit, "above 0, or 0 for no limit")
		if limits[name] = limit; limit == 0 {
			delete(limits, name)
		}
	}
	c.Limits = limits

	if c.Rules = slices.Clone(c.Rules); c.Rules == nil {
		c.Rules = DefaultRules()
	}
	for i := range c.Rules {
		rule, field := &c.Rules[i], fmt.Sprintf("Rules[%d]", i)
		rule.complete(&f, field, signals)
		taken := slices.ContainsFunc(c.Rules[:i], func(other Rule) bool { return other.Name == rule.Name })
		f.check(!taken && utf8.ValidString(rule.Name), field+".Name", fmt.Sprintf("%q", rule.Name),
			"in UTF-8, and unlike the other rules' names")
	}
	c.Evidence.complete(&f)
	return c, errors.Join(f...)
}
