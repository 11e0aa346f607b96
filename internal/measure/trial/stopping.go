package trial

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	// maxRounds ends the trial of a very short program. By then an interval is a seventh of the noise.
	maxRounds = 200
	// firstCheckShare is the part of alpha spent on the first interim check. Each later check comes
	// after twice the rounds and spends half as much, so the last keeps at least four fifths.
	firstCheckShare = 0.1
	// earliestCheck keeps Welch's test, which can be significant on two runs, from stopping on so few.
	earliestCheck = 8
)

// warmingUp gives up further warm-up rounds once they have had half of the budget.
func (t *Trial) warmingUp() bool {
	return t.Rounds == 0 && t.warmups < t.plan.Warmup && (t.plan.Budget == 0 || time.Since(t.started) < t.plan.Budget/2)
}

// planned is the number of rounds to expect. It depends on how long whole rounds
// take, and not on whether a result is significant, so stopping there biases nothing.
func (t *Trial) planned() (rounds int, reason report.Stop) {
	rounds, reason = t.plan.Runs, report.AllRuns
	if rounds == 0 {
		rounds = maxRounds
	}
	if t.plan.Budget == 0 {
		return rounds, reason
	}
	runsLeft := int(min((t.plan.Budget-time.Since(t.started))/t.RunTime(), math.MaxInt32))
	affordable := (t.runs+runsLeft)/len(t.variants) - t.warmups
	if t.warmingUp() {
		affordable -= t.plan.Warmup - t.warmups
	}
	if t.plan.Take != nil {
		affordable = min(affordable, t.plan.Take(t, affordable))
	}
	if affordable < rounds {
		return max(affordable, 1), report.OutOfBudget
	}
	return rounds, reason
}

func (t *Trial) reasonToStop() report.Stop {
	if rounds, reason := t.planned(); t.Rounds >= rounds {
		return reason
	}
	if t.plan.Runs > 0 || t.Rounds != t.nextCheck() {
		return ""
	}
	check := t.check(t.checks)
	if !slices.ContainsFunc(t.scored(check), func(r report.Result) bool { return r.Verdict == report.Unsure }) {
		t.Test = check
		return report.Decided
	}
	t.Test.AlphaReserved += 1 - check.AlphaReserved
	t.checks++
	return ""
}

// check is the stricter test of the nth interim check. The shares of all the checks taken
// and of the final test add up to alpha, which bounds the chance that any errs.
func (t *Trial) check(n int) stats.Test {
	test := t.Test
	test.AlphaReserved = 1 - math.Ldexp(firstCheckShare, -n)
	return test
}

func (t *Trial) nextCheck() int { return max(t.check(0).MinRuns(), earliestCheck) << t.checks }

func (t *Trial) status() string {
	stage := fmt.Sprintf("round %d", t.Rounds+1)
	if t.warmingUp() {
		stage = "warming up"
	}
	if t.runs == 0 {
		return stage
	}
	rounds, _ := t.planned()
	rounds = max(rounds, t.Rounds+1)
	runsLeft := (rounds+t.warmups)*len(t.variants) - t.runs
	if t.warmingUp() {
		runsLeft += (t.plan.Warmup - t.warmups) * len(t.variants)
	} else {
		stage += fmt.Sprintf(" of %d", rounds)
	}
	bound := "about"
	if t.plan.Runs == 0 {
		bound = "at most"
	}
	return fmt.Sprintf("%s, %s %v left", stage, bound,
		max((t.RunTime()*time.Duration(runsLeft)).Round(time.Second), time.Second))
}
