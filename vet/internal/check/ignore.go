package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

const (
	directivePrefix = "//schedscope:ignore"
	// directivesName is also the category of each pass's reports on directives.
	directivesName = "ignore"
)

// A directive is one "//schedscope:ignore PASS reason".
type directive struct {
	comment   *ast.Comment
	pass      string
	hasReason bool
	line      int // the line that it speaks of
}

func (d directive) report(pass *analysis.Pass, message string) {
	pass.Report(analysis.Diagnostic{Pos: d.comment.Pos(), End: d.comment.End(), Category: directivesName, Message: message})
}

func directives(fset *token.FileSet, file *ast.File) (all []directive) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if words[0] != directivePrefix {
				continue
			}
			d := directive{comment: comment, hasReason: len(words) > 2, line: fset.Position(comment.Pos()).Line}
			if len(words) > 1 {
				d.pass = words[1]
			}
			if !followsCode(fset, file, comment) {
				d.line = fset.Position(group.End()).Line + 1
			}
			all = append(all, d)
		}
	}
	return all
}

func followsCode(fset *token.FileSet, file *ast.File, comment *ast.Comment) bool {
	lines := fset.File(comment.Pos())
	start := lines.LineStart(lines.PositionFor(comment.Pos(), false).Line)
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.Comment, *ast.CommentGroup:
		default:
			if start <= node.Pos() && node.Pos() < comment.Pos() || start < node.End() && node.End() <= comment.Pos() {
				return true
			}
		}
	}
	return false
}

// Directives returns the pass that reports the directives that none of passes will read.
func Directives(passes []*analysis.Analyzer) *analysis.Analyzer {
	var names []string
	for _, pass := range passes {
		names = append(names, pass.Name)
	}
	return &analysis.Analyzer{
		Name: directivesName,
		Doc: "reports a " + directivePrefix + " comment that silences nothing.\n\n" +
			"The comment names a pass and gives a reason. It stands at the end of the line that is reported, " +
			"or just above it.",
		Run: func(pass *analysis.Pass) (any, error) {
			for _, file := range pass.Files {
				for _, d := range directives(pass.Fset, file) {
					if editable(file) && !slices.Contains(names, d.pass) {
						d.report(pass, fmt.Sprintf("this comment silences nothing, because there is no pass %q; "+
							"name one of %s, then give a reason", d.pass, strings.Join(names, ", ")))
					}
				}
			}
			return nil, nil
		},
	}
}
