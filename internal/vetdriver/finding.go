package vetdriver

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/schedscope/schedscope/internal/report"
)

// sources keeps each file as it was parsed, so that places and edits fit the text.
type sources struct {
	fset *token.FileSet
	mu   sync.Mutex // files are parsed in parallel
	text map[string][]byte
}

func newSources() *sources { return &sources{fset: token.NewFileSet(), text: map[string][]byte{}} }

func (s *sources) parse(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
	s.mu.Lock()
	s.text[name] = text
	s.mu.Unlock()
	return parser.ParseFile(fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
}

func (s *sources) finding(action *checker.Action, d analysis.Diagnostic) report.VetFinding {
	problem, advice, _ := strings.Cut(d.Message, "; ")
	f := report.VetFinding{
		Kind:     cmp.Or(d.Category, action.Analyzer.Name),
		Severity: report.Medium, // without a run, nobody knows that it is worth more than an experiment
		Summary:  sentence(problem),
		Fix:      sentence(advice),
		Location: s.location(action.Package, d.Pos),
		Region:   s.region(d.Pos, d.End),
		Related:  []report.Related{},
	}
	if f.Kind == "ignore" {
		f.Severity = report.Low
	}
	f.ID = f.Kind + ":" + cmp.Or(f.Location.Function, action.Package.PkgPath)
	for _, related := range d.Related {
		f.Related = append(f.Related,
			report.Related{Role: related.Message, Location: s.location(action.Package, related.Pos)})
	}
	// Under a //line comment, the finding's file is not the one that the edits are for.
	if len(d.SuggestedFixes) > 0 && s.fset.Position(d.Pos) == s.fset.PositionFor(d.Pos, false) {
		f.Change = s.change(d.SuggestedFixes[0], s.text[f.Location.File])
	}
	return f
}

func (s *sources) change(fix analysis.SuggestedFix, file []byte) *report.Change {
	change := &report.Change{Summary: sentence(fix.Message)}
	for _, edit := range fix.TextEdits {
		text := string(edit.NewText)
		if bytes.Contains(file, []byte("\r\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		change.Edits = append(change.Edits, report.Edit{
			Region: s.region(edit.Pos, edit.End),
			Offset: s.fset.Position(edit.Pos).Offset, Length: int(edit.End - edit.Pos), Text: text,
		})
	}
	return change
}

func (s *sources) location(pkg *packages.Package, pos token.Pos) report.Location {
	at := s.fset.Position(pos)
	return report.Location{
		File: at.Filename, Line: at.Line, Function: functionAt(pkg, pos), Source: strings.TrimSpace(s.line(at)),
	}
}

func (s *sources) region(pos, end token.Pos) report.Region {
	from, to := s.fset.Position(pos), s.fset.Position(end)
	return report.Region{Line: from.Line, Column: s.column(from), EndLine: to.Line, EndColumn: s.column(to)}
}

// column counts characters, where a position counts bytes. It is 0 if unknown.
func (s *sources) column(at token.Position) int {
	line := s.line(at)
	if at.Column < 1 || at.Column > len(line)+1 {
		return 0
	}
	return 1 + utf8.RuneCountInString(line[:at.Column-1])
}

func (s *sources) line(at token.Position) string {
	text, parsed := s.text[at.Filename]
	if !parsed && strings.HasSuffix(at.Filename, ".go") { // the original of what cgo rewrote
		text, _ = os.ReadFile(at.Filename) // without it, a finding only lacks its source line
	}
	if lines := bytes.SplitN(text, []byte("\n"), at.Line+1); at.Line >= 1 && at.Line <= len(lines) {
		return string(lines[at.Line-1])
	}
	return ""
}

// functionAt names the declared function around pos as a stack trace would.
func functionAt(pkg *packages.Package, pos token.Pos) string {
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			function, ok := decl.(*ast.FuncDecl)
			if !ok || pos < function.Pos() || pos >= function.End() {
				continue
			}
			path := pkg.PkgPath
			if pkg.Name == "main" {
				path = "main"
			}
			if function.Recv == nil {
				return path + "." + function.Name.Name
			}
			receiver, _, _ := strings.Cut(types.ExprString(function.Recv.List[0].Type), "[")
			if strings.HasPrefix(receiver, "*") {
				receiver = "(" + receiver + ")"
			}
			return path + "." + receiver + "." + function.Name.Name
		}
	}
	return ""
}

// inOrder sorts findings by place, and makes their IDs distinct.
func inOrder(findings []report.VetFinding) []report.VetFinding {
	slices.SortFunc(findings, func(a, b report.VetFinding) int {
		return cmp.Or(cmp.Compare(a.Location.File, b.Location.File), a.Region.Line-b.Region.Line,
			a.Region.Column-b.Region.Column, cmp.Compare(a.Kind, b.Kind))
	})
	seen := map[string]int{}
	for i, f := range findings {
		if seen[f.ID]++; seen[f.ID] > 1 {
			findings[i].ID = fmt.Sprintf("%s#%d", f.ID, seen[f.ID])
		}
	}
	return append([]report.VetFinding{}, findings...)
}

// sentence turns a clause in go vet's style into a sentence. A name such as time.After keeps its case.
func sentence(clause string) string {
	if first, _, _ := strings.Cut(clause, " "); first != "" && !strings.Contains(first, ".") {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	return strings.TrimSuffix(clause, ".") + "."
}
