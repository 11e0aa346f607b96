package report

import "slices"

// DiagnosisDocument is Header.Document in a Diagnosis.
const DiagnosisDocument = "diagnosis"

// Health is a diagnosis in one word.
type Health string

const (
	HasFindings  Health = "findings" // at least one is medium or high
	Healthy      Health = "healthy"
	Inconclusive Health = "inconclusive"
)

// Diagnosis is what one recording shows.
type Diagnosis struct {
	Header
	Target string `json:"target"`
	Health Health `json:"verdict"`
	Totals Totals `json:"totals"`
	Time   *Time  `json:"time,omitempty"`
	Cores  *Cores `json:"cores,omitempty"`
	// Requests has a row for each endpoint, the one with the most time first.
	Requests []Endpoint      `json:"requests,omitempty"`
	SetApart SetApart        `json:"requests_set_apart,omitzero"`
	Flagged  *FlaggedRequest `json:"flagged_request,omitempty"`
	CPU      *CPU            `json:"cpu,omitempty"`
	Findings []Finding       `json:"findings"`
	// Caveat is a clause that says why the run may not show the program's real work, as in "the program panicked".
	// A diagnosis with one is never healthy.
	Caveat string `json:"caveat,omitempty"`
	// Dump has the groups and the wait graph of goroutine dumps.
	Dump *Dump `json:"dump,omitempty"`
	// Timeline has one series for each thing that was followed over the run.
	Timeline []Series `json:"timeline,omitempty"`
	// Groups are the busiest of the program's goroutines, by where they were started.
	Groups []Group `json:"groups,omitempty"`
	// GroupsDropped counts the less busy ones that are not listed.
	GroupsDropped int `json:"groups_dropped,omitempty"`
	// Ignored holds the findings that the user set aside. They count for nothing.
	Ignored []Finding `json:"ignored,omitempty"`
	// Fine lists the kinds that were looked for and not found, and Unchecked
	// those that the recording could not rule out. Notes say why.
	Fine      []string `json:"fine"`
	Unchecked []string `json:"unchecked"`
	Notes     []string `json:"notes"`
	// Inputs is set if several recordings were diagnosed at once. Findings then has the worst of each ID.
	Inputs []Input `json:"inputs,omitempty"`
	// Root is the repository that holds the user's code, or else its module.
	Root string `json:"root,omitempty"`
	// Profile has the heaviest stacks of a trace. WholeProfile has all, and is too large to save.
	Profile      *Profile `json:"profile,omitempty"`
	WholeProfile *Profile `json:"-"`
}

// Reaches reports whether any finding is at least that severe.
func (d *Diagnosis) Reaches(level Severity) bool {
	return slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Severity.Rank() >= level.Rank() })
}

// Totals describe the traced run as a whole.
type Totals struct {
	Seconds    float64 `json:"seconds,omitempty"`
	GOMAXPROCS int     `json:"gomaxprocs,omitempty"`
	Goroutines int     `json:"goroutines,omitempty"`
	Switches   *int64  `json:"switches,omitempty"`
	// BusyProcs is the mean number of Ps that were running a goroutine.
	BusyProcs *float64 `json:"busy_procs,omitempty"`
	Threads   int      `json:"threads,omitempty"`
	// Samples is the number of records read from a scheduler log. It is left out for a trace.
	Samples int `json:"samples,omitempty"`
	// Dumped is the number of goroutines that were read, in all dumps together.
	Dumped int `json:"dumped,omitempty"`
	// CPULimit is the container's, in cores.
	CPULimit float64 `json:"cpu_limit,omitempty"`
}

// CPU says where the samples fell. The tracer's own are left out.
type CPU struct {
	Samples  int          `json:"samples"`
	Classes  []CPUClass   `json:"classes"`
	Packages []CPUPackage `json:"packages"`
}

// CPUClass is one of the parts that all samples are divided into.
type CPUClass struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

// CPUPackage counts a package with all that it calls, so shares overlap. For
// one of the user's own, which calls everything, it counts only their code.
type CPUPackage struct {
	Path  string  `json:"path"`
	Share float64 `json:"share"`
	// Caller is the user's line that leads there most often. For a package of
	// their own, which Own marks, it is the hottest line.
	Caller *Location `json:"caller,omitempty"`
	Own    bool      `json:"own,omitempty"`
	// Through is the dependency that makes the call on the user's behalf.
	Through string `json:"through,omitempty"`
}

// Group is the goroutines that one line started. Times are summed over them.
type Group struct {
	// Location is the go statement, or the outermost function of goroutines that are older than the trace.
	Location
	Count           int     `json:"count"`
	Ended           int     `json:"ended"`
	RunningSeconds  float64 `json:"running_seconds"`
	RunnableSeconds float64 `json:"runnable_seconds"`
	SyscallSeconds  float64 `json:"syscall_seconds"`
	BlockedSeconds  float64 `json:"blocked_seconds"`
	// Delay is their wait for a P after being started or woken.
	Delay *Delay `json:"delay,omitempty"`
}

// Delay summarises waits in a run queue.
type Delay struct {
	Count      int     `json:"count"`
	P50Seconds float64 `json:"p50_seconds"`
	P99Seconds float64 `json:"p99_seconds"`
	MaxSeconds float64 `json:"max_seconds"`
}

// Input is one of several recordings.
type Input struct {
	Target string `json:"target"`
	Health Health `json:"verdict"`
	Totals Totals `json:"totals"`
	// Findings are IDs, the worst first.
	Findings []string `json:"findings"`
	// Ignored are the IDs of those that the user set aside, which Health does not count.
	Ignored []string `json:"ignored,omitempty"`
}
