package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// fieldBuffer is a buffer that is kept in a struct, beside the field that holds its stream.
type fieldBuffer struct {
	*flow.Program
	field *types.Var
	way   direction
	// The field's uses: those that set it, those that go through the buffer, and those that need a flush first.
	sets, through, flushes []ast.Expr
	// wrapped are the other writing uses of what it is set to, such as an encoder's that is kept beside it.
	wrapped []ast.Expr
	// bursts are the code after which it is flushed, if closing is not enough.
	bursts []*region
}

// planField is for a stream that outlives the calls that use it. Earlier is why it could not be buffered in one function.
func planField(p *flow.Program, trail []ast.Expr, way direction, earlier error) (*buffering, error) {
	for _, use := range trail {
		field := fieldOf(p, use)
		if field == nil || field.Embedded() || field.Exported() && field.Pkg().Name() != "main" {
			continue
		}
		if name := p.Declaration(field); name == nil || !p.Editable(name) {
			continue
		}
		b := &fieldBuffer{Program: p, field: field, way: way}
		if err := b.check(); err != nil {
			return nil, err
		}
		found := &buffering{at: use, edit: b.edit}
		if len(b.bursts) > 0 {
			found.caveat = writesLater
		} else if way == writing {
			found.caveat = "What is written reaches its destination later, " +
				"and is lost if the program ends without closing " + field.Name() + "."
		}
		return found, nil
	}
	return nil, earlier
}

// fieldOf returns the field that a use is, or that its variable is put in. It is nil if there is none.
func fieldOf(p *flow.Program, use ast.Expr) *types.Var {
	v, ok := p.Object(use).(*types.Var)
	if !ok || v.IsField() {
		return v
	}
	for _, other := range usesIn(p, p.Function(use), use) {
		if pair, ok := p.Parent(other).(*ast.KeyValueExpr); ok && other != use {
			if field, ok := p.Object(pair.Key).(*types.Var); ok && field.IsField() {
				return field
			}
		}
	}
	return nil
}

func (b *fieldBuffer) check() error {
	for _, use := range b.Uses(b.field) {
		if err := b.sort(use); err != nil {
			return err
		}
	}
	for literal := range flow.All[*ast.CompositeLit](b.Program) {
		fields := b.Struct(literal)
		if fields != nil && !flow.Keyed(literal) && slices.Contains(slices.Collect(fields.Fields()), b.field) {
			return fmt.Errorf("the literal at %s does not name its fields", place(b.Program, literal))
		}
	}
	for _, use := range b.through {
		locks := flow.Has(
			b.Function(use),
			func(call *ast.CallExpr) bool { return strings.HasSuffix(b.Callee(call), "Mutex).Lock") },
		)
		if !locks && sharedByGoroutines(b.Program, use) {
			return errors.New("several goroutines may use it")
		}
	}
	closes := func(use ast.Expr) bool {
		calls, escapes := b.Callers(b.Function(use))
		return methodOn(b.Program, use) == "Close" && (len(calls) > 0 || escapes || isMain(b.Function(use)))
	}
	switch {
	case len(b.sets) == 0 || len(b.through)+len(b.wrapped) == 0:
		return fmt.Errorf("nothing is seen to set and use the field %s", b.field.Name())
	case b.way == reading:
		return nil
	case slices.ContainsFunc(b.flushes, closes) && !isConnection(b.Program, b.valueSet(b.sets[0])):
		return nil
	case b.findBursts():
		return nil
	case isConnection(b.Program, b.valueSet(b.sets[0])):
		return errors.New("the peer may be waiting for what is written, and only you know when to flush")
	}
	return fmt.Errorf("the field %s is never closed, so there is no place to flush", b.field.Name())
}

// findBursts reports whether every write is in a method whose every call can be followed by a flush, after its loop
// if it has one.
func (b *fieldBuffer) findBursts() bool {
	for _, use := range b.through {
		method, ok := b.Function(use).(*ast.FuncDecl)
		owner, _ := b.Object(use.(*ast.SelectorExpr).X).(*types.Var)
		if !ok || owner == nil || owner.Kind() != types.RecvVar || sharedByGoroutines(b.Program, use) {
			return false
		}
		calls, escapes := b.Callers(method)
		if escapes || isAPI(b.Program, method) || checkSignals(b.Program, method) != nil {
			return false
		}
		for _, call := range calls {
			if !b.addBurst(use, call, owner.Type()) {
				return false
			}
		}
	}
	return len(b.wrapped) == 0 && slices.ContainsFunc(b.bursts, func(r *region) bool { return b.Loop(r.holders[0]) != nil })
}

func (b *fieldBuffer) addBurst(use ast.Expr, call *ast.CallExpr, owner types.Type) bool {
	holder := b.Receiver(call)
	if holder == nil || !b.Editable(call) || b.Object(holder) == nil || hasEffects(b.Program, holder) ||
		b.FileAt(call.Pos()).Package.Types != b.field.Pkg() || !strings.HasSuffix(owner.String(),
		typeName(b.Program, holder)) {
		return false
	}
	for _, statement := range candidateStatements(b.Program, holder) {
		r := &region{Program: b.Program, stream: use, statements: []ast.Stmt{statement}, holders: []ast.Expr{holder}}
		if cmp.Or(r.checkEscapes(), r.checkAwaited(), r.checkEnds()) == nil && !startsGoroutines(b.Program, statement) {
			b.bursts = append(b.bursts, r)
			return true
		}
	}
	return false
}

func (b *fieldBuffer) sort(use ast.Expr) error {
	statement := statementAround(b.Program, use)
	switch value := b.valueSet(use); {
	case !b.Editable(use):
	case value != nil && b.Info.Types[value].IsNil(), value == nil && unaffected(b.Program, use, b.way):
		return nil
	case value != nil && b.Object(value) != nil && (b.way == writing || handedOver(b.Program, value, helperDepth)):
		b.sets = append(b.sets, use)
		return b.takeWrapped(value)
	case value != nil, !is[*ast.SelectorExpr](use), hasEffects(b.Program, use):
	case redirect(b.Program, use, b.way, 0) != nil && writesOrReadsNow(b.Program, use):
		b.through = append(b.through, use)
		return nil
	case b.way == writing && methodOn(b.Program, use) != "" && !is[*ast.DeferStmt](statement) && !is[*ast.GoStmt](statement):
		b.flushes = append(b.flushes, use)
		return nil
	}
	return fmt.Errorf("%s uses the field %s in a way that would pass a buffer by", place(b.Program, use), b.field.Name())
}

// takeWrapped refuses a stream that its function also writes later, past the buffer.
func (b *fieldBuffer) takeWrapped(value ast.Expr) error {
	statement := statementAround(b.Program, value)
	if b.way == reading || statement == nil {
		return nil
	}
	for _, use := range usesIn(b.Program, b.Function(value), value) {
		switch {
		case use == value || redirect(b.Program, use, writing, 0) == nil:
		case flow.Contains(statement, use):
			b.wrapped = append(b.wrapped, use)
		case use.Pos() > statement.Pos() || !writesOrReadsNow(b.Program, use):
			return fmt.Errorf("%s would write past the buffer", place(b.Program, use))
		}
	}
	return nil
}

// writesOrReadsNow leaves out a use that is kept, as by an encoder.
func writesOrReadsNow(p *flow.Program, use ast.Expr) bool {
	call, isArgument := p.Parent(use).(*ast.CallExpr)
	return methodOn(p, use) != "" || isArgument && (p.Called(call) == nil || !strings.HasPrefix(p.Called(call).Name(), "New"))
}

// valueSet is the v of `field: v` or of the statement `x.field = v`, or nil.
func (b *fieldBuffer) valueSet(use ast.Expr) ast.Expr {
	switch parent := b.Parent(use).(type) {
	case *ast.KeyValueExpr:
		if parent.Key == use {
			return parent.Value
		}
	case *ast.AssignStmt:
		at := slices.Index(parent.Lhs, use)
		if at >= 0 && len(parent.Lhs) == len(parent.Rhs) && statementAround(b.Program, parent) == parent {
			return parent.Rhs[at]
		}
	}
	return nil
}

func (b *fieldBuffer) edit(e *editor, wrap func(ast.Node, string) string) {
	declared := b.Parent(b.Declaration(b.field))
	name := b.field.Name() + "Buffer"
	beside := func(use ast.Expr) string { return b.Text(use.(*ast.SelectorExpr).X) + "." + name }
	e.after(declared, name+" *"+e.use(declared, "bufio", string(b.way)))
	for _, use := range b.sets {
		made, statement := wrap(use, b.Text(b.valueSet(use))), statementAround(b.Program, use)
		shared := slices.DeleteFunc(slices.Clone(b.wrapped), func(other ast.Expr) bool {
			return statementAround(b.Program, other) != statement
		})
		if len(shared) > 0 {
			local := freshName(b.Program, statement, "buffered")
			e.before(statement, local+" := "+made)
			for _, other := range shared {
				redirect(b.Program, other, writing, 0)(e, local)
			}
			made = local
		}
		if literal, ok := b.Parent(b.Parent(use)).(*ast.CompositeLit); ok {
			e.addField(literal, name, made)
		} else {
			e.after(statement, beside(use)+" = "+made)
		}
	}
	for _, use := range b.through {
		redirect(b.Program, use, b.way, 0)(e, beside(use))
	}
	for _, burst := range b.bursts {
		burst.addFlushes(e, b.Text(burst.holders[0])+"."+name)
	}
	for _, use := range b.flushes {
		cleanup := ""
		if methodOn(b.Program, use) == "Close" {
			cleanup = "_ = " + b.Text(use) + ".Close()"
		}
		statement := statementAround(b.Program, use)
		e.before(statement, e.flush(beside(use), statement, cleanup))
	}
}
