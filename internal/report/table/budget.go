package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// minPartShare is the share under which a part of a budget is summed with the rest.
const minPartShare = 0.01

var stateActivities = map[report.State]string{
	report.Running:      "running",
	report.Runnable:     "waiting for a core",
	report.InGC:         "in GC",
	report.StopTheWorld: "in a stop-the-world pause",
	report.OnLock:       "waiting for a lock",
	report.OnChannel:    "waiting on a channel",
	report.OnTimer:      "waiting for a timer",
	report.OnNetwork:    "waiting for the network",
	report.InSyscall:    "in a system call",
	report.OtherState:   "in other waits",
}

// StateActivity words a state as what a goroutine does in it: "waiting for a lock".
func StateActivity(state report.State) string { return cmp.Or(stateActivities[state], string(state)) }

// Activity says what a part of the time was spent on, and by whom if it was not the subject.
func Activity(part report.Part) string {
	activity := cmp.Or(part.What, StateActivity(part.State))
	switch {
	case part.HeldBy == "":
		return activity
	case part.State == report.Runnable:
		return activity + ", behind " + part.HeldBy
	}
	return "behind " + part.HeldBy + ", which is " + activity
}

// Where is "db.go:49 query, called from :65, waited for at main.go:80", or "" for a part with no line.
func (paths Paths) Where(part report.Part) string {
	return strings.Join(paths.WhereClauses(part), ", ")
}

// WhereClauses is Where before it is joined.
func (paths Paths) WhereClauses(part report.Part) []string {
	at := *cmp.Or(part.Location, &report.Location{})
	name := strings.TrimPrefix(units.Function(at.Function), "main.")
	return slices.DeleteFunc([]string{
		strings.TrimSpace(paths.Brief(at) + " " + name),
		paths.mention("called from", part.Caller, at),
		paths.mention("waited for at", part.Via, at),
	}, func(clause string) bool { return clause == "" })
}

// mention names a line that has a role towards another, without repeating that one's file. It is "" if they are one.
func (paths Paths) mention(role string, line *report.Location, towards report.Location) string {
	switch {
	case line == nil || line.File == "":
		return ""
	case line.File != towards.File:
		return role + " " + paths.Brief(*line)
	case line.Line != towards.Line:
		return fmt.Sprintf("%s :%d", role, line.Line)
	}
	return ""
}

// Spent is a part's activity and lines in one phrase: "running at cache.go:31, waited for at :12".
func (paths Paths) Spent(part report.Part) string {
	text, at := Activity(part), *cmp.Or(part.Location, &report.Location{})
	if at.File != "" {
		text += " at " + paths.Brief(at)
	}
	if via := paths.mention("waited for at", part.Via, at); via != "" {
		text += ", " + via
	}
	return text
}

// Largest returns at most limit of the largest parts, and then one that sums the rest, unless that is tiny.
func Largest(parts []report.Part, limit int) (shown []report.Part) {
	rest := report.Part{State: report.OtherState, What: "everything else"}
	for _, part := range parts {
		unnamed := part.State == report.OtherState && part.What == "" && part.Location == nil
		if unnamed || len(shown) == limit || part.Share < minPartShare && len(shown) > 0 {
			rest.Share += part.Share
		} else {
			shown = append(shown, part)
		}
	}
	if rest.Share >= minPartShare {
		shown = append(shown, rest)
	}
	return shown
}

// TimeTitle heads a time budget. Its scope says whose time it is, and how much of the trace was walked.
func TimeTitle(t *report.Time) (title, scope string) {
	title = "Where the time went"
	switch t.Subject {
	case report.RequestsSubject:
		title, scope = "Where the requests' time went", units.Seconds(t.Seconds)+" over all requests"
	case report.WorkersSubject:
		scope = "the critical paths of the working goroutines"
	case report.GoroutinesSubject:
		scope = units.Seconds(t.Seconds) + " summed over goroutines, not a critical path"
	default:
		scope = "the critical path"
	}
	if t.Coverage > 0 && t.Coverage < 1 {
		scope += ", sampled from " + units.Percent(t.Coverage) + " of the trace"
	}
	return title, scope
}

// CoreUse words the cores' budget: "90% idle, 7% your code, 2% GC".
func CoreUse(cores *report.Cores) string {
	var parts []string
	for _, part := range cores.Parts {
		if part.Share >= minPartShare {
			parts = append(parts, units.Percent(part.Share)+" "+part.Name)
		}
	}
	return strings.Join(parts, ", ")
}

// CPUMatters reports whether the CPU's profile could explain the time. It can't for a program that mostly waits.
func CPUMatters(d *report.Diagnosis) bool {
	const minUsedCores, minShareOnCPU = 0.5, 0.25
	if d.Time == nil || d.Cores != nil && d.Cores.Used >= minUsedCores {
		return true
	}
	onCPU := 0.0
	for _, part := range d.Time.Parts {
		if part.State == report.Running || part.State == report.Runnable || part.State == report.InGC {
			onCPU += part.Share
		}
	}
	return onCPU >= minShareOnCPU
}

// GainsAreEstimates goes with any report that shows a gain.
const GainsAreEstimates = "Gains are estimated from the trace. Only untraced runs can measure them."

// Saving words a gain as an estimate: "would save about 80 to 90% of the run".
func Saving(gain report.Gain) string {
	verb, whole := "would save ", " of the run"
	switch gain.Of {
	case report.OfP99:
		verb, whole = "would cut the p99 by ", ""
	case report.OfCPU:
		whole = " of the CPU"
	}
	low := math.Round(100 * *cmp.Or(gain.Low, new(0.0)))
	high := max(math.Round(100*gain.High), 1)
	switch {
	case low <= 0 && high >= 100: // "at most 100%" would say nothing
		return "could save nearly all" + cmp.Or(whole, " of the p99")
	case low <= 0:
		return fmt.Sprintf("%sat most %.0f%%%s", verb, high, whole)
	case low == high:
		return fmt.Sprintf("%sabout %.0f%%%s", verb, high, whole)
	}
	return fmt.Sprintf("%sabout %.0f to %.0f%%%s", verb, low, high, whole)
}
