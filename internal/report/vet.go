package report

// VetDocument is Header.Document in a Vet.
const VetDocument = "vet"

// Vet is what the passes found in some packages' source.
type Vet struct {
	Header
	// Target is the package patterns, separated by spaces.
	Target string `json:"target"`
	// Root is the repository that vet ran in, or else the module or the working
	// directory. Files have absolute paths, and are best shown relative to it.
	Root string `json:"root"`
	// Packages counts those that were checked.
	Packages int          `json:"packages"`
	Passes   []VetPass    `json:"passes"`
	Findings []VetFinding `json:"findings"`
	// Fixed holds the findings that --fix fixed, with their places before the change.
	Fixed []VetFinding `json:"fixed"`
	// Errors say why some packages could not be checked.
	Errors []string `json:"errors"`
	Notes  []string `json:"notes"`
}

// VetPass describes a kind of VetFinding.
type VetPass struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Help is paragraphs of plain text, in which code is indented by a tab.
	Help string `json:"help"`
}

// VetFinding is one problem in source. It has no cost, since nothing ran.
type VetFinding struct {
	// ID is the pass and the function, so it survives edits that move lines.
	// Further findings in one function end in "#2" and so on.
	ID       string    `json:"id"`
	Kind     string    `json:"kind"` // the name of the pass
	Severity Severity  `json:"severity"`
	Summary  string    `json:"summary"`
	Location Location  `json:"location"`
	Region   Region    `json:"region"`
	Related  []Related `json:"related"`
	Fix      string    `json:"fix"`
	// Change is what --fix would do. Only some findings have a safe one.
	Change *Change `json:"change,omitempty"`
}

// Region is a stretch of a file. Lines and columns count from 1, columns in
// Unicode code points, and the end is just after the last character.
type Region struct {
	Line      int `json:"line"`
	Column    int `json:"column,omitempty"`
	EndLine   int `json:"end_line"`
	EndColumn int `json:"end_column,omitempty"`
}

// Change is a set of edits to the file of a finding.
type Change struct {
	Summary string `json:"summary"`
	Edits   []Edit `json:"edits"`
}

// Edit replaces a region, which is also given in bytes, with Text.
type Edit struct {
	Region Region `json:"region"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	Text   string `json:"text"`
}
