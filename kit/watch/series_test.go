package watch

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

const (
	day = 24 * time.Hour
	// Ten times the real interval, which keeps the tests quick and averages less of the noise away.
	simulatedInterval = time.Second
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type series func(at time.Duration) float64

func flat(level float64) series { return func(time.Duration) float64 { return level } }

func cycle(level, swing float64, phase time.Duration) series {
	return func(at time.Duration) float64 {
		return level * (1 + swing*math.Sin(2*math.Pi*float64(at+phase)/float64(day)))
	}
}

func sawTooth(low, high float64, period time.Duration) series {
	return func(at time.Duration) float64 { return low + (high-low)*float64(at%period)/float64(period) }
}

func leak(level, aMinute float64, from time.Duration) series {
	return func(at time.Duration) float64 { return level + aMinute*max(at-from, 0).Minutes() }
}

func (s series) times(factor float64, from, to time.Duration) series {
	return func(at time.Duration) float64 {
		if at >= from && at < to {
			return factor * s(at)
		}
		return s(at)
	}
}

// noisy adds normal noise with a standard deviation of that share, drawn anew after each hold.
func (s series) noisy(share float64, hold time.Duration, seed uint64) series {
	rng, factor := rand.New(rand.NewPCG(seed, 7)), 1.0
	return func(at time.Duration) float64 {
		if at%hold == 0 {
			factor = 1 + share*rng.NormFloat64()
		}
		return factor * s(at)
	}
}

func (s series) play(length time.Duration, observe func(time.Time, float64) (Event, bool)) (events []Event) {
	for at := time.Duration(0); at <= length; at += simulatedInterval {
		if event, ok := observe(epoch.Add(at), s(at)); ok {
			events = append(events, event)
		}
	}
	return events
}

func alertFor(t *testing.T, rule Rule) *alert {
	t.Helper()
	config, err := Config{Rules: []Rule{rule}}.complete()
	if err != nil {
		t.Fatal(err)
	}
	return newAlert(config.Rules[0])
}

func (a *alert) observePlain(now time.Time, value float64) (Event, bool) {
	return a.observe(now, plain(value))
}

func adaptive(t *testing.T, multiple float64) *alert {
	return alertFor(t, Rule{Signal: Goroutines, Adaptive: &Adaptive{Multiple: multiple}})
}

func trendTo(limit float64) *trend {
	return &trend{signal: Goroutines, limit: limit, horizon: time.Hour}
}

// wantEvents checks the events' kinds, and that each came within slack after its time.
func wantEvents(t *testing.T, got []Event, slack time.Duration, want ...expected) {
	t.Helper()
	ok := len(got) == len(want)
	for i := 0; ok && i < len(got); i++ {
		late := got[i].Time.Sub(epoch) - want[i].at
		ok = got[i].Kind == want[i].kind && late >= 0 && late <= slack
	}
	if !ok {
		t.Errorf("want %v, got %d events", want, len(got))
		for _, e := range got[:min(len(got), 5)] {
			t.Log(e.Time.Sub(epoch), e.Message)
		}
	}
}

type expected struct {
	kind Kind
	at   time.Duration
}

func TestHealthyDaysAreSilent(t *testing.T) {
	healthy := map[string]series{
		"flat":             flat(5000),
		"noisy":            flat(5000).noisy(0.2, time.Second, 1),
		"slow noise":       flat(5000).noisy(0.05, time.Minute, 2),
		"quick saw-tooth":  sawTooth(2000, 8000, 47*time.Second).noisy(0.05, time.Second, 3),
		"saw-tooth":        sawTooth(2500, 7500, 10*time.Minute).noisy(0.05, time.Second, 4),
		"hourly saw-tooth": sawTooth(4000, 6000, time.Hour).noisy(0.05, time.Second, 5),
		"small step":       flat(5000).times(1.2, 5*time.Hour, 2*day).noisy(0.05, time.Second, 6),
		"idle, then less":  flat(20).times(30, 5*time.Hour, 9*time.Hour),
	}
	// What the warm-up learns depends on the hour at which the service starts.
	for phase := time.Duration(0); phase < day; phase += 2 * time.Hour {
		healthy["daily cycle from "+phase.String()] = cycle(5000, 0.2, phase).noisy(0.05, time.Second, uint64(phase))
	}
	for name, s := range healthy {
		t.Run(name, func(t *testing.T) {
			a, forecast := adaptive(t, 0), trendTo(10_000)
			wantEvents(t, s.play(day+6*time.Hour, func(now time.Time, value float64) (Event, bool) {
				if event, ok := a.observePlain(now, value); ok {
					return event, true
				}
				return forecast.observe(now, value)
			}), 0)
		})
	}
}

func TestWiderCycleNeedsLargerMultiple(t *testing.T) {
	for phase := time.Duration(0); phase < day; phase += 4 * time.Hour {
		wide := cycle(5000, 0.5, phase).noisy(0.05, time.Second, 1)
		if len(wide.play(2*day, adaptive(t, 0).observePlain)) == 0 {
			t.Error("a cycle of ±50% stayed within 1.3 times its average")
		}
		wantEvents(t, wide.play(2*day, adaptive(t, 2).observePlain), 0)
	}
}

func TestIncidentDoesNotBecomeTheBaseline(t *testing.T) {
	a := adaptive(t, 0)
	step := flat(5000).times(1.4, 3*time.Hour, 2*day).noisy(0.05, time.Second, 1)
	wantEvents(t, step.play(2*day+time.Hour, a.observePlain), 2*time.Minute,
		expected{Fired, 3*time.Hour + 5*time.Minute}, expected{Recovered, 2*day + 5*time.Minute})
	if got := a.threshold(); math.Abs(got-6500) > 65 {
		t.Errorf("the threshold is %v after the incident, want 6500", got)
	}
}

func TestBaselineWarmsUpAndForgets(t *testing.T) {
	a := adaptive(t, 0)
	wantEvents(t, flat(2000).times(5, 10*time.Minute, day).play(59*time.Minute, a.observePlain), 0)
	if !math.IsNaN(a.threshold()) {
		t.Errorf("the threshold is %v during the warm-up", a.threshold())
	}
	a = adaptive(t, 0)
	flat(2000).times(5, 0, day).play(2*day+time.Hour, a.observePlain)
	if got := a.threshold(); math.Abs(got-2600) > 1 || len(a.baseline.full) > parts {
		t.Errorf("a day later the threshold is %v, from %d parts", got, len(a.baseline.full))
	}
}

func TestFixedRuleHasHysteresis(t *testing.T) {
	values := []float64{0.9, 0.9, 0.5, 0.9, unknown, 0.9, 0.9, 0.9, 0.8, 0.8, 0.8, 0.8, 0.7, 0.9, unknown, unknown, unknown, 0.7, 0.7, 0.7}
	s := series(func(at time.Duration) float64 { return values[at/time.Second] })
	events := s.play(19*time.Second, alertFor(t, DefaultRules()[0]).observePlain)
	wantEvents(t, events, 0, expected{Fired, 7 * time.Second}, expected{Recovered, 19 * time.Second})
	if want := "cpu is 90%, above 85% for 2s"; events[0].Message != want {
		t.Errorf("got %q, want %q", events[0].Message, want)
	}
}

func TestLeakIsForecast(t *testing.T) {
	const limit, out = 10_000, 45 * time.Minute
	for name, c := range map[string]struct {
		level      float64
		from, hits time.Duration
		spikes     bool
	}{
		"from the start": {100, 0, 65 * time.Minute, false},
		"after hours":    {2000, 3 * time.Hour, 270 * time.Minute, false},
		"slow":           {1000, 0, 5 * time.Hour, false},
		"with spikes":    {1000, 0, 2 * time.Hour, true},
	} {
		worst, covered := 0.0, 0
		const seeds = 20
		for seed := range uint64(seeds) {
			s := leak(c.level, (limit-c.level)/(c.hits-c.from).Minutes(), c.from).noisy(0.05, time.Second, seed)
			for at := time.Duration(0); c.spikes && at < c.hits; at += 13 * time.Minute {
				s = s.times(1.4, at, at+30*time.Second)
			}
			forecast := trendTo(limit)
			s.play(c.hits-out, forecast.observe)
			f, truth := forecast.forecast, epoch.Add(c.hits)
			if f == nil {
				t.Fatalf("%s, seed %d: no forecast", name, seed)
			}
			worst = max(worst, float64(f.Likely.Sub(truth).Abs())/float64(out))
			if !truth.Before(f.Earliest) && !truth.After(f.Latest) {
				covered++
			}
		}
		t.Logf("%s: off by at most %.1f%%; the range held the truth in %d of %d", name, 100*worst, covered, seeds)
		if worst > 0.2 || covered < seeds*3/4 {
			t.Errorf("%s: too far off", name)
		}
	}
}

func TestForecastIsRepeatedAndEnded(t *testing.T) {
	steady := leak(1000, 50, 0)
	if events := steady.noisy(0.05, time.Minute, 1).play(4*time.Hour, trendTo(10_000).observe); len(events) > 7 {
		t.Errorf("one noisy leak gave %d events", len(events))
	}
	events := steady.play(4*time.Hour, trendTo(10_000).observe)
	wantEvents(t, events, 2*time.Minute, expected{Forecasted, 120 * time.Minute}, expected{Forecasted, 150 * time.Minute},
		expected{Forecasted, 165 * time.Minute}, expected{Forecasted, 172 * time.Minute}, expected{ForecastEnded, 180 * time.Minute})

	for _, after := range []float64{0.1, unknown} {
		wantEvents(t, steady.times(after, 130*time.Minute, day).play(4*time.Hour, trendTo(10_000).observe), 5*time.Minute,
			expected{Forecasted, 120 * time.Minute}, expected{ForecastEnded, 130 * time.Minute})
	}
}

func TestSmallPoolIsForecast(t *testing.T) {
	forecast := trendTo(50)
	series(func(at time.Duration) float64 { return float64(at / (3 * time.Minute)) }).play(105*time.Minute, forecast.observe)
	if f := forecast.forecast; f == nil || f.Likely.Sub(epoch.Add(150*time.Minute)).Abs() > 9*time.Minute {
		t.Errorf("got %+v, want the limit at 2:30", f)
	}
}

func TestStepsAndNoiseNearTheLimitAreNoTrend(t *testing.T) {
	for seed := range uint64(10) {
		step := flat(3000).times(3, time.Duration(seed+1)*5*time.Minute, day).noisy(0.05, time.Second, seed)
		wantEvents(t, step.play(3*time.Hour, trendTo(10_000).observe), 0)
	}
}

func TestRoughly(t *testing.T) {
	if got, want := roughly(45*time.Minute+10*time.Second, 40*time.Minute, 51*time.Minute+time.Second), "about 45 minutes (40 to 52)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
