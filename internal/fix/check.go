package fix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/fix/printed"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	// leastOriginalRuns come before any change is judged. A few more are kept as they come, up to usualOriginalRuns.
	leastOriginalRuns, usualOriginalRuns = 3, 8
	// secondOpinions are the further runs of the original that a difference in output gets,
	// in case the earlier ones agreed by chance.
	secondOpinions = 3
	// A changed program has hung once it takes hangFactor times as long as before, and hangMargin more.
	hangFactor, hangMargin = 4, 5 * time.Second
)

// The checks, in the order of a report.
const (
	buildCheck  = "build"
	exitCheck   = "exit"
	outputCheck = "output"
	testsCheck  = "tests"
)

// rejection is a check that a change failed.
type rejection struct{ check, reason string }

func (r *rejection) Error() string { return "it " + r.reason }

// checks holds how the original behaves.
type checks struct {
	workload  workload.Options
	runs      int
	exit      int
	firstPeak float64
	outputs   [outputCount]printed.Reference
	// soughtPeriodic is set once the source has been searched for what it prints by the clock.
	soughtPeriodic bool
}

func newChecks(options workload.Options) *checks {
	c := &checks{workload: options}
	for i := range c.outputs {
		c.outputs[i].Metric = options.Metric
	}
	return c
}

func (c *checks) learn(original *run) error {
	if c.runs == 0 {
		c.exit = original.exit
		for _, reading := range original.readings {
			if reading.Quantity == report.PeakMemory {
				c.firstPeak = reading.Value
			}
		}
	}
	if original.exit != c.exit {
		return fmt.Errorf(
			"the program exits with status %d in one run and %d in another, so no change can be checked against it. "+
				"Make its runs repeatable",
			c.exit,
			original.exit,
		)
	}
	c.runs++
	for i := range c.outputs {
		c.outputs[i].Add(&original.outputs[i])
	}
	return nil
}

func (c *checks) compare(changed *run) (sum printed.Comparison) {
	for i := range c.outputs {
		one := c.outputs[i].Compare(&changed.outputs[i])
		sum.Compared += one.Compared
		sum.Varying += one.Varying
		sum.Timings += one.Timings
		sum.Periodic += one.Periodic
		if one.Difference != "" && i == load {
			one.Difference = "gets a load that " + one.Difference
		}
		if sum.Difference == "" {
			sum.Difference = one.Difference
		}
	}
	return sum
}

func (c *checks) leaveOut(messages []printed.Periodic) {
	c.soughtPeriodic = true
	c.outputs[stdout].LeaveOut(messages)
	c.outputs[stderr].LeaveOut(messages)
}

// timedRun runs a version, and adds to what it has measured.
func (s *session) timedRun(ctx context.Context, m *measured, limit time.Duration) (*run, error) {
	started := time.Now()
	result, err := m.run(ctx, limit)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	if s.score != (report.Quantity{}) { // a benchmark's name may depend on GOMAXPROCS
		result.readings[scoredAt(result.readings)].Name = s.score.Name
	}
	m.readings, m.took = append(m.readings, result.readings), append(m.took, time.Since(started).Seconds())
	return result, nil
}

// runOriginal also learns from the run.
func (s *session) runOriginal(ctx context.Context) (*run, error) {
	result, err := s.timedRun(ctx, s.original, s.Workload.Timeout)
	if err != nil {
		return nil, fmt.Errorf("the original %w", err)
	}
	return result, s.checks.learn(result)
}

// runCurrent runs the program with the proved changes.
func (s *session) runCurrent(ctx context.Context) (*run, error) {
	if s.current == s.original && s.checks.runs < usualOriginalRuns {
		return s.runOriginal(ctx)
	}
	result, err := s.timedRun(ctx, s.current, s.Workload.Timeout)
	if err != nil {
		return nil, fmt.Errorf("the program, before this change, %w", err)
	}
	return result, nil
}

// runChecked runs a candidate and checks its exit and its output. It sets c.rejected, and returns that, if they are wrong.
func (s *session) runChecked(ctx context.Context, c *candidate) (*run, error) {
	limit := s.Workload.Timeout
	if hung := (hangFactor*s.current.runTime() + hangMargin).Round(time.Second); hung < limit {
		limit = hung
	}
	started := time.Now()
	result, err := s.timedRun(ctx, &c.measured, limit)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && time.Since(started) >= limit:
		return nil, c.reject(exitCheck, fmt.Sprintf("had not ended after %v", limit))
	case err != nil:
		return nil, c.reject(exitCheck, brief(err))
	case result.exit != s.checks.exit && result.failure != nil:
		return nil, c.reject(exitCheck, brief(result.failure))
	case result.exit != s.checks.exit:
		return nil, c.reject(exitCheck,
			fmt.Sprintf("exits with status %d, and the original with %d", result.exit, s.checks.exit))
	}
	if !s.checks.soughtPeriodic && s.checks.compare(result).Difference != "" {
		s.checks.leaveOut(s.subject.periodic(ctx))
	}
	for opinions := 0; ; opinions++ {
		if c.output = s.checks.compare(result); c.output.Difference == "" {
			return result, nil
		}
		if opinions == secondOpinions || opinions > 0 && (s.checks.runs >= usualOriginalRuns || s.left() <= 0) {
			return nil, c.reject(outputCheck, c.output.Difference)
		}
		if _, err := s.runOriginal(ctx); err != nil {
			return nil, err
		}
	}
}

// brief keeps an error to one line of moderate length.
func brief(err error) string {
	const most = 240
	text := []rune(strings.Join(strings.Fields(err.Error()), " "))
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return strings.TrimSuffix(string(text), ".")
}

func isRejection(err error) bool {
	_, ok := errors.AsType[*rejection](err)
	return ok
}

// runTests sets c.tests, and rejects a candidate that fails what passes without it.
func (s *session) runTests(ctx context.Context, c *candidate) error {
	after, err := s.subject.test(ctx, c.version, c.edits.Files())
	if err != nil {
		return err
	}
	before := after
	if slices.Contains(slices.Collect(maps.Values(after)), false) {
		if before, err = s.subject.test(ctx, s.current.version, c.edits.Files()); err != nil {
			return err
		}
	}
	var broken []string
	passed, failedAnyway := 0, 0
	for _, name := range slices.Sorted(maps.Keys(before)) {
		switch isTest := !strings.HasPrefix(name, wholePackage); {
		case before[name] && !after[name]:
			broken = append(broken, name)
		case !before[name]:
			failedAnyway++
		case isTest:
			passed++
		}
	}
	if len(broken) > 0 {
		// A test that is seen to fail says more than its package, or than those that its panic cut off.
		at := slices.IndexFunc(broken, func(name string) bool {
			_, ran := after[name]
			return ran && !strings.HasPrefix(name, wholePackage)
		})
		return c.reject(testsCheck, "fails "+broken[max(at, 0)])
	}
	c.tests = report.Check{Name: testsCheck, Status: report.Passed, Detail: units.Plural(passed, "test") + " passed"}
	switch {
	case passed == 0 && failedAnyway > 0:
		c.tests.Status, c.tests.Detail = report.NothingToCheck, "the tests fail without the change too"
	case passed == 0:
		c.tests.Status, c.tests.Detail = report.NothingToCheck, "the package has no tests"
	case failedAnyway > 0:
		c.tests.Detail += ", and the others fail without the change too"
	}
	return nil
}

// report says what came of each check that a candidate got to.
func (c *checks) report(changed *candidate) []report.Check {
	exit := fmt.Sprintf("status %d, as the original", c.exit)
	if c.workload.Load != nil {
		exit = "the server stayed up, and its load succeeded"
	}
	all := []report.Check{
		{Name: buildCheck, Status: report.Passed, Detail: "it builds"},
		{Name: exitCheck, Status: report.Passed, Detail: exit},
		c.outputReport(changed.output),
	}
	if changed.tests.Name != "" {
		all = append(all, changed.tests)
	}
	if failed := changed.rejected; failed != nil {
		if at := slices.IndexFunc(all, func(check report.Check) bool { return check.Name == failed.check }); at >= 0 {
			all = all[:at]
		}
		all = append(all, report.Check{Name: failed.check, Status: report.Failed, Detail: failed.Error()})
	}
	return all
}

func (c *checks) outputReport(seen printed.Comparison) report.Check {
	check := report.Check{Name: outputCheck, Status: report.NothingToCheck}
	switch {
	case seen.Compared > 0:
		check.Status, check.Detail = report.Passed, units.Plural(seen.Compared, "word")+" the same"
	case c.workload.Bench != "":
		check.Detail = "a benchmark prints only measurements"
	case seen.Varying+seen.Timings+seen.Periodic == 0:
		check.Detail = "the program prints nothing"
	default:
		check.Detail = "no word can be compared"
	}
	var skipped []string
	if seen.Timings > 0 {
		skipped = append(skipped, units.Plural(seen.Timings, "timing"))
	}
	if seen.Periodic > 0 {
		skipped = append(skipped, units.Plural(seen.Periodic, "message")+" printed on a timer")
	}
	if seen.Varying > 0 {
		skipped = append(skipped, units.Count(seen.Varying)+" that the original varies")
	}
	if len(skipped) > 0 {
		check.Detail += ", leaving out " + strings.Join(skipped, " and ")
	}
	return check
}
