package rewrite

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

// helperDepth is how many calls may lie between a finding's line and the code that it stands for.
const helperDepth = 3

// span is a stretch of one file.
type span struct{ from, to token.Pos }

func (s span) Pos() token.Pos { return s.from }
func (s span) End() token.Pos { return s.to }

func (s span) touches(node ast.Node) bool { return node.Pos() < s.to && s.from < node.End() }

// header is a statement up to the brace of its body.
func header(statement ast.Node, body *ast.BlockStmt) span {
	return span{statement.Pos(), body.Lbrace + 1}
}

// focus says where to look, in widening steps: the finding's lines; the statements, loops and helpers
// that they run; and the libraries that they call.
func focus(p *flow.Program, finding report.Finding) [][]span {
	var lines, near, libraries []span
	for _, at := range locations(finding) {
		line, file := lineAt(p, at)
		if file == nil {
			continue
		}
		lines = append(lines, line)
		for _, statement := range statementsOn(file, line) {
			near = append(near, span{statement.Pos(), statement.End()})
			for _, helper := range p.Reached(statement, helperDepth) {
				near = append(near, span{helper.Pos(), helper.End()})
				libraries = append(libraries, libraryAround(p, helper)...)
			}
			if loop := p.Loop(statement); loop != nil {
				near = append(near, span{loop.Pos(), loop.End()})
			}
		}
	}
	return [][]span{lines, near, libraries}
}

func locations(finding report.Finding) []report.Location {
	all := []report.Location{finding.Location}
	for _, related := range finding.Related {
		all = append(all, related.Location)
	}
	for _, link := range finding.Chain {
		all = append(all, link.Location)
	}
	return all
}

// lineAt returns no file for a line that is not in followed code.
func lineAt(p *flow.Program, at report.Location) (span, *flow.File) {
	name, err := filepath.Abs(at.File)
	for _, file := range p.Files {
		lines := p.Fset.File(file.Syntax.FileStart)
		if err != nil || file.Name != name || at.Line < 1 || at.Line > lines.LineCount() {
			continue
		}
		if at.Line == lines.LineCount() {
			return span{lines.LineStart(at.Line), file.Syntax.FileEnd}, file
		}
		return span{lines.LineStart(at.Line), lines.LineStart(at.Line + 1)}, file
	}
	return span{}, nil
}

func statementsOn(file *flow.File, line span) (statements []ast.Stmt) {
	for statement := range flow.Inside[ast.Stmt](file.Syntax) {
		if line.from <= statement.Pos() && statement.Pos() < line.to {
			statements = append(statements, statement)
		}
	}
	return statements
}

// libraryAround is the files of the library that holds a function, or nothing if the function is the user's.
func libraryAround(p *flow.Program, function ast.Node) (files []span) {
	home := p.FileAt(function.Pos())
	for _, file := range p.Files {
		module := file.Package.Module
		if !home.Editable && !file.Editable && module != nil && home.Package.Module != nil &&
			module.Path == home.Package.Module.Path {
			files = append(files, span{file.Syntax.FileStart, file.Syntax.FileEnd})
		}
	}
	return files
}

// Libraries lists the modules that a finding's lines are in or call. A limit or a timer may be there,
// with its value in the user's code.
func Libraries(p *flow.Program, finding report.Finding) (dirs []string) {
	for _, at := range locations(finding) {
		dirs = append(dirs, p.LibraryAt(at.File))
		line, file := lineAt(p, at)
		if file == nil {
			continue
		}
		for call := range flow.Inside[*ast.CallExpr](file.Syntax) {
			if called := p.Called(call); called != nil && line.touches(call.Fun) {
				dirs = append(dirs, p.LibraryOf(called))
			}
		}
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return dir == "" })
}
