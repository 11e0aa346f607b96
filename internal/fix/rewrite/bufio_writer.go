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

const writesLater = "What is written reaches its destination later, and a panic or an exit inside a call loses what " +
	"the buffer holds."

// planWriter buffers the nearest loop that writes, or else the outermost call.
// Trail goes from the write to its stream's origin.
func planWriter(p *flow.Program, trail []ast.Expr) (found *buffering, refusal error) {
	for _, use := range trail {
		var awaited error
		for _, statement := range candidateStatements(p, use) {
			r, err := newRegion(p, use, statement)
			switch {
			case err != nil:
				refusal = cmp.Or(refusal, err)
				if isAwaited(err) {
					awaited = err
				}
			case r.has(func(node ast.Node) bool { return flow.LoopBody(node) != nil && r.touchedBy(node) }):
				return &buffering{at: use, caveat: writesLater, edit: r.edit}, nil
			case p.Loop(use) == nil && r.writesMuch():
				found = &buffering{at: use, caveat: writesLater, edit: r.edit, once: true}
			}
		}
		if awaited == nil && use == trail[0] && p.Loop(use) == nil {
			awaited = checkSignals(p, p.Function(use))
		}
		if awaited != nil { // a buffer further out would hold the data back all the same
			return nil, awaited
		}
	}
	if found == nil && refusal == nil {
		refusal = errors.New("no loop around it has the stream to itself")
	}
	return found, refusal
}

// plansFurtherOut lists the buffers that callers could keep across many calls of the function that has the nearest.
// That one saves little if each call writes little.
func plansFurtherOut(p *flow.Program, trail []ast.Expr, nearest *buffering) (plans []*buffering) {
	for at := slices.Index(trail, nearest.at); at >= 0 && at+1 < len(trail); {
		outer, _ := planWriter(p, trail[at+1:])
		if outer == nil {
			break
		}
		next := at + 1 + slices.Index(trail[at+1:], outer.at)
		if slices.ContainsFunc(trail[:next], func(use ast.Expr) bool { return mustWriteNow(p, use) }) {
			break
		}
		if p.Function(outer.at) != p.Function(trail[at]) && !outer.once {
			plans = append(plans, outer)
		}
		at = next
	}
	return plans
}

// mustWriteNow reports whether something may wait for what the function around a use has written.
func mustWriteNow(p *flow.Program, use ast.Expr) bool {
	_, body := flow.Parts(p.Function(use))
	whole := &region{Program: p, stream: use, statements: body.List, uses: []ast.Expr{use}}
	return cmp.Or(whole.checkOthers(), whole.checkEnds()) != nil
}

// writesMuch reports whether the stream goes to a function of the user's, or to a template.
func (r *region) writesMuch() bool {
	return slices.ContainsFunc(slices.Concat(r.uses, r.holders), func(use ast.Expr) bool {
		call, ok := flow.Around[*ast.CallExpr](r.Program, use)
		isOneWrite := slices.Contains(r.uses, use) && writesDirectly(r.Program, use)
		return ok && !isOneWrite && (len(r.Targets(call.Fun)) > 0 || strings.Contains(r.Callee(call), "Template).Execute"))
	})
}

// candidateStatements lists the loops around a use through which it stays the same stream,
// the outermost first, and then its statement.
func candidateStatements(p *flow.Program, use ast.Expr) []ast.Stmt {
	candidates := []ast.Stmt{statementAround(p, use)}
	for loop := p.Loop(use); loop != nil; loop = p.Loop(loop) {
		if standardStream(p, use) == "" && declaredIn(p, loop, use) {
			break
		}
		candidates = append(candidates, statementAround(p, loop))
	}
	slices.Reverse(candidates)
	return candidates
}

// region is statements of one block, during which a stream is only written, and only through a buffer.
type region struct {
	*flow.Program
	stream     ast.Expr
	statements []ast.Stmt
	// uses are those that go through the buffer, and holders the uses of what was made from it, such as an encoder.
	uses, holders []ast.Expr
	// pauses are the statements that need what was written so far, as a Close does.
	pauses []ast.Stmt
	// deferred is set if the region runs to the end of its function, whose returns may still write.
	deferred bool
}

func newRegion(p *flow.Program, use ast.Expr, first ast.Stmt) (*region, error) {
	r := &region{Program: p, stream: use}
	block := statements(p.Parent(first))
	block = block[slices.Index(block, first):]
	for end := 1; len(r.statements) < end; {
		statement := block[len(r.statements)]
		r.statements = append(r.statements, statement)
		if err := r.take(statement); err != nil {
			return nil, err
		}
		for _, holder := range r.holders {
			end = max(end, 1+slices.IndexFunc(block, func(s ast.Stmt) bool { return flow.Contains(s, holder) }))
		}
	}
	if hasGoto(p, first) {
		return nil, errors.New("its function has a goto")
	}
	escapes := r.checkEscapes()
	if _, body := flow.Parts(p.Function(first)); escapes != nil && p.Parent(first) == body {
		r.deferred = true
		for _, statement := range block[len(r.statements):] {
			r.statements = append(r.statements, statement)
			if r.take(statement) != nil {
				return nil, escapes
			}
		}
		escapes = r.checkEscapes()
	}
	return r, cmp.Or(escapes, r.checkOthers(), r.checkEnds())
}

func (r *region) span() span {
	return span{r.statements[0].Pos(), r.statements[len(r.statements)-1].End()}
}

func (r *region) has(test func(ast.Node) bool) bool {
	return slices.ContainsFunc(r.statements, func(statement ast.Stmt) bool { return flow.Has(statement, test) })
}

// take adds a statement's uses of the stream, and the variables that it makes from them.
func (r *region) take(statement ast.Stmt) error {
	for _, use := range usesIn(r.Program, statement, r.stream) {
		if keeps(r.Program, use, helperDepth) {
			return fmt.Errorf("%s keeps it for later", place(r.Program, use))
		} else if redirect(r.Program, use, writing, 0) != nil {
			r.uses = append(r.uses, use)
		} else if r.pausesAt(statement, use) {
			r.pauses = append(r.pauses, statement)
		} else if !unaffected(r.Program, use, writing) {
			return fmt.Errorf("%s does more with it than write", place(r.Program, use))
		}
	}
	for assignment := range flow.Inside[ast.Node](statement) {
		for _, target := range r.madeFromStream(assignment) {
			name, ok := target.(*ast.Ident)
			if !ok || r.Info.Defs[name] == nil {
				return fmt.Errorf("%s keeps it for later", place(r.Program, target))
			}
			r.holders = append(r.holders, slices.DeleteFunc(r.Uses(r.Object(name)), r.readsCounter)...)
		}
	}
	return nil
}

// pausesAt reports whether a use is a call of another method, made once and at once, in a statement that does not write.
func (r *region) pausesAt(statement ast.Stmt, use ast.Expr) bool {
	_, later := statement.(*ast.DeferStmt)
	return slices.Contains([]string{"Close", "Sync", "Stat"}, methodOn(r.Program, use)) && !later &&
		statementAround(r.Program, use) == statement && flow.LoopBody(statement) == nil && !r.touchedBy(statement)
}

// readsCounter reports whether a use of a holder only reads a number or a string in it.
func (r *region) readsCounter(holder ast.Expr) bool {
	selector, ok := r.Parent(holder).(*ast.SelectorExpr)
	if !ok {
		return false
	}
	_, isBasic := r.Info.TypeOf(selector).Underlying().(*types.Basic)
	return isBasic
}

// madeFromStream lists the left sides of an assignment that may hold on to the stream.
func (r *region) madeFromStream(assignment ast.Node) (targets []ast.Expr) {
	var right []ast.Expr
	switch assignment := assignment.(type) {
	case *ast.AssignStmt:
		targets, right = slices.Clone(assignment.Lhs), assignment.Rhs
	case *ast.ValueSpec:
		right = assignment.Values
		for _, name := range assignment.Names {
			targets = append(targets, name)
		}
	}
	if !slices.ContainsFunc(right, func(e ast.Expr) bool { return r.touchedBy(e) }) {
		return nil
	}
	return slices.DeleteFunc(targets, func(target ast.Expr) bool {
		return types.ExprString(target) == "_" || !mayHold(r.Info.TypeOf(target))
	})
}

func (r *region) touchedBy(code ast.Node) bool {
	return slices.ContainsFunc(slices.Concat(r.uses, r.holders), func(use ast.Expr) bool { return flow.Contains(code, use) })
}

func (r *region) edit(e *editor, wrap func(ast.Node, string) string) {
	first := r.statements[0]
	buffer := freshName(r.Program, first, "buffered")
	e.before(first, buffer+" := "+wrap(first, e.spell(r.stream, first)))
	if r.deferred {
		e.deferFlush(buffer, first)
	}
	for _, use := range r.uses {
		redirect(r.Program, use, writing, 0)(e, buffer)
	}
	r.addFlushes(e, buffer)
}

func (r *region) addFlushes(e *editor, buffer string) {
	last := r.statements[len(r.statements)-1]
	for _, pause := range r.pauses {
		e.before(pause, e.flush(buffer, pause, ""))
	}
	for _, statement := range r.statements {
		for _, exit := range waysOut(r.Program, statement, r.span()) {
			if !r.afterFailedWrite(exit) && !slices.Contains(r.pauses, exit) && (!r.deferred || exits(r.Program, exit)) {
				e.before(exit, r.flushBefore(e, buffer, exit))
			}
		}
		for loop := range flow.Inside[*ast.RangeStmt](statement) {
			if queue := r.queue(loop); queue != nil && isConnection(r.Program, r.stream) {
				end := loop.Body.List[len(loop.Body.List)-1]
				flush := strings.ReplaceAll(e.flush(buffer, end, ""), "\n", "\n\t")
				e.after(end, fmt.Sprintf("if len(%s) == 0 {\n\t%s\n}", r.Text(queue), flush))
			}
		}
	}
	switch failure := r.errorSetBy(last); {
	case r.deferred:
	case failure != "":
		e.after(last, e.flushInto(buffer, last, failure))
	case !terminates(r.Program, last):
		e.after(last, e.flush(buffer, last, ""))
	}
}

// errorSetBy names the err of `err := write(w)`, which the code after it handles already. It is "" for another statement.
func (r *region) errorSetBy(statement ast.Stmt) string {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok {
		return ""
	}
	last, ok := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident)
	if !ok || last.Name == "_" || typeName(r.Program, last) != "error" {
		return ""
	}
	return last.Name
}

// flushBefore does not let a failed flush turn an exit into a return.
func (r *region) flushBefore(e *editor, buffer string, exit ast.Stmt) string {
	if exits(r.Program, exit) {
		return e.flushOrSay(buffer, exit)
	}
	return e.flush(buffer, exit, "")
}
