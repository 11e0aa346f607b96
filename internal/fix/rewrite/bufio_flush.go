package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// flush spells a Flush whose error is handled as the function around at handles others: returned, or else
// fatal as they are, or else printed. Cleanup, if there is any, comes before a return.
func (e *editor) flush(buffer string, at ast.Node, cleanup string) string {
	function := e.Function(at)
	if zeros, ok := e.zerosBeforeError(function); ok {
		handler := cleanup + "\n\treturn " + strings.Join(append(zeros, "err"), ", ")
		return checkedFlush(buffer, "err", strings.TrimSpace(handler))
	}
	if failure, fatal := e.fatalHandler(function, at); fatal != nil {
		return checkedFlush(buffer, failure.Name(), e.Text(fatal))
	}
	return e.flushOrSay(buffer, at)
}

// flushOrSay spells a Flush whose error is printed.
func (e *editor) flushOrSay(buffer string, at ast.Node) string {
	say := fmt.Sprintf(`%s(%s, "flush:", err)`, e.use(at, "fmt", "Fprintln"), e.use(at, "os", "Stderr"))
	return checkedFlush(buffer, "err", say)
}

func checkedFlush(buffer, name, handler string) string {
	return fmt.Sprintf("if %s := %s.Flush(); %[1]s != nil {\n\t%[3]s\n}", name, buffer, handler)
}

// zerosBeforeError spells the other results of a function whose last is an error.
func (e *editor) zerosBeforeError(function ast.Node) (zeros []string, ok bool) {
	signature, _ := flow.Parts(function)
	if signature.Results == nil {
		return nil, false
	}
	for _, field := range signature.Results.List {
		ok = typeName(e.Program, field.Type) == "error"
		for range max(len(field.Names), 1) {
			zeros = append(zeros, e.zero(field.Type))
		}
	}
	return zeros[:max(len(zeros)-1, 0)], ok
}

func (e *editor) zero(spelled ast.Expr) string {
	t := e.Info.TypeOf(spelled)
	if _, ok := t.(*types.TypeParam); ok {
		return "*new(" + e.Text(spelled) + ")"
	}
	switch t := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return e.Text(spelled) + "{}"
	case *types.Basic:
		switch {
		case t.Info()&types.IsBoolean != 0:
			return "false"
		case t.Info()&types.IsString != 0:
			return `""`
		case t.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}

// fatalHandler finds a statement such as log.Fatal(err), with no other argument, that can be repeated at a node.
func (e *editor) fatalHandler(function, at ast.Node) (failure types.Object, fatal ast.Stmt) {
	for check := range flow.Inside[*ast.IfStmt](function) {
		failure := checkedError(e.Program, check)
		if failure == nil || len(check.Body.List) != 1 || !exits(e.Program, check.Body.List[0]) {
			continue
		}
		call := check.Body.List[0].(*ast.ExprStmt).X.(*ast.CallExpr)
		if len(call.Args) == 1 && is[*ast.Ident](call.Args[0]) && e.Object(call.Args[0]) == failure &&
			e.inScope(call.Fun, at) {
			return failure, check.Body.List[0]
		}
	}
	return nil, nil
}

// deferFlush flushes when the function around a statement ends. If that returns an error,
// its results get names, so that a failed flush is returned when nothing else has failed.
func (e *editor) deferFlush(buffer string, before ast.Stmt) {
	function := e.Function(before)
	signature, _ := flow.Parts(function)
	flush := e.flush(buffer, before, "")
	if _, returnsError := e.zerosBeforeError(function); returnsError {
		flush = e.flushInto(buffer, before, e.nameErrorResult(signature.Results, before))
	}
	e.before(before, "defer func() {\n\t"+strings.ReplaceAll(flush, "\n", "\n\t")+"\n}()")
}

// flushInto spells a flush whose error goes to a variable, unless that has one already.
func (e *editor) flushInto(buffer string, at ast.Stmt, variable string) string {
	failure := freshName(e.Program, at, "flushErr")
	return fmt.Sprintf("if %s := %s.Flush(); %s == nil {\n\t%[3]s = %[1]s\n}", failure, buffer, variable)
}

func (e *editor) nameErrorResult(results *ast.FieldList, in ast.Node) string {
	last, name := results.List[len(results.List)-1], freshName(e.Program, in, "failure")
	if len(last.Names) > 0 {
		declared := last.Names[len(last.Names)-1]
		if declared.Name != "_" {
			return declared.Name
		}
		e.replace(declared, name)
		return name
	}
	var named []string
	for _, field := range results.List[:len(results.List)-1] {
		named = append(named, "_ "+e.Text(field.Type))
	}
	e.replace(results, "("+strings.Join(append(named, name+" error"), ", ")+")")
	return name
}
