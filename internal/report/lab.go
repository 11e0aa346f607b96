package report

// LabDocument is Header.Document in a Lab.
const LabDocument = "lab"

// Lab is what scheduling costs on one machine, and which claims about that hold there.
type Lab struct {
	Header
	Machine     Machine         `json:"machine"`
	Quick       bool            `json:"quick,omitempty"`
	Seconds     float64         `json:"seconds"`
	Interrupted bool            `json:"interrupted,omitempty"`
	Experiments []LabExperiment `json:"experiments"`
	Notes       []string        `json:"notes"`
}

// Machine is where the lab ran.
type Machine struct {
	CPU        string  `json:"cpu,omitempty"`
	Cores      int     `json:"cores"`
	GOMAXPROCS int     `json:"gomaxprocs"`
	CPULimit   float64 `json:"cpu_limit,omitempty"` // the container's, in cores
	OS         string  `json:"os"`
	Arch       string  `json:"arch"`
	Kernel     string  `json:"kernel,omitempty"`
	Go         string  `json:"go"`
	// Busy says that other work took enough of the CPU to bend the figures. A note says how much.
	Busy bool `json:"busy,omitempty"`
}

// ClaimStatus says what a run made of a claim.
type ClaimStatus string

const (
	ClaimHolds        ClaimStatus = "holds"
	ClaimDoesNotHold  ClaimStatus = "does-not-hold"
	ClaimInconclusive ClaimStatus = "inconclusive"
	ClaimSkipped      ClaimStatus = "skipped"
)

// LabExperiment is one claim and the measurements that test it.
type LabExperiment struct {
	Name     string      `json:"name"`
	Question string      `json:"question"`
	Claim    string      `json:"claim"`
	Status   ClaimStatus `json:"verdict"`
	// Reason says why the verdict is skipped or inconclusive.
	Reason   string    `json:"reason,omitempty"`
	Evidence *Evidence `json:"evidence,omitempty"`
	Rows     []LabRow  `json:"rows"`
	// Remarks are sentences worked out from the rows, such as where two curves cross.
	Remarks []string `json:"remarks"`
	Advice  string   `json:"advice,omitempty"`
	Rounds  int      `json:"rounds,omitempty"`
	Seconds float64  `json:"seconds,omitempty"`
}

// Units of the lab's figures, beside "sec", "B" and the names of things counted.
const (
	RatioUnit = "ratio"
	ShareUnit = "share" // 1 is all of it, or one whole core
)

// Evidence is the one figure that a claim is judged by. Exactly one of its bounds is set.
type Evidence struct {
	// Quantity says what the figure is of, as in "one switch: locked threads ÷ Gosched".
	Quantity string  `json:"quantity,omitempty"`
	Unit     string  `json:"unit"`
	Value    float64 `json:"value"`
	// Interval holds the figure with the given confidence. Too few rounds give none.
	Interval   *Interval `json:"interval,omitempty"`
	Confidence float64   `json:"confidence"`
	AtLeast    *float64  `json:"at_least,omitempty"`
	AtMost     *float64  `json:"at_most,omitempty"`
}

// LabRow is one variant. Neighbouring rows with one Measure have one unit, and make a table.
type LabRow struct {
	Name           string `json:"name"`
	Measure        string `json:"measure"`
	Unit           string `json:"unit"`
	HigherIsBetter bool   `json:"higher_is_better,omitempty"`
	// Sample is nil if the variant was skipped, and Skipped then says why.
	*Sample
	Skipped string `json:"skipped,omitempty"`
	// Secondary holds what else the same runs measured, or a model predicts for them.
	Secondary []LabFigure `json:"beside,omitempty"`
}

// LabFigure is a further column of a row.
type LabFigure struct {
	Quantity
	Sample
}
