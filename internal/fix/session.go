package fix

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/fix/rewrite"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// session is one run of the command.
type session struct {
	Options
	subject  subject
	document *report.Fix
	// The budget counts from the end of the first diagnosis, since a first build can take any time.
	started, budgetStarted time.Time

	checks   *checks
	original *measured
	current  *measured // with the proved changes
	// score is what the workload scores: the metric, the benchmarks or the wall time.
	score report.Quantity

	tried     map[string]report.Attempt // by the ID of the change
	reasons   map[string]string         // why a finding is left, by its ID
	diagnosis *report.Diagnosis         // of current, or nil if there was no time for one
	// diagnosisTime is how long the last one took.
	diagnosisTime time.Duration
}

func newSession(subject subject, root string, options Options) *session {
	original := new(measured)
	return &session{
		Options: options, subject: subject, started: time.Now(), original: original, current: original,
		checks: newChecks(options.Workload), tried: map[string]report.Attempt{}, reasons: map[string]string{},
		document: &report.Fix{
			Header: report.Header{Schema: report.Schema, Document: report.FixDocument},
			Target: options.Target, Root: root, Attempts: []report.Attempt{}, Remaining: []report.Unfixed{},
			Notes: []string{},
		},
	}
}

// left is what remains of the budget.
func (s *session) left() time.Duration {
	if s.Plan.Budget == 0 {
		return math.MaxInt64
	}
	return s.Plan.Budget - time.Since(s.budgetStarted)
}

func (s *session) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.document.Notes, text) {
		s.document.Notes = append(s.document.Notes, text)
	}
}

func (s *session) run(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	for step := "Diagnosing " + s.Target; ; step = "Diagnosing the changed program" {
		s.Progress.Step(step)
		started := time.Now()
		diagnosis, err := s.subject.diagnose(ctx, s.current.version)
		if err != nil {
			return s.unlessProved(ctx, err)
		}
		s.diagnosis, s.diagnosisTime = diagnosis, time.Since(started)
		if s.budgetStarted.IsZero() {
			s.budgetStarted = time.Now()
		}
		proved, err := s.fixOne(ctx)
		if err != nil || !proved {
			return s.unlessProved(ctx, err)
		}
		if s.diagnosis = nil; s.left() < s.diagnosisTime {
			s.document.Stopped = report.OutOfBudget
			return nil
		}
	}
}

// unlessProved turns an error into a note, if there is a proved change that it would lose.
func (s *session) unlessProved(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil || s.current == s.original {
		return err
	}
	s.note("The search for further changes ended early: %s.", strings.TrimSuffix(err.Error(), "."))
	return nil
}

// start builds the original and runs it once, which shows at once if it can't be measured.
func (s *session) start(ctx context.Context) (err error) {
	s.Progress.Step("Building and running " + s.Target + "; Ctrl-C reports what is proved so far")
	if s.original.run, err = s.subject.build(ctx, version{}); err != nil {
		return s.unlessProved(ctx, err)
	}
	first, err := s.runOriginal(ctx)
	if err != nil {
		return s.unlessProved(ctx, err)
	}
	s.score = first.readings[scoredAt(first.readings)].Quantity
	if first.exit != 0 {
		s.note("The original exits with status %d, so a change must too.", first.exit)
	}
	if s.Plan.Warmup > 0 {
		s.original.readings = nil
	}
	return nil
}

// fixOne tries changes until one is proved. Those to the code come first, so that no patch depends on a setting
// without need.
func (s *session) fixOne(ctx context.Context) (proved bool, err error) {
	if proved, err := s.tryEach(ctx, s.codeChanges); proved || err != nil {
		return proved, err
	}
	return s.tryEach(ctx, s.settingChanges)
}

type proposer func(context.Context, report.Finding) ([]rewrite.Change, error)

// tryEach confirms a doubtful gain last, since that can take all of the budget from a change with a clear one.
func (s *session) tryEach(ctx context.Context, propose proposer) (proved bool, err error) {
	var doubtful []*search
findings:
	for _, finding := range s.serious() {
		changes, err := propose(ctx, finding)
		if err != nil {
			return false, err
		}
		for _, change := range changes {
			_, tried := s.tried[change.ID]
			if tried || slices.ContainsFunc(doubtful, func(other *search) bool { return other.change.ID == change.ID }) {
				continue
			}
			if len(s.tried)+len(doubtful) > 0 && !s.hasTimeToTry() { // a first attempt can say what budget is needed
				s.document.Stopped = report.OutOfBudget
				s.reasons[finding.ID] = "The budget ran out before every change was tried."
				break findings
			}
			search, err := s.explore(ctx, finding, change)
			if err != nil {
				return false, err
			}
			if search.doubtful() {
				doubtful = append(doubtful, search)
			} else if proved, err := s.conclude(ctx, search); proved || err != nil {
				return proved, err
			}
		}
	}
	slices.SortStableFunc(doubtful, func(a, b *search) int { return cmp.Compare(b.gain(b.best()), a.gain(a.best())) })
	for _, search := range doubtful {
		if proved, err := s.conclude(ctx, search); proved || err != nil {
			return proved, err
		}
	}
	return false, nil
}

func (s *session) hasTimeToTry() bool {
	return s.left() > time.Duration(s.leastRounds()+2)*s.current.runTime()
}

func (s *session) serious() []report.Finding {
	if s.diagnosis == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.diagnosis.Findings), func(f report.Finding) bool { return !f.Severity.Serious() })
}

func (s *session) codeChanges(ctx context.Context, finding report.Finding) ([]rewrite.Change, error) {
	if !rewrite.EditsCode(finding.Kind) {
		return nil, nil
	}
	s.Progress.Step("Reading the source for " + finding.Kind)
	proposal, err := s.subject.propose(ctx, s.current.version, finding)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		s.reasons[finding.ID] = sentence(err.Error())
	case len(proposal.Changes) > 0:
	case len(proposal.Refusals) > 0:
		s.reasons[finding.ID] = "No change is mechanical: " + strings.Join(proposal.Refusals, "; and ") + "."
	}
	return slices.DeleteFunc(proposal.Changes, func(change rewrite.Change) bool {
		given := change.Flag != "" && slices.ContainsFunc(s.Workload.Args, func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return name == "-"+change.Flag || name == "--"+change.Flag
		})
		if given {
			s.reasons[finding.ID] = fmt.Sprintf("The value is given by -%s, so its default has no effect. "+
				"Leave the flag out to search for a default.", change.Flag)
		}
		return given
	}), nil
}

// settingChanges leaves alone a variable that a proved change has set.
func (s *session) settingChanges(_ context.Context, finding report.Finding) ([]rewrite.Change, error) {
	peak := cmp.Or(s.current.median(report.PeakMemory), s.checks.firstPeak)
	return slices.DeleteFunc(rewrite.Settings(finding, peak), func(change rewrite.Change) bool {
		for name := range change.Options[0].Setting {
			if s.current.setting[name] != "" {
				return true
			}
		}
		return false
	}), nil
}

// finish fills in what is left, and sums up.
func (s *session) finish() {
	d := s.document
	d.Patch, d.Seconds = s.current.patch.Diff(d.Root), time.Since(s.started).Seconds()
	if len(s.current.setting) > 0 {
		d.Settings = s.current.setting
	}
	for _, finding := range s.serious() {
		d.Remaining = append(
			d.Remaining,
			report.Unfixed{Cause: causeOf(finding), Reason: s.whyLeft(finding), Advice: s.advice(finding)},
		)
	}
	if s.diagnosis != nil && s.diagnosis.Health == report.Inconclusive && s.current == s.original {
		d.Notes = append(d.Notes, s.diagnosis.Notes...)
	}
	switch {
	case d.Stopped == report.OutOfBudget && s.diagnosis == nil:
		s.note("The budget ran out before the changed program was diagnosed. A larger --budget goes on to the next cause.")
	case d.Stopped == report.Interrupted:
		s.note("Interrupted. Only what was proved by then is offered.")
	}
	d.Summary = s.summary()
}

// advice is the finding's, less the sentences that suggest this command, or a variable that a proved change has set.
func (s *session) advice(finding report.Finding) string {
	sentences := strings.SplitAfter(finding.Fix, ". ")
	done := []string{"schedscope fix"}
	for name := range s.current.setting {
		done = append(done, name+"=")
	}
	for _, words := range done {
		sentences = slices.DeleteFunc(sentences, func(text string) bool { return strings.Contains(text, words) })
	}
	return cmp.Or(strings.TrimSpace(strings.Join(sentences, "")), finding.Fix)
}

func (s *session) whyLeft(finding report.Finding) string {
	attempted := func(outcome report.FixOutcome) bool {
		return slices.ContainsFunc(s.document.Attempts, func(a report.Attempt) bool {
			return a.Finding.ID == finding.ID && (outcome == "" || a.Outcome == outcome)
		})
	}
	switch {
	case s.reasons[finding.ID] != "":
		return s.reasons[finding.ID]
	case attempted(report.Proved):
		return "Some of it remains after the change."
	case attempted(""):
		return "No change that was tried for it was proved."
	case s.document.Stopped == report.Interrupted:
		return "The run was interrupted before a change was proved."
	case s.document.Stopped == report.OutOfBudget:
		return "The budget ran out first."
	case rewrite.EditsCode(finding.Kind):
		return "No change is mechanical at the lines that it points to."
	}
	return "No change is mechanical for this kind of finding."
}

func (s *session) summary() string {
	d := s.document
	switch proved := d.Proved(); {
	case len(proved) == 1:
		return "1 change helped."
	case len(proved) > 1:
		return fmt.Sprintf("%d changes helped, each measured on top of those before it.", len(proved))
	case d.Stopped == report.Interrupted:
		return "No change was proved before the interrupt."
	case len(d.Attempts) > 0:
		return fmt.Sprintf("No patch: %s tried, and none was proved.", units.Plural(len(d.Attempts), "change"))
	case len(d.Remaining) > 0:
		return fmt.Sprintf("No patch: %s, and no change is mechanical.", units.Plural(len(d.Remaining), "finding"))
	case s.diagnosis.Health == report.Inconclusive:
		return "No patch: the diagnosis was inconclusive, so there was nothing to try."
	}
	return "No patch: the diagnosis has no medium or high finding."
}

func causeOf(f report.Finding) report.Cause {
	return report.Cause{
		ID: f.ID, Kind: f.Kind, Severity: f.Severity, Summary: f.Summary, Location: f.Location, Estimate: f.Gain,
	}
}

// sentence makes one of an error's text.
func sentence(text string) string {
	text = strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ".")
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
