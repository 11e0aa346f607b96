package table

import (
	"cmp"
	"fmt"
	"math"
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
	var at report.Location
	var clauses []string
	if part.Location != nil {
		at = *part.Location
		name := strings.TrimPrefix(units.Function(at.Function), "main.")
		if place := strings.TrimSpace(paths.Brief(at) + " " + name); place != "" {
			clauses = append(clauses, place)
		}
	}
	mention := func(role string, other *report.Location) {
		switch {
		case other == nil || other.File == "":
		case other.File != at.File:
			clauses = append(clauses, role+" "+paths.Brief(*other))
		case other.Line != at.Line:
			clauses = append(clauses, fmt.Sprintf("%s :%d", role, other.Line))
		}
	}
	mention("called from", part.Caller)
	mention("waited for at", part.Via)
	return strings.Join(clauses, ", ")
}

// Spent is a part's activity and line in one phrase: "waiting for a lock at cache.go:31".
func (paths Paths) Spent(part report.Part) string {
	if part.Location == nil || part.Location.File == "" {
		return Activity(part)
	}
	return Activity(part) + " at " + paths.Brief(*part.Location)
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
	high := units.Percent(gain.High)
	amount := "at most " + strings.TrimPrefix(units.Percent(max(gain.High, 0.01)), "<")
	if gain.Low != nil && *gain.Low >= 0.005 {
		amount = fmt.Sprintf("about %.0f to %s", 100**gain.Low, high)
		if math.Round(100**gain.Low) == math.Round(100*gain.High) {
			amount = "about " + high
		}
	}
	switch gain.Of {
	case report.OfP99:
		return "would cut the p99 by " + amount
	case report.OfCPU:
		return "would save " + amount + " of the CPU"
	}
	return "would save " + amount + " of the run"
}
