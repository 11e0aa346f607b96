package fix

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schedscope/schedscope/internal/fix/printed"
	"github.com/schedscope/schedscope/internal/fix/rewrite"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/sys/patch"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

// model stands in for a program with two numbers, which start at 1. It takes time on synctest's clock.
type model struct {
	// behave says what a run does.
	behave func(numbers) behavior
	// findings lists the kinds that a diagnosis has: pool-limit for a, and timer-wait for b.
	findings func(numbers) []string
	tests    func(numbers) testResults
	gainOf   report.GainBasis
	noise    float64
	random   *rand.Rand
	both     bool // a finding points to a and to b
	largest  int  // the largest a that was run
}

type numbers struct {
	a, b    int
	setting report.Setting
}

type behavior struct {
	wall, cpu, peak float64
	prints          string
	exit            int
}

const modelFile, modelText = "/repo/main.go", "package main\n\nconst a = 1\n\nconst b = 1\n"

func textOf(v version) []byte {
	if text := v.patch[modelFile].New; text != nil {
		return text
	}
	return []byte(modelText)
}

func numbersOf(v version) (n numbers) {
	words := strings.Fields(string(textOf(v)))
	n.a, _ = strconv.Atoi(words[5])
	n.b, _ = strconv.Atoi(words[9])
	n.setting = v.setting
	return n
}

func (m *model) diagnose(_ context.Context, v version) (*report.Diagnosis, error) {
	time.Sleep(2 * time.Second)
	kinds := []string{"pool-limit"}
	if m.findings != nil {
		kinds = m.findings(numbersOf(v))
	}
	d := &report.Diagnosis{Health: report.Healthy}
	for _, kind := range kinds {
		d.Health = report.HasFindings
		d.Findings = append(d.Findings, report.Finding{
			ID: kind, Kind: kind, Severity: report.High, Fix: "advice", Gain: &report.Gain{Of: m.gainOf, High: 0.9},
		})
	}
	return d, nil
}

func (m *model) propose(_ context.Context, v version, finding report.Finding) (rewrite.Proposal, error) {
	if m.both {
		return rewrite.Proposal{Changes: []rewrite.Change{raise(v, "a"), raise(v, "b")}}, nil
	}
	name := map[string]string{"pool-limit": "a", "timer-wait": "b"}[finding.Kind]
	return rewrite.Proposal{Changes: []rewrite.Change{raise(v, name)}}, nil
}

func raise(v version, name string) rewrite.Change {
	source := &patch.Source{Name: modelFile, Text: textOf(v)}
	at := strings.Index(string(source.Text), name+" = ") + len("a = ")
	change := rewrite.Change{ID: name, Subject: name, Original: "1", Numeric: true, Flag: "n"}
	for value := 2; value <= 256; value *= 2 {
		label := strconv.Itoa(value)
		edit := patch.Edit{Source: source, Start: at, End: at + 1, Text: label}
		change.Options = append(
			change.Options,
			rewrite.Option{Label: label, Summary: name + "=" + label, Edits: []patch.Edit{edit}},
		)
	}
	return change
}

func (m *model) periodic(context.Context) []printed.Periodic {
	return []printed.Periodic{{Pattern: regexp.MustCompile(`working\n`)}}
}

func (m *model) build(_ context.Context, v version) (runner, error) {
	time.Sleep(500 * time.Millisecond)
	return func(ctx context.Context, limit time.Duration) (*run, error) {
		n := numbersOf(v)
		m.largest = max(m.largest, n.a)
		does := m.behave(n)
		does.wall *= 1 + m.noise*m.random.NormFloat64()
		took := time.Duration(does.wall * float64(time.Second))
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(min(took, limit)):
		}
		if took > limit {
			return nil, errors.New("had not ended")
		}
		result := &run{exit: does.exit, readings: []trial.Reading{
			{Quantity: report.WallTime, Value: does.wall, Scored: true},
			{Quantity: report.CPUTime, Value: max(does.cpu, 0.1)},
			{Quantity: report.PeakMemory, Value: max(does.peak, 1e7)},
		}}
		_, err := io.WriteString(&result.outputs[stdout], does.prints)
		return result, err
	}, nil
}

func (m *model) test(_ context.Context, v version, _ []string) (testResults, error) {
	if m.tests == nil {
		return nil, nil
	}
	return m.tests(numbersOf(v)), nil
}

// fixed runs a session at the defaults, as changed by the adjustments.
func (m *model) fixed(t *testing.T, adjust ...func(*Options, context.CancelCauseFunc)) (document *report.Fix) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		if m.random == nil {
			m.random, m.noise = rand.New(rand.NewPCG(1, 1)), 0.01
		}
		options := Options{
			Workload: workload.Options{Timeout: time.Minute}, Progress: progress.New(io.Discard),
			Plan: trial.Plan{Config: stats.Defaults, Budget: time.Minute, Warmup: 1},
		}
		defer options.Progress.End()
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		for _, change := range adjust {
			change(&options, cancel)
		}
		s := newSession(m, "/repo", options)
		if err := s.run(ctx); errors.Is(err, interrupt.ErrInterrupted) {
			s.document.Stopped = report.Interrupted
		} else if err != nil {
			t.Fatal(err)
		}
		s.finish()
		document = s.document
	})
	return document
}

// pool is 32 callers that share a connections.
func pool(n numbers) behavior { return behavior{wall: 1.6 / float64(min(n.a, 32)), prints: "rows=100"} }

func outcomes(d *report.Fix) string {
	var all []string
	for _, a := range d.Attempts {
		all = append(all, a.Summary+" "+string(a.Outcome))
	}
	return strings.Join(all, ", ")
}

func checkOf(a report.Attempt, name string) report.Check {
	if at := slices.IndexFunc(a.Checks, func(c report.Check) bool { return c.Name == name }); at >= 0 {
		return a.Checks[at]
	}
	return report.Check{}
}

func TestTheSmallestChangeWithNearlyAllTheGainIsChosen(t *testing.T) {
	m := &model{behave: func(n numbers) behavior { return behavior{wall: 1 + 1.6/float64(min(n.a, 8)), prints: "rows=100"} }}
	d := m.fixed(t)
	if outcomes(d) != "a=8 proved" || !strings.Contains(d.Patch, "+const a = 8\n") {
		t.Fatalf("got %s, and\n%s", outcomes(d), d.Patch)
	}
	a := d.Attempts[0]
	if change := *a.Result.Change; change < -0.56 || change > -0.52 || a.Method.Rounds < 6 || len(a.Curve) < 4 {
		t.Errorf("measured %v in %d rounds, with the curve %+v", change, a.Method.Rounds, a.Curve)
	}
	if m.largest > 64 {
		t.Errorf("it ran with a = %d, long after the curve was flat", m.largest)
	}
	if checkOf(a, outputCheck).Status != report.Passed || checkOf(a, testsCheck).Status != report.NothingToCheck {
		t.Errorf("the checks are %+v", a.Checks)
	}
}

func TestFasterButWrongIsTurnedDown(t *testing.T) {
	for check, wrong := range map[string][]behavior{
		outputCheck: {{wall: 0.1, prints: "rows=99"}, {wall: 0.1}},
		exitCheck:   {{wall: 0.1, prints: "rows=100", exit: 1}, {wall: 1000}},
	} {
		for _, changed := range wrong {
			d := (&model{behave: func(n numbers) behavior {
				if n.a > 1 {
					return changed
				}
				return pool(n)
			}}).fixed(t)
			if outcomes(d) != "a=2 rejected" || d.Patch != "" || checkOf(d.Attempts[0], check).Status != report.Failed {
				t.Errorf("%+v: got %s, with %+v", changed, outcomes(d), d.Attempts[0].Checks)
			}
		}
	}
}

func TestAValueThatBreaksGivesWayToASmallerOne(t *testing.T) {
	runs := 0
	for name, m := range map[string]*model{
		"tests": {behave: pool, tests: func(n numbers) testResults { return testResults{"TestLimit": n.a <= 4, "TestBroken": false} }},
		"one run in five": {behave: func(n numbers) behavior {
			does := pool(n)
			if n.a > 4 {
				if runs++; runs%5 == 0 {
					does.prints = "rows=99"
				}
			}
			return does
		}},
	} {
		if d := m.fixed(t); outcomes(d) != "a=4 proved" {
			t.Errorf("%s: got %s, with the curve %+v", name, outcomes(d), d.Attempts[0].Curve)
		}
	}
}

func TestOutputThatAgreedByChanceIsNotHeldAgainstAChange(t *testing.T) {
	runs := 0
	d := (&model{behave: func(n numbers) behavior {
		does := pool(n)
		runs++
		does.prints += fmt.Sprint(" retries=", runs/4)
		return does
	}}).fixed(t)
	if len(d.Proved()) != 1 {
		t.Errorf("got %s: %s", outcomes(d), d.Attempts[0].Reason)
	}
}

func TestFewerReportsOfProgressAreNoDifference(t *testing.T) {
	d := (&model{behave: func(n numbers) behavior {
		does := pool(n)
		does.prints = strings.Repeat("working\n", int(does.wall/0.5)) + does.prints
		return does
	}}).fixed(t)
	const want = "2 words the same, leaving out 3 messages printed on a timer"
	if got := checkOf(d.Attempts[0], outputCheck).Detail; outcomes(d) != "a=16 proved" || got != want {
		t.Errorf("got %s, with %q", outcomes(d), got)
	}
}

func TestAFindingThatTheBudgetLeftUntriedSaysSo(t *testing.T) {
	d := (&model{
		behave:   func(numbers) behavior { return behavior{wall: 6} },
		findings: func(numbers) []string { return []string{"pool-limit", "timer-wait", "gc-pressure"} },
	}).fixed(t)
	if len(d.Attempts) != 1 || len(d.Remaining) != 3 || d.Stopped != report.OutOfBudget {
		t.Fatalf("got %s, and left %+v", outcomes(d), d.Remaining)
	}
	for _, left := range d.Remaining[1:] {
		if !strings.Contains(left.Reason, "budget ran out") {
			t.Errorf("%s was not tried, and has the reason %q", left.Kind, left.Reason)
		}
	}
}

// The search picks the luckiest of several values, so only fresh runs keep false offers near half of alpha.
func TestNoGainIsNotOffered(t *testing.T) {
	const sessions = 200
	offered := 0
	for seed := range uint64(sessions) {
		m := &model{
			behave: func(numbers) behavior { return behavior{wall: 0.5} },
			noise:  0.08,
			random: rand.New(rand.NewPCG(seed, 7)),
		}
		if m.fixed(t).Patch != "" {
			offered++
		}
	}
	if offered > sessions/16 {
		t.Errorf("%d of %d sessions offered a change that does nothing", offered, sessions)
	}
	d := (&model{behave: func(numbers) behavior { return behavior{wall: 1} }, random: rand.New(rand.NewPCG(1, 1))}).fixed(t)
	if d.Attempts[0].Outcome != report.NoGain || len(d.Remaining) != 1 || d.Remaining[0].Advice != "advice" {
		t.Errorf("got %s, and left %+v", outcomes(d), d.Remaining)
	}
}

func twoCauses() *model {
	return &model{
		behave: func(n numbers) behavior { return behavior{wall: 1/float64(min(n.a, 4)) + 0.5/float64(min(n.b, 2))} },
		findings: func(n numbers) []string {
			switch {
			case n.a == 1:
				return []string{"pool-limit"}
			case n.b == 1:
				return []string{"timer-wait"}
			}
			return []string{"lock-contention"}
		},
	}
}

func TestItGoesOnToTheNextCause(t *testing.T) {
	d := twoCauses().fixed(t)
	if outcomes(d) != "a=4 proved, b=2 proved" || !strings.Contains(d.Patch, "+const a = 4") ||
		!strings.Contains(d.Patch, "+const b = 2") {
		t.Errorf("got %s, and\n%s", outcomes(d), d.Patch)
	}
	if len(d.Remaining) != 1 || !strings.Contains(d.Remaining[0].Reason, "mechanical") {
		t.Errorf("left %+v", d.Remaining)
	}
}

func TestASlightGainDoesNotTakeTheBudgetFromAClearOne(t *testing.T) {
	d := (&model{
		findings: func(numbers) []string { return []string{"pool-limit", "timer-wait"} },
		behave: func(n numbers) behavior {
			return behavior{wall: 2.5/float64(min(n.b, 8)) + 0.2/float64(min(n.a, 2))}
		},
	}).fixed(t)
	if !strings.HasPrefix(outcomes(d), "b=8 proved") {
		t.Errorf("got %s", outcomes(d))
	}
}

func TestAChangeIsTriedAgainOnceAnotherNoLongerHidesItsGain(t *testing.T) {
	d := (&model{
		random: rand.New(rand.NewPCG(1, 1)), both: true,
		behave: func(n numbers) behavior {
			if n.b == 1 {
				return behavior{wall: 1}
			}
			return behavior{wall: 0.5 / float64(min(n.a, 2))}
		},
	}).fixed(t)
	if !strings.HasSuffix(outcomes(d), "no-gain, b=2 proved, a=2 proved") {
		t.Errorf("got %s", outcomes(d))
	}
}

func TestAnInterruptKeepsWhatIsProved(t *testing.T) {
	whole, sawOne := twoCauses().fixed(t).Seconds, false
	for at := 0.25; at < whole-3; at += 2 {
		d := twoCauses().fixed(t, func(_ *Options, cancel context.CancelCauseFunc) {
			time.AfterFunc(time.Duration(at*float64(time.Second)), func() { cancel(interrupt.ErrInterrupted) })
		})
		if len(d.Proved()) != len(d.Attempts) || strings.Count(d.Patch, "+const") != len(d.Attempts) || d.Summary == "" {
			t.Errorf("at %g s: got %s, and\n%s", at, outcomes(d), d.Patch)
		}
		sawOne = sawOne || outcomes(d) == "a=4 proved" && d.Stopped == report.Interrupted
	}
	if !sawOne {
		t.Error("no interrupt kept the first change alone")
	}
}

func TestTheBudgetIsKept(t *testing.T) {
	for _, seconds := range []float64{0.2, 2, 4, 12} {
		d := (&model{behave: func(n numbers) behavior { return behavior{wall: seconds / float64(min(n.a, 8))} }}).fixed(t)
		want := map[bool]report.FixOutcome{true: report.Proved, false: report.Unconfirmed}[seconds < 10]
		if a := d.Attempts[0]; d.Seconds > 65+seconds || a.Outcome != want ||
			want == report.Unconfirmed && !strings.Contains(a.Reason, "--budget") {
			t.Errorf("a program of %g s took %.0f s, and got %s: %s", seconds, d.Seconds, outcomes(d), a.Reason)
		}
	}
}

func TestCPUIsNotBoughtWithWallTime(t *testing.T) {
	for slowFrom, want := range map[int]string{2: "no-gain", 8: "a=4 proved"} {
		d := (&model{gainOf: report.OfCPU, behave: func(n numbers) behavior {
			does := behavior{wall: 1, cpu: 2 / float64(n.a)}
			if n.a >= slowFrom {
				does.wall = 1.5
			}
			return does
		}}).fixed(t)
		if !strings.HasSuffix(outcomes(d), want) || d.Attempts[0].Score != report.CPUTime {
			t.Errorf("slower from %d: got %s on %s", slowFrom, outcomes(d), d.Attempts[0].Score.Name)
		}
	}
}

func TestASettingIsNoPartOfThePatch(t *testing.T) {
	d := (&model{
		findings: func(numbers) []string { return []string{"gc-pressure"} },
		behave: func(n numbers) behavior {
			percent, _ := strconv.Atoi(n.setting["GOGC"])
			room := float64(max(percent, 100)) / 100
			return behavior{wall: 0.5 + 1/min(room, 4), peak: 2e7 * room}
		},
	}).fixed(t)
	if d.Patch != "" || d.Settings.String() != "GOGC=400" ||
		!slices.Equal(d.Attempts[0].Costs, []string{"It takes peak memory from 20.00 MB to 80.00 MB."}) {
		t.Errorf("got %s, %v, costs %q, and\n%s", outcomes(d), d.Settings, d.Attempts[0].Costs, d.Patch)
	}
}

func TestNothingIsTriedWithoutCause(t *testing.T) {
	healthy := (&model{behave: pool, findings: func(numbers) []string { return nil }}).fixed(t)
	if len(healthy.Attempts) > 0 || healthy.Patch != "" {
		t.Errorf("a healthy program got %s", outcomes(healthy))
	}
	given := (&model{behave: pool}).fixed(t, func(o *Options, _ context.CancelCauseFunc) { o.Workload.Args = []string{"-n=1"} })
	if len(given.Attempts) > 0 || !strings.Contains(given.Remaining[0].Reason, "-n") {
		t.Errorf("the default of a flag that is given got %s", outcomes(given))
	}
}
