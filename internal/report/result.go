package report

// Verdict is the conclusion of one comparison.
type Verdict string

const (
	Better     Verdict = "better"
	Worse      Verdict = "worse"
	Negligible Verdict = "negligible" // significant, but too small to matter
	Same       Verdict = "same"       // any change is too small to matter
	Unsure     Verdict = "unsure"
)

// Quantity is something that each run gives one value of.
type Quantity struct {
	Name           string `json:"name"`
	Unit           string `json:"unit"`
	HigherIsBetter bool   `json:"higher_is_better,omitempty"`
}

// PrintedUnit is the unit of a bare number that a program printed.
const PrintedUnit = "value"

// What is measured of any process.
var (
	WallTime            = Quantity{Name: "wall time", Unit: "sec"}
	CPUTime             = Quantity{Name: "CPU time", Unit: "sec"}
	PeakMemory          = Quantity{Name: "peak memory", Unit: "B"}
	VoluntarySwitches   = Quantity{Name: "voluntary OS switches", Unit: "switches"}
	InvoluntarySwitches = Quantity{Name: "involuntary OS switches", Unit: "switches"}
)

// Sample is a quantity's values under one variant.
type Sample struct {
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
	// Interval holds the median with 95% confidence. That takes six runs.
	Interval *Interval `json:"interval,omitempty"`
	// Runs are in the order measured, so in a paired trial the nth of each sample is from one round.
	Runs []float64 `json:"runs"`
}

// Interval is a confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Judgement says how a sample differs from its baseline.
type Judgement struct {
	Verdict Verdict `json:"verdict"`
	// Change is a fraction of the baseline: 0.1 is 10% more. A change from zero has none.
	Change *float64 `json:"change,omitempty"`
	// Interval holds the change with confidence 1 - Threshold. Too few runs give none.
	Interval *Interval `json:"interval,omitempty"`
	// P is not corrected. Threshold is: it is what P must not exceed to be significant.
	P         *float64 `json:"p,omitempty"`
	Threshold float64  `json:"threshold,omitempty"`
	// RunsNeeded is about how many runs of each would decide an unsure verdict.
	RunsNeeded int `json:"runs_needed,omitempty"`
}

// Result compares a quantity before and after.
type Result struct {
	Quantity
	Judgement
	Old Sample `json:"old,omitzero"`
	New Sample `json:"new,omitzero"`
	// Causes are what else got worse along with a regression.
	Causes []string `json:"causes,omitempty"`
	// Secondary holds what else the same runs measured. It explains, and decides nothing.
	Secondary []Result `json:"beside,omitempty"`
	// Finding is set, in place of the samples, when two diagnoses are compared.
	Finding *FindingChange `json:"finding,omitempty"`
}

// Stat is a choice of statistical test.
type Stat string

const (
	Rank  Stat = "rank" // signed-rank for pairs, Mann-Whitney otherwise
	Welch Stat = "welch"
)

// Method says how verdicts were reached.
type Method struct {
	Stat        Stat    `json:"stat"`
	Paired      bool    `json:"paired"`
	Alpha       float64 `json:"alpha"`
	MinChange   float64 `json:"min_change"`
	Comparisons int     `json:"comparisons"`
	// Threshold is alpha after the corrections for the comparisons and for interim checks.
	Threshold float64 `json:"threshold"`
	// MinRuns is the fewest runs of each side that can be significant at all.
	MinRuns int `json:"least_runs"`
	// These describe a trial, and are left out for files.
	Rounds  int     `json:"rounds,omitempty"`
	Warmup  int     `json:"warmup,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Stopped Stop    `json:"stopped,omitempty"`
}

// Stop says why a trial ended.
type Stop string

const (
	AllRuns     Stop = "runs"
	OutOfBudget Stop = "budget"
	Decided     Stop = "decided"
	Interrupted Stop = "interrupted"
)

// SettingResult measures one setting against the default.
type SettingResult struct {
	Setting Setting `json:"setting"`
	Result
	Method Method `json:"method"`
	// Summary says what came of it in a sentence, and Costs what the setting gives up.
	Summary string   `json:"summary"`
	Costs   []string `json:"costs"`
}
