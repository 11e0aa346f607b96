package report

import (
	"errors"
	"slices"
)

// FixDocument is Header.Document in a Fix.
const FixDocument = "fix"

// Fix is the changes that were tried for a program's findings, and the patch of those that helped.
type Fix struct {
	Header
	Target  string `json:"target"`
	Summary string `json:"summary"`
	// Root is where `git apply` takes Patch: the repository, or else the module.
	Root string `json:"root"`
	// Patch has every proved change to the code. It is empty if there is none.
	Patch string `json:"patch"`
	// Settings are the proved changes to the environment, which are no part of Patch.
	Settings Setting `json:"settings,omitempty"`
	// Saved is the file that --patch named, and Written lists those that --write changed.
	Saved   string   `json:"saved,omitempty"`
	Written []string `json:"written,omitempty"`
	// Attempts are in the order tried. Each was measured on top of the proved ones before it.
	Attempts []Attempt `json:"attempts"`
	// Remaining are the serious findings of the last diagnosis that no change has been proved for.
	Remaining []Unfixed `json:"remaining"`
	Seconds   float64   `json:"seconds"`
	// Stopped is set if the budget or Ctrl-C ended the search.
	Stopped Stop     `json:"stopped,omitempty"`
	Notes   []string `json:"notes"`
}

// Proved lists the attempts that helped.
func (f *Fix) Proved() []Attempt {
	return slices.DeleteFunc(slices.Clone(f.Attempts), func(a Attempt) bool { return a.Outcome != Proved })
}

func (f *Fix) check() error {
	if slices.ContainsFunc(f.Proved(), func(a Attempt) bool { return a.Result == nil || a.Method == nil }) {
		return errors.New("a proved change has no result")
	}
	return nil
}

// FixSort is a sort of change.
type FixSort string

const (
	RaiseLimit         FixSort = "raise-limit"
	KeepConnections    FixSort = "keep-connections"
	ShortenWait        FixSort = "shorten-wait"
	LengthenSleep      FixSort = "lengthen-sleep"
	ReuseTimer         FixSort = "reuse-timer"
	BufferIO           FixSort = "buffer-io"
	BlockInsteadOfSpin FixSort = "block"
	EnlargeBuffer      FixSort = "enlarge-buffer"
	ChangeSetting      FixSort = "setting"
)

// FixOutcome is what came of an attempt.
type FixOutcome string

const (
	Proved      FixOutcome = "proved"      // it passed the checks, and won in fresh runs
	NoGain      FixOutcome = "no-gain"     // it did not help
	Rejected    FixOutcome = "rejected"    // it failed a check
	Unconfirmed FixOutcome = "unconfirmed" // it looked better, but the runs were too few or too noisy to be sure
)

// Cause is the part of a finding that a Fix keeps.
type Cause struct {
	ID       string   `json:"id"`
	Kind     string   `json:"kind"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Location Location `json:"location,omitzero"`
	// Estimate is the gain that the trace promised.
	Estimate *Gain `json:"estimate,omitempty"`
}

// Attempt is one change, tried at one or more values.
type Attempt struct {
	Finding Cause   `json:"finding"`
	Sort    FixSort `json:"sort"`
	// Summary says what changes, as in "Raise the number of workers from 4 to 32".
	Summary string `json:"summary"`
	// Location is in the program as the proved changes before this one left it.
	Location Location   `json:"location,omitzero"`
	Outcome  FixOutcome `json:"outcome"`
	// Reason says why it is not proved.
	Reason  string  `json:"reason,omitempty"`
	Diff    string  `json:"diff,omitempty"`
	Setting Setting `json:"setting,omitempty"`
	// Score is what it was judged by.
	Score Quantity `json:"score"`
	// Curve starts with the program as it was. Its runs only chose the value.
	Curve []CurvePoint `json:"curve"`
	// Result is from the fresh runs of the chosen value.
	Result *Result `json:"result,omitempty"`
	Method *Method `json:"method,omitempty"`
	Checks []Check `json:"checks"`
	// Costs say what got worse, and Caveats what else changes.
	Costs   []string `json:"costs"`
	Caveats []string `json:"caveats"`
	// Judge is set if the change is the user's to judge, and says what no run here can show.
	Judge string `json:"judge,omitempty"`
}

// CurvePoint is one value that was tried.
type CurvePoint struct {
	Value string `json:"value"`
	// Sample is left out, and Rejected says why, if the value failed a check.
	Sample    Sample  `json:"sample,omitzero"`
	Rejected  string  `json:"rejected,omitempty"`
	PeakBytes float64 `json:"peak_bytes,omitempty"`
	Chosen    bool    `json:"chosen,omitempty"`
}

// Check is one thing that a change must not break: "build", "exit", "tests" or "output".
type Check struct {
	Name   string      `json:"name"`
	Status CheckStatus `json:"status"`
	Detail string      `json:"detail"`
}

// CheckStatus is what came of a check.
type CheckStatus string

const (
	Passed         CheckStatus = "passed"
	Failed         CheckStatus = "failed"
	NothingToCheck CheckStatus = "nothing-to-check"
)

// Unfixed is a finding that is left to the user.
type Unfixed struct {
	Cause
	// Reason says why no change is offered, and Advice is the finding's own.
	Reason string `json:"reason"`
	Advice string `json:"advice"`
}
