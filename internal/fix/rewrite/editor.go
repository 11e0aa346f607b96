package rewrite

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

// editor collects the edits of one option.
type editor struct {
	*flow.Program
	edits []patch.Edit
}

func (e *editor) replace(node ast.Node, text string) {
	e.edits = append(e.edits, patch.Edit{
		Source: e.FileAt(node.Pos()).Source, Start: e.Position(node.Pos()).Offset, End: e.Position(node.End()).Offset,
		Text: text,
	})
}

func (e *editor) insert(at token.Pos, text string) { e.replace(span{at, at}, text) }

// before adds statements ahead of one that is in a block.
func (e *editor) before(statement ast.Node, text string) {
	e.insert(statement.Pos(), e.indented(statement, text+"\n"))
}

// after adds statements behind one that is in a block, and behind the comment that ends its line.
func (e *editor) after(statement ast.Node, text string) {
	at := statement.End()
	rest, _, _ := bytes.Cut(e.FileAt(at).Text[e.Position(at).Offset:], []byte("\n"))
	if bytes.HasPrefix(bytes.TrimSpace(rest), []byte("//")) {
		at += token.Pos(len(bytes.TrimRight(rest, "\r")))
	}
	e.insert(at, e.indented(statement, "\n"+text))
}

func (e *editor) indented(like ast.Node, text string) string {
	start := e.Position(like.Pos())
	line := e.FileAt(like.Pos()).Text[start.Offset-start.Column+1 : start.Offset]
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	return strings.ReplaceAll(text, "\n", "\n"+string(indent))
}

// declare adds a declaration at the end of the file that holds node.
func (e *editor) declare(node ast.Node, text string) {
	e.insert(e.FileAt(node.Pos()).Syntax.FileEnd, "\n"+text+"\n")
}

// addField adds to a literal whose elements have keys.
func (e *editor) addField(literal *ast.CompositeLit, name, value string) {
	field := name + ": " + value
	if len(literal.Elts) == 0 {
		e.insert(literal.Lbrace+1, field)
		return
	}
	last := literal.Elts[len(literal.Elts)-1]
	if e.Position(last.End()).Line == e.Position(literal.Rbrace).Line {
		e.insert(last.End(), ", "+field)
		return
	}
	e.insert(literal.Rbrace, e.indented(span{literal.Rbrace, literal.End()}, "\t"+field+",\n"))
}

// setField adds to a literal, or else sets the field of a variable after the statement that assigns to that.
func (e *editor) setField(holder ast.Expr, name, value string) {
	if literal, ok := holder.(*ast.CompositeLit); ok {
		e.addField(literal, name, value)
		return
	}
	statement := e.Parent(holder).(*ast.AssignStmt)
	e.after(withErrorCheck(e.Program, statement), fmt.Sprintf("%s.%s = %s", e.Text(holder), name, value))
}

// withErrorCheck returns the statement after `x, err := f()` if that is an if, or else the assignment itself.
func withErrorCheck(p *flow.Program, statement *ast.AssignStmt) ast.Stmt {
	if check, ok := following(p, statement).(*ast.IfStmt); ok && len(statement.Lhs) > 1 {
		return check
	}
	return statement
}

// use spells a name from a standard package, such as "bufio.NewWriter", at a node, and imports the package if need be.
func (e *editor) use(at ast.Node, importPath, name string) string {
	file := e.FileAt(at.Pos())
	for _, spec := range file.Syntax.Imports {
		imported := file.Package.TypesInfo.PkgNameOf(spec)
		if imported != nil && imported.Imported().Path() == importPath && lookUp(e.Program, at, imported.Name()) == imported {
			return imported.Name() + "." + name
		}
	}
	local, spec := path.Base(importPath), strconv.Quote(importPath)
	if lookUp(e.Program, at, local) != nil {
		local = "std" + local
		spec = local + " " + spec
	}
	e.edits = append(e.edits, patch.Edit{Source: file.Source, Import: spec})
	return local + "." + name
}

// lookUp finds what a name means at a node.
func lookUp(p *flow.Program, at ast.Node, name string) types.Object {
	_, object := p.FileAt(at.Pos()).Package.Types.Scope().Innermost(at.Pos()).LookupParent(name, at.Pos())
	return object
}

// freshName returns a name that the declaration around a node neither has nor can see.
func freshName(p *flow.Program, at ast.Node, wanted string) string {
	name := wanted
	isIt := func(other *ast.Ident) bool { return other.Name == name }
	for n := 2; lookUp(p, at, name) != nil || flow.Has(declarationAround(p, at), isIt); n++ {
		name = fmt.Sprint(wanted, n)
	}
	return name
}

func declarationAround(p *flow.Program, node ast.Node) ast.Node {
	for p.Parent(p.Parent(node)) != nil {
		node = p.Parent(node)
	}
	return node
}

// statements is what a block or a clause holds, and nil for any other node.
func statements(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}

// statementAround returns the innermost statement that holds node and can have another put beside it, or nil.
func statementAround(p *flow.Program, node ast.Node) ast.Stmt {
	for ; node != nil; node = p.Parent(node) {
		switch statement := node.(type) {
		case *ast.CaseClause, *ast.CommClause:
		case ast.Stmt:
			if slices.Contains(statements(p.Parent(node)), statement) {
				return statement
			}
		}
	}
	return nil
}

// hasGoto reports whether a new declaration in node's function might be jumped over.
func hasGoto(p *flow.Program, node ast.Node) bool {
	return flow.Has(declarationAround(p, node), func(branch *ast.BranchStmt) bool { return branch.Tok == token.GOTO })
}

// fieldValue is what a literal with keys gives a field, or nil.
func fieldValue(literal *ast.CompositeLit, name string) ast.Expr {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}

// typeName spells the type of e without a pointer, as "net/http.Client".
func typeName(p *flow.Program, e ast.Expr) string {
	t := types.Unalias(p.Info.TypeOf(e))
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	return types.TypeString(t, nil)
}

// place is "main.go:42".
func place(p *flow.Program, node ast.Node) string {
	at := p.Position(node.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

// newChange starts a change at a node. Its ID counts lines from the start of the node's declaration.
func newChange(p *flow.Program, sort report.FixSort, node ast.Node, subject string) Change {
	at, declaration := p.Position(node.Pos()), declarationAround(p, node)
	line, _, _ := bytes.Cut(p.FileAt(node.Pos()).Text[at.Offset-at.Column+1:], []byte("\n"))
	owner := ""
	for name := range flow.Inside[*ast.Ident](declaration) {
		owner = name.Name
		break
	}
	if function, ok := declaration.(*ast.FuncDecl); ok {
		owner = p.Object(function.Name).(*types.Func).FullName()
	}
	lineInDeclaration := at.Line - p.Position(declaration.Pos()).Line
	return Change{
		Sort: sort, Subject: subject,
		ID: fmt.Sprintf("%s %s %s+%d:%d %s", sort, at.Filename, owner, lineInDeclaration, at.Column, subject),
		At: report.Location{File: at.Filename, Line: at.Line, Source: string(bytes.TrimSpace(line))},
	}
}
