package compare

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
)

// costNoise is the ratio by which a cost from one traced run moves when nothing has changed.
const costNoise = 4.0 / 3

// ruleSets says whether the same rules made both diagnoses.
type ruleSets bool

const sameRules, changedRules ruleSets = false, true

// predatesBudgets reports whether the first release made a diagnosis. None says which did, but each names every kind
// that its release knew.
func predatesBudgets(d *report.Diagnosis) bool {
	kinds := slices.Concat(d.Fine, d.Unchecked)
	for _, f := range slices.Concat(d.Findings, d.Ignored) {
		kinds = append(kinds, f.Kind)
	}
	return slices.Contains(kinds, "ping-pong") && !slices.Contains(kinds, "straggler")
}

func compareDiagnoses(document *report.Comparison, before, after *report.Diagnosis) {
	rules := sameRules
	if predatesBudgets(before) != predatesBudgets(after) {
		rules = changedRules
	}
	for _, now := range after.Findings {
		was := rules.counterpart(slices.Concat(before.Findings, before.Ignored), now)
		document.Results = append(document.Results, rules.findingResult(was, &now, before))
	}
	for _, was := range before.Findings {
		if rules.counterpart(after.Ignored, was) != nil {
			document.Notes = append(document.Notes, was.ID+" is still there, and is now ignored.")
		} else if rules.counterpart(after.Findings, was) == nil {
			document.Results = append(document.Results, rules.findingResult(&was, nil, after))
		}
	}
	order := []report.FindingStatus{report.FindingNew, report.FindingChanged, report.FindingGone, report.FindingUnchanged}
	slices.SortStableFunc(document.Results, func(a, b report.Result) int {
		return slices.Index(order, a.Finding.Status) - slices.Index(order, b.Finding.Status)
	})
	if before.Dump != nil && after.Dump != nil && before.Totals.Seconds == 0 && after.Totals.Seconds == 0 {
		if after.Health == report.Inconclusive {
			document.Inconclusive = "No goroutine is seen to be stuck in " + document.New +
				", but a dump can't show that a program is well."
		}
		compareDumps(document, before.Dump, after.Dump)
		return
	}
	if after.Health == report.Inconclusive {
		document.Inconclusive = "The diagnosis in " + document.New +
			" is inconclusive, so it could not have shown a new finding. Record a longer run."
	}
	if before.Health == report.Inconclusive {
		document.Notes = append(document.Notes,
			"The diagnosis in "+document.Old+" is inconclusive, so a new finding may have been there before.")
	}
	if rules == changedRules {
		document.Notes = append(document.Notes, "One of the diagnoses is from an earlier release, "+
			"which knew fewer kinds and graded them differently. A new finding may have been there before. "+
			"Save the baseline again with this release.")
	}
	document.Notes = append(document.Notes, "Each diagnosis is one traced run, so these verdicts follow severity "+
		"and are not tests of significance. To measure a change of speed, compare the two programs.")
	compareEndpoints(document, before, after)
}

// counterpart returns the finding with f's ID, or else one that another release gave another ID.
func (rules ruleSets) counterpart(findings []report.Finding, f report.Finding) *report.Finding {
	at := slices.IndexFunc(findings, func(other report.Finding) bool { return other.ID == f.ID })
	if at < 0 && rules == changedRules {
		at = slices.IndexFunc(findings, func(other report.Finding) bool {
			return slices.Contains(f.FormerIDs, other.ID) || slices.Contains(other.FormerIDs, f.ID)
		})
	}
	if at < 0 {
		return nil
	}
	return &findings[at]
}

// findingResult judges one finding. If only one side has it, other is the diagnosis that does not.
func (rules ruleSets) findingResult(was, now *report.Finding, other *report.Diagnosis) report.Result {
	result := report.Result{Finding: &report.FindingChange{Old: was, New: now}}
	finding := now
	switch {
	case was == nil:
		result.Finding.Status, result.Verdict = report.FindingNew, report.Worse
	case now == nil:
		finding, result.Finding.Status, result.Verdict = was, report.FindingGone, report.Better
		if other.Health == report.Inconclusive || slices.Contains(other.Unchecked, was.Kind) {
			result.Verdict = report.Unsure // it was not looked for
		}
	default:
		result.Finding.Status, result.Judgement = rules.moved(was, now)
	}
	if (was == nil || now == nil) && !finding.Severity.Serious() && result.Verdict != report.Unsure {
		result.Verdict = report.Negligible
	}
	result.Name, result.Unit = finding.ID, string(finding.Cost.Metric)
	return result
}

func (rules ruleSets) moved(was, now *report.Finding) (status report.FindingStatus, judgement report.Judgement) {
	costMoved, costRise := was.Cost != now.Cost, 0
	if was.Cost.Metric == now.Cost.Metric && was.Cost.Value > 0 {
		ratio := now.Cost.Value / was.Cost.Value
		judgement.Change, costMoved = new(ratio-1), ratio > costNoise || ratio < 1/costNoise
		if costMoved {
			costRise = cmp.Compare(ratio, 1)
		}
	}
	status, judgement.Verdict = report.FindingChanged, report.Unsure
	switch rise := now.Severity.Rank() - was.Severity.Rank(); {
	case rules == changedRules && rise != 0 && rise*costRise <= 0: // it may be only the grading that changed
	case rise > 0:
		judgement.Verdict = report.Worse
	case rise < 0:
		judgement.Verdict = report.Better
	case !costMoved:
		status, judgement.Verdict = report.FindingUnchanged, report.Same
	}
	return status, judgement
}
