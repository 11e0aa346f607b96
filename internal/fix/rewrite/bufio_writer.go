package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

const writesLater = "What is written reaches its destination later, and a panic or an exit inside a call loses what the buffer holds."

// planWriter buffers the nearest loop that writes, or else the outermost call. Trail goes from the write to its stream's origin.
func planWriter(p *flow.Program, trail []ast.Expr) (found *buffering, refusal error) {
	for _, use := range trail {
		for _, statement := range candidateStatements(p, use) {
			r, err := newRegion(p, use, statement)
			switch {
			case err != nil:
				refusal = cmp.Or(refusal, err)
			case r.has(func(node ast.Node) bool { return flow.LoopBody(node) != nil && r.touchedBy(node) }):
				return &buffering{use, writesLater, r.edit}, nil
			case p.Loop(use) == nil && slices.ContainsFunc(append(r.holders, use), func(e ast.Expr) bool { return writesMuch(p, e) }):
				found = &buffering{use, writesLater, r.edit}
			}
		}
	}
	if found == nil && refusal == nil {
		refusal = errors.New("no loop around it has the stream to itself")
	}
	return found, refusal
}

// writesMuch reports whether a use is handed to a function of the user's, or to a template.
func writesMuch(p *flow.Program, use ast.Expr) bool {
	call, ok := flow.Around[*ast.CallExpr](p, use)
	return ok && (len(p.Targets(call.Fun)) > 0 || strings.Contains(p.Callee(call), "Template).Execute"))
}

// keeps reports whether a call stores an argument somewhere other than in its results, as SetOutput does.
func keeps(p *flow.Program, argument ast.Expr, depth int) bool {
	call, ok := p.Parent(argument).(*ast.CallExpr)
	if !ok {
		return false
	}
	at, targets := slices.Index(call.Args, argument), p.Targets(call.Fun)
	if len(targets) == 0 {
		called := p.Called(call)
		return called != nil && storingName.MatchString(called.Name())
	}
	return slices.ContainsFunc(targets, func(function ast.Node) bool {
		names := flow.Parameters(function)
		return at >= 0 && at < len(names) && names[at] != nil && slices.ContainsFunc(p.Uses(p.Object(names[at])), func(use ast.Expr) bool {
			_, isSent := flow.Around[*ast.SendStmt](p, use)
			assignment, isAssigned := p.Parent(use).(*ast.AssignStmt)
			return isSent || isAssigned && assignment.Tok == token.ASSIGN || depth > 0 && keeps(p, use, depth-1)
		})
	})
}

var storingName = regexp.MustCompile(`^(Set|Reset|Init|Add|Register)`)

// candidateStatements lists the loops around a use through which it stays the same stream, the outermost first, and then its statement.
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

// checkEscapes refuses a write that could come after the last flush.
func (r *region) checkEscapes() error {
	for _, use := range slices.Concat(r.uses, r.holders) {
		for node := ast.Node(use); flow.Contains(r.span(), node); node = r.Parent(node) {
			if r.outlasts(node) {
				return fmt.Errorf("%s may write after the flush", place(r.Program, use))
			}
		}
	}
	return nil
}

// outlasts reports whether a write in a node could come after a flush that is put before it, or deferred.
func (r *region) outlasts(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.SendStmt:
		return true
	case *ast.FuncLit:
		return r.Callee(r.Parent(node)) == "time.AfterFunc"
	case *ast.DeferStmt:
		return !r.deferred
	case *ast.ReturnStmt:
		handsOut := slices.ContainsFunc(node.Results, func(result ast.Expr) bool { return r.touchedBy(result) && mayHold(r.Info.TypeOf(result)) })
		return r.Function(node) == r.Function(r.stream) && (!r.deferred || handsOut)
	case ast.Stmt:
		return exits(r.Program, node)
	}
	return false
}

// mayHold reports whether a value, or any of several, could refer to a stream.
func mayHold(t types.Type) bool {
	switch under := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(under.Variables()), func(v *types.Var) bool { return mayHold(v.Type()) })
	}
	return !hasMethod(t, "Error")
}

// checkOthers refuses a region whose writes something else may be waiting for, or be mixed with.
func (r *region) checkOthers() error {
	if sharedByGoroutines(r.Program, r.stream) {
		return errors.New("several goroutines may write to it")
	}
	for _, statement := range r.statements {
		for _, code := range append(r.Reached(statement, helperDepth), statement) {
			if startsGoroutines(r.Program, code) {
				return fmt.Errorf("%s starts a goroutine, which may write too", place(r.Program, code))
			}
			if !flow.Contains(r.span(), code) && r.namedIn(code) {
				return fmt.Errorf("the function at %s uses it too", place(r.Program, code))
			}
		}
	}
	signals := func(node ast.Node) bool {
		callee := r.Callee(node)
		return is[*ast.SendStmt](node) || callee == "close" || strings.HasPrefix(callee, "(*sync.") && !strings.HasPrefix(callee, "(*sync.Pool)")
	}
	if r.has(signals) {
		return fmt.Errorf("the code at %s signals other goroutines, which may expect the data to be written by then", place(r.Program, r.span()))
	}
	reads := func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		return ok && r.Called(call) != nil && slices.ContainsFunc([]string{"Read", "Scan", "Decode", "Fscan"}, func(verb string) bool {
			return strings.HasPrefix(r.Called(call).Name(), verb)
		})
	}
	receives := func(node ast.Node) bool {
		return reads(node) && r.Receiver(node.(*ast.CallExpr)) != nil && isConnection(r.Program, r.Receiver(node.(*ast.CallExpr)))
	}
	if r.has(receives) && !r.isFile() {
		return fmt.Errorf("the code at %s passes on what it receives, which would wait in a buffer", place(r.Program, r.span()))
	}
	if isConnection(r.Program, r.stream) && r.has(reads) {
		return fmt.Errorf("the code at %s also reads, and may wait for an answer to what it wrote", place(r.Program, r.span()))
	}
	return nil
}

// namedIn reports whether other code uses the same field or global variable.
func (r *region) namedIn(code ast.Node) bool {
	v, _ := r.Object(r.stream).(*types.Var)
	if v != nil && v.IsField() {
		return slices.ContainsFunc(r.Uses(v), func(use ast.Expr) bool { return flow.Contains(code, use) })
	}
	return (v == nil || v.Kind() == types.PackageVar) && len(usesIn(r.Program, code, r.stream)) > 0
}

func (r *region) isFile() bool {
	return !slices.ContainsFunc(r.Origins(r.stream), func(origin flow.Origin) bool {
		return !slices.Contains([]string{"os.Create", "os.CreateTemp", "os.OpenFile"}, r.Callee(origin.Expr))
	})
}

func isConnection(p *flow.Program, stream ast.Expr) bool {
	return slices.ContainsFunc(p.Origins(stream), func(origin flow.Origin) bool {
		return slices.ContainsFunc(origin.Trail, func(e ast.Expr) bool { return hasMethod(p.Info.TypeOf(e), "RemoteAddr") })
	})
}

// checkEnds refuses a region in which data could wait for a flush that does not come.
func (r *region) checkEnds() error {
	for _, statement := range r.statements {
		for loop := range flow.Inside[ast.Stmt](statement) {
			if flow.LoopBody(loop) != nil && r.touchedBy(loop) && r.isEndless(loop) {
				return fmt.Errorf("the loop at %s never ends, so there is no time to flush", place(r.Program, loop))
			}
		}
	}
	waits := r.has(func(node ast.Node) bool {
		receive, ok := node.(*ast.UnaryExpr)
		return ok && receive.Op == token.ARROW || r.Callee(node) == "time.Sleep" || is[*ast.RangeStmt](node) && r.queue(node) == nil && element(r.Program, node.(*ast.RangeStmt).X) != nil
	})
	if waits && isConnection(r.Program, r.stream) {
		return fmt.Errorf("the code at %s waits between writes, and the peer would wait with it", place(r.Program, r.span()))
	}
	return nil
}

// queue returns the channel of a loop that can ask it, as its last step, whether more is waiting. Otherwise it is nil.
func (r *region) queue(node ast.Node) ast.Expr {
	loop, ok := node.(*ast.RangeStmt)
	if !ok || element(r.Program, loop.X) == nil || r.Object(loop.X) == nil || len(loop.Body.List) == 0 ||
		flow.Has(loop, func(branch *ast.BranchStmt) bool { return branch.Tok == token.CONTINUE }) {
		return nil
	}
	return loop.X
}

func (r *region) isEndless(loop ast.Stmt) bool {
	if slices.ContainsFunc(waysOut(r.Program, loop, loop), func(exit ast.Stmt) bool { return !r.afterFailedWrite(exit) }) || breaks(r.Program, loop) {
		return false
	}
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		return element(r.Program, ranged.X) != nil &&
			!slices.ContainsFunc(r.Calls("close"), func(call *ast.CallExpr) bool { return r.Shares(call.Args[0], ranged.X) })
	}
	return loop.(*ast.ForStmt).Cond == nil
}

// waysOut lists the statements in code that leave bounds other than by reaching its end.
func waysOut(p *flow.Program, code, bounds ast.Node) (ways []ast.Stmt) {
	for statement := range flow.Inside[ast.Stmt](code) {
		own := p.Function(statement) == p.Function(code)
		branch, isBranch := statement.(*ast.BranchStmt)
		if exits(p, statement) || own && is[*ast.ReturnStmt](statement) || own && isBranch && !flow.Contains(bounds, branchTarget(p, branch)) {
			ways = append(ways, statement)
		}
	}
	return ways
}

// branchTarget is the statement that a break ends or a continue goes on with.
func branchTarget(p *flow.Program, branch *ast.BranchStmt) ast.Node {
	if branch.Label != nil {
		return p.Parent(p.Declaration(p.Object(branch.Label))).(*ast.LabeledStmt).Stmt
	}
	for around := range p.Ancestors(branch) {
		chooses := is[*ast.SwitchStmt](around) || is[*ast.TypeSwitchStmt](around) || is[*ast.SelectStmt](around)
		if flow.LoopBody(around) != nil || chooses && branch.Tok != token.CONTINUE {
			return around
		}
	}
	return branch
}

func breaks(p *flow.Program, loop ast.Stmt) bool {
	return flow.Has(loop, func(branch *ast.BranchStmt) bool { return branch.Tok == token.BREAK && branchTarget(p, branch) == loop })
}

func writesDirectly(p *flow.Program, use ast.Expr) bool {
	callee := p.Callee(p.Parent(use))
	return standardStream(p, use) != "" || methodOn(p, use) != "" || strings.HasPrefix(callee, "fmt.Fprint") || callee == "io.WriteString"
}

// afterFailedWrite reports whether a way out is taken only once the buffer has failed. It then stays failed, so a flush is of no use.
func (r *region) afterFailedWrite(exit ast.Stmt) bool {
	if !onFailure(r.Program, exit) {
		return false
	}
	check := r.Parent(r.Parent(exit)).(*ast.IfStmt)
	return slices.ContainsFunc(r.uses, func(use ast.Expr) bool {
		write, ok := flow.Around[*ast.AssignStmt](r.Program, use)
		return ok && writesDirectly(r.Program, use) && (check.Init == write || check.Init == nil && following(r.Program, write) == check) &&
			r.Object(write.Lhs[len(write.Lhs)-1]) == checkedError(r.Program, check)
	})
}

func (r *region) edit(e *editor, wrap func(ast.Node, string) string) {
	first, last := r.statements[0], r.statements[len(r.statements)-1]
	buffer := freshName(r.Program, first, "buffered")
	e.before(first, buffer+" := "+wrap(first, e.spell(r.stream, first)))
	if r.deferred {
		e.deferFlush(buffer, first)
	}
	for _, use := range r.uses {
		redirect(r.Program, use, writing, 0)(e, buffer)
	}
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
		other := freshName(r.Program, last, "flushErr")
		e.after(last, fmt.Sprintf("if %s := %s.Flush(); %s == nil {\n\t%[3]s = %[1]s\n}", other, buffer, failure))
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

// terminates reports whether the statement after this one would be unreachable.
func terminates(p *flow.Program, statement ast.Stmt) bool {
	signature, body := flow.Parts(p.Function(statement))
	if signature.Results != nil && body.List[len(body.List)-1] == statement {
		return true
	}
	if labeled, ok := statement.(*ast.LabeledStmt); ok {
		statement = labeled.Stmt
	}
	loop, ok := statement.(*ast.ForStmt)
	return ok && loop.Cond == nil && !breaks(p, loop)
}
