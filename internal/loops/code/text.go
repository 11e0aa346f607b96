package code

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// Text returns the source from pos to end, with LF line endings. It is "" if the file can't be read.
func (p *Package) Text(pos, end token.Pos) string {
	from, to := p.Fset.PositionFor(pos, false), p.Fset.PositionFor(end, false)
	text, err := p.ReadFile(from.Filename)
	if err != nil || to.Offset > len(text) {
		return ""
	}
	return strings.ReplaceAll(string(text[from.Offset:to.Offset]), "\r\n", "\n")
}

// Indent returns the white space that starts the line of pos.
func (p *Package) Indent(pos token.Pos) string {
	line := p.Text(p.Fset.File(pos).LineStart(p.Line(pos)), pos)
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Comments returns the comments that start between pos and end, which are in one file.
func (p *Package) Comments(pos, end token.Pos) []*ast.Comment {
	var comments []*ast.Comment
	for _, file := range p.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if pos <= comment.Pos() && comment.Pos() < end {
					comments = append(comments, comment)
				}
			}
		}
	}
	return comments
}

// AboveComments returns the start of the comments that stand directly above a statement, or else its own.
func (p *Package) AboveComments(stmt ast.Node) token.Pos {
	pos := stmt.Pos()
	file := p.Fset.File(pos)
	for _, comment := range slices.Backward(p.Comments(file.Pos(0), pos)) {
		startsLine := strings.TrimSpace(p.Text(file.LineStart(p.Line(comment.Pos())), comment.Pos())) == ""
		adjacent := strings.TrimSpace(p.Text(comment.End(), pos)) == "" && p.Line(comment.End())+1 >= p.Line(pos)
		if !startsLine || !adjacent {
			break
		}
		pos = comment.Pos()
	}
	return pos
}
