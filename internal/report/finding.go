package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Severity says what a finding deserves.
type Severity string

const (
	Low    Severity = "low"    // for information
	Medium Severity = "medium" // worth an experiment
	High   Severity = "high"   // worth changing the code for today
)

// Rank orders severities, and is negative for a word that is none.
func (s Severity) Rank() int { return slices.Index([]Severity{Low, Medium, High}, s) }

// Serious reports whether the severity decides the verdict.
func (s Severity) Serious() bool { return s.Rank() >= Medium.Rank() }

// Finding is one cause of lost time.
type Finding struct {
	// ID is the kind and the function, so it survives edits that move lines.
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Severity Severity  `json:"severity"`
	Cost     Cost      `json:"cost"`
	Gain     *Gain     `json:"gain,omitempty"`
	Summary  string    `json:"summary"`
	Location Location  `json:"location,omitzero"`
	Related  []Related `json:"related"`
	Evidence []string  `json:"evidence"`
	// Chain says who waits for whom: each link waits for the next, unless the finding is Unlinked.
	Chain []Link `json:"chain,omitempty"`
	// Linked is set if the finding comes from a dump's wait graph, which links the goroutines of a deadlock too.
	Linked bool `json:"linked,omitempty"`
	// When follows what the finding is about over the run. Its name says what it counts.
	When *Series `json:"when,omitempty"`
	Fix  string  `json:"fix"`
	// Endpoints names the requests that it slows.
	Endpoints []string `json:"endpoints,omitempty"`
	// FormerIDs are the IDs under which earlier releases reported the same problem.
	FormerIDs []string `json:"former_ids,omitempty"`
	// SeenIn counts the inputs that have this finding, if there were several.
	SeenIn int `json:"seen_in,omitempty"`
	// Try is the environment of an experiment that needs no change to the code.
	Try map[string]string `json:"try,omitempty"`
	// Verified is what came of Try in untraced runs.
	Verified *SettingResult `json:"verified,omitempty"`
}

// closureSuffix matches the compiler's numbering, which changes when a closure is added above.
var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+|-fm|\[\.\.\.\])+$`)

// FindingID names a kind of finding in a function, which may be "".
func FindingID(kind, function string) string {
	return kind + ":" + DeclaredFunction(cmp.Or(function, "process"))
}

// DeclaredFunction returns a function's symbol, or for a closure that of the function around it.
func DeclaredFunction(symbol string) string { return closureSuffix.ReplaceAllString(symbol, "") }

// Matches reports whether name is the finding's ID or its kind, now or in an earlier release.
func (f Finding) Matches(name string) bool {
	return name == f.ID || name == f.Kind || slices.ContainsFunc(f.FormerIDs, func(id string) bool {
		return name == id || strings.HasPrefix(id, name+":")
	})
}

// Unlinked reports whether Chain only lists where goroutines are stuck. In a
// deadlock nobody is woken, so a trace can't show whom each one waits for.
func (f Finding) Unlinked() bool { return f.Kind == "deadlock" && !f.Linked }

// Location is a line of source.
type Location struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Function string `json:"function,omitempty"`
	Source   string `json:"source,omitempty"`
}

// Related is another line that takes part in a finding.
type Related struct {
	Role string `json:"role"`
	Location
}

// Link is one step of a blocking chain.
type Link struct {
	Location
	// Does is what the goroutines do there, as in "16 wait for a lock".
	Does string `json:"does"`
	// BackTo closes a cycle: it is the earlier link, counted from 1, that the last one waits for.
	BackTo int `json:"back_to,omitempty"`
}
