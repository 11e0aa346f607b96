package rewrite

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

// diagnostics runs one of vet's passes on the user's packages.
func diagnostics(p *flow.Program, pass *analysis.Analyzer) (found []analysis.Diagnostic) {
	var own []*packages.Package
	for _, file := range p.Files {
		if file.Editable && (len(own) == 0 || own[len(own)-1] != file.Package) {
			own = append(own, file.Package)
		}
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{pass}, own, nil)
	if err != nil { // only for a pass that is not valid
		return nil
	}
	for _, action := range graph.Roots {
		for _, diagnostic := range action.Diagnostics {
			if p.Editable(span{diagnostic.Pos, diagnostic.End}) {
				found = append(found, diagnostic)
			}
		}
	}
	return found
}

// suggested is the edits of a diagnostic's fix, or nil if it has none.
func suggested(p *flow.Program, diagnostic analysis.Diagnostic) []patch.Edit {
	if len(diagnostic.SuggestedFixes) == 0 {
		return nil
	}
	e := &editor{Program: p}
	for _, edit := range diagnostic.SuggestedFixes[0].TextEdits {
		e.replace(span{edit.Pos, edit.End}, string(edit.NewText))
	}
	return e.edits
}

// loopAt returns the loop whose header a diagnostic covers, or nil.
func loopAt(p *flow.Program, diagnostic analysis.Diagnostic) *ast.ForStmt {
	for loop := range flow.Inside[*ast.ForStmt](p.FileAt(diagnostic.Pos).Syntax) {
		if loop.Pos() == diagnostic.Pos {
			return loop
		}
	}
	return nil
}
