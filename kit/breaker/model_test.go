package breaker

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// model is the documented behaviour written plainly: it keeps every call, and sorts them for the quantile.
type model struct {
	Config
	created time.Time
	state   State
	since   time.Duration
	running []*modelCall // admitted in this state and not yet decided
	counted []modelCount
	passed  int
	changes []Change
}

type modelCall struct {
	start    time.Duration
	admitted int // how many changes came before it
	answered bool
}

// modelCount is a call's latency or a call's failure.
type modelCount struct {
	at, latency time.Duration
	failure     bool
}

func (m *model) now() time.Duration { return time.Since(m.created) }

func (m *model) move(to State, why Reason, at time.Duration) {
	m.changes = append(m.changes, Change{From: m.state, To: to, Reason: why, Time: m.created.Add(at)})
	m.state, m.since, m.running, m.counted, m.passed = to, at, nil, nil, 0
}

func (m *model) remove(c *modelCall) bool {
	before := len(m.running)
	m.running = slices.DeleteFunc(m.running, func(other *modelCall) bool { return other == c })
	return len(m.running) < before
}

func (m *model) pass(at time.Duration) {
	if m.passed++; m.passed == m.Probes {
		m.move(Closed, Recovered, at)
	}
}

func (m *model) passTime() {
	now, tick := m.now(), max(m.MaxLatency/8, time.Millisecond)
	for _, c := range slices.Clone(m.running) {
		switch {
		case m.state == Closed && now.Truncate(tick)-c.start.Truncate(tick)-tick >= m.MaxLatency && m.remove(c):
			m.counted = append(m.counted, modelCount{at: now, latency: now - c.start})
		case m.state == HalfOpen && now-c.start > m.MaxLatency && m.remove(c):
			if c.answered {
				m.pass(c.start + m.MaxLatency)
			} else {
				m.move(Open, Slow, c.start+m.MaxLatency)
			}
		}
	}
	m.tripReason()
}

func (m *model) window() (latencies []time.Duration, failures int) {
	step := m.Window / 30
	for _, c := range m.counted {
		switch {
		case (m.now()-m.since)/step-(c.at-m.since)/step >= 30:
		case c.failure:
			failures++
		default:
			latencies = append(latencies, c.latency)
		}
	}
	slices.Sort(latencies)
	return latencies, min(failures, len(latencies))
}

func (m *model) tripReason() {
	latencies, failures := m.window()
	n := len(latencies)
	if m.state != Closed || n < m.MinCalls {
		return
	}
	percent := func(share float64) int { return int(math.Round(100 * share)) }
	if rank := (percent(m.Quantile)*n + 99) / 100; 100*failures >= percent(m.FailureRate)*n {
		m.move(Open, Failing, m.now())
	} else if latencies[rank-1] > m.MaxLatency {
		m.move(Open, Slow, m.now())
	}
}

func (m *model) allow(overloaded bool) *modelCall {
	m.passTime()
	if m.state == Open && m.now()-m.since >= m.OpenFor {
		m.move(HalfOpen, Waited, m.now())
	}
	if m.state != Open && overloaded {
		m.move(Open, Overloaded, m.now())
	}
	if m.state == Open || m.state == HalfOpen && m.passed+len(m.running) == m.Probes {
		return nil
	}
	c := &modelCall{start: m.now(), admitted: len(m.changes)}
	m.running = append(m.running, c)
	return c
}

// current passes time, and says whether the call still counts.
func (m *model) current(c *modelCall) bool {
	m.passTime()
	return c.admitted == len(m.changes)
}

func (m *model) answer(c *modelCall) {
	if m.current(c) && m.state == Closed {
		m.done(c, Success)
	}
	c.answered = true
}

func (m *model) done(c *modelCall, outcome Outcome) {
	if !m.current(c) {
		return
	}
	running, latency := m.remove(c), m.now()-c.start
	if m.state == HalfOpen {
		if running && outcome == Failure {
			m.move(Open, Failing, m.now())
		} else if running && outcome == Success {
			m.pass(m.now())
		}
		return
	}
	if running && (outcome != Abandoned || latency > m.MaxLatency) {
		m.counted = append(m.counted, modelCount{at: m.now(), latency: latency})
	}
	if outcome == Failure {
		m.counted = append(m.counted, modelCount{at: m.now(), failure: true})
	}
	m.tripReason()
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func TestAgreesWithModel(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			for _, c := range runBesideModel(t, seed) {
				seen[fmt.Sprint(c.From, " to ", c.To, ": ", c.Reason)]++
			}
		})
	}
	t.Log(seen)
	if len(seen) != 8 {
		t.Errorf("the runs made %d of the 8 kinds of change: %v", len(seen), seen)
	}
}

func runBesideModel(t *testing.T, seed uint64) []Change {
	rng := rand.New(rand.NewPCG(seed, 1))
	var got []Change
	overloaded := false
	config := Config{
		Window:      pick(rng, 600*time.Millisecond, 7*time.Second, time.Minute),
		MinCalls:    pick(rng, 1, 5, 20, 100),
		MaxLatency:  pick(rng, 3*time.Millisecond, 50*time.Millisecond, 300*time.Millisecond),
		Quantile:    pick(rng, 0.5, 0.9, 0.95, 1),
		FailureRate: pick(rng, 0.05, 0.07, 0.3, 1),
		OpenFor:     pick(rng, 20*time.Millisecond, time.Second),
		Probes:      pick(rng, 1, 3, 5),
		Overloaded:  func() bool { return overloaded },
		OnChange:    func(c Change) { got = append(got, c) },
	}
	b := mustNew(t, config)
	m := &model{Config: config, created: time.Now(), state: Closed}
	type pair struct {
		real  Call
		model *modelCall
	}
	var calls []*pair
	failing, pace := 0.0, config.MaxLatency
	for op := range 1000 {
		if op%100 == 0 {
			failing, pace = pick(rng, 0, 0, 0.04, 0.5), config.MaxLatency/pick[time.Duration](rng, 1, 10, 100)
		}
		// A result that no longer counts gives the breaker no occasion to look at the clock.
		look := false
		switch roll := rng.IntN(100); {
		case roll < 35:
			overloaded = rng.IntN(150) == 0
			call, err := b.Allow()
			admitted := m.allow(overloaded)
			if (err == nil) != (admitted != nil) {
				t.Fatalf("seed %d, step %d: Allow gave %v, and the model is %s", seed, op, err, m.state)
			}
			var open *OpenError
			if err == nil {
				calls = append(calls, &pair{call, admitted})
			} else if !errors.As(err, &open) || m.state == Open && open.RetryAfter != m.since+m.OpenFor-m.now() {
				t.Fatalf("seed %d, step %d: wrong rejection: %v", seed, op, err)
			}
		case roll < 78 && len(calls) > 0:
			i := rng.IntN(len(calls))
			c, outcome := calls[i], pick(rng, Success, Success, Success, Success, Abandoned)
			if rng.Float64() < failing {
				outcome = Failure
			}
			look = c.model.admitted != len(m.changes) || c.model.answered
			if rng.IntN(6) == 0 {
				c.real.Answered()
				m.answer(c.model)
			} else {
				c.real.Done(outcome)
				m.done(c.model, outcome)
				calls = slices.Delete(calls, i, i+1)
			}
		case roll < 80:
			look = true
		case roll == 99:
			time.Sleep(pick(rng, config.MaxLatency, config.OpenFor, config.Window/2, config.Window))
		default:
			time.Sleep(time.Duration(rng.Int64N(int64(pace))))
		}
		if look {
			m.passTime()
			s := b.Snapshot()
			latencies, failures := m.window()
			if s.State != m.state || s.State == Closed && (s.Window.Calls != int64(len(latencies)) || s.Window.Failed != int64(failures)) {
				t.Fatalf("seed %d, step %d: got %+v, want %s with %d calls and %d failures", seed, op, s, m.state, len(latencies), failures)
			}
		}
		if !slices.Equal(got, m.changes) {
			t.Fatalf("seed %d, step %d: changes differ:\n got %v\nwant %v", seed, op, got, m.changes)
		}
	}
	return got
}
