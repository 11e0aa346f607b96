package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

// direction is "Reader" or "Writer", as io and bufio spell their names.
type direction string

const (
	reading direction = "Reader"
	writing direction = "Writer"
)

// method is "Read" or "Write".
func (d direction) method() string { return map[direction]string{reading: "Read", writing: "Write"}[d] }

// bufioSites are the calls that read or write a stream, and those that wrap one, as an encoder does.
func bufioSites(p *flow.Program) (sites []site) {
	for call := range flow.All[*ast.CallExpr](p) {
		stream, way := streamOf(p, call)
		if stream == nil || !p.Editable(call) {
			continue
		}
		changes := func() ([]Change, error) { return bufferChanges(p, stream, way, helperDepth) }
		sites = append(sites, site{append(methodCalls(p, call), call), changes})
	}
	return sites
}

// streamOf returns what a call to a library reads or writes. For fmt.Print and fmt.Scan that is the call itself.
func streamOf(p *flow.Program, call *ast.CallExpr) (ast.Expr, direction) {
	called := p.Called(call)
	if called == nil || strings.HasPrefix(p.Callee(call), "bufio.") {
		return nil, ""
	}
	if way := standardStream(p, call); way != "" {
		return call, way
	}
	for _, way := range []direction{writing, reading} {
		if receiver := p.Receiver(call); receiver != nil && way.takes(called) {
			return receiver, way
		}
		for i, argument := range call.Args {
			if way.accepts(parameterType(p, call, i)) && len(p.Targets(call.Fun)) == 0 {
				return argument, way
			}
		}
	}
	return nil, ""
}

func standardStream(p *flow.Program, node ast.Node) direction {
	switch callee := p.Callee(node); {
	case strings.HasPrefix(callee, "fmt.Print"):
		return writing
	case strings.HasPrefix(callee, "fmt.Scan"):
		return reading
	}
	return ""
}

// takes reports whether a method is the one of io.Reader, or of io.Writer or io.StringWriter.
func (d direction) takes(method *types.Func) bool {
	parameter := map[string]string{"Read": "[]byte", "Write": "[]byte", "WriteString": "string"}[method.Name()]
	parameters, results := method.Signature().Params(), method.Signature().Results()
	return strings.HasPrefix(method.Name(), d.method()) && parameters.Len() == 1 && results.Len() == 2 &&
		parameters.At(0).Type().String() == parameter && results.At(0).Type().String() == "int"
}

// accepts reports whether t is an interface that only reads, or only writes.
func (d direction) accepts(t types.Type) bool {
	if t == nil {
		return false
	}
	methods, ok := t.Underlying().(*types.Interface)
	return ok && methods.NumMethods() > 0 &&
		!slices.ContainsFunc(slices.Collect(methods.Methods()), func(m *types.Func) bool { return !d.takes(m) })
}

func parameterType(p *flow.Program, call *ast.CallExpr, i int) types.Type {
	signature, ok := p.Info.TypeOf(call.Fun).(*types.Signature)
	if !ok || i < 0 || i >= signature.Params().Len() || signature.Variadic() && i == signature.Params().Len()-1 {
		return nil
	}
	return signature.Params().At(i).Type()
}

// buffering is one way to put a buffer on a stream.
type buffering struct {
	at     ast.Expr // a use of the stream
	caveat string
	// once is set if the buffer is around one call, and not around a loop.
	once bool
	// edit gets a function that spells the making of the buffer around a stream.
	edit func(e *editor, wrap func(at ast.Node, stream string) string)
}

// changesBelow buffers the stream that a library's wrapper, such as a compressor, is made from.
// The system calls are made there, in whatever pieces the wrapper passes on.
func changesBelow(p *flow.Program, made ast.Expr, way direction, depth int) ([]Change, error) {
	call, ok := made.(*ast.CallExpr)
	if !ok || depth == 0 || !p.Editable(call) {
		return nil, nil
	}
	below, belowWay := streamOf(p, call)
	if below == nil || belowWay != way {
		return nil, nil
	}
	return bufferChanges(p, below, way, depth-1)
}

func bufferChanges(p *flow.Program, stream ast.Expr, way direction, depth int) (changes []Change, refusal error) {
	for _, origin := range p.Origins(stream) {
		if inMemory(p, origin) {
			continue
		}
		if below, err := changesBelow(p, origin.Expr, way, depth); len(below) > 0 || isAwaited(err) {
			changes, refusal = append(changes, below...), err
			continue
		}
		trail := slices.DeleteFunc(slices.Clone(origin.Trail), func(e ast.Expr) bool {
			_, isVariable := p.Object(e).(*types.Var)
			return !p.Editable(e) || statementAround(p, e) == nil || p.Function(e) == nil ||
				!isVariable && standardStream(p, e) == ""
		})
		plan := planWriter
		if way == reading {
			plan = planReader
		}
		found, err := plan(p, trail)
		if found == nil && !isAwaited(err) {
			found, err = planField(p, trail, way, err)
		}
		if found == nil && !isAwaited(err) && streamName(p, origin.Expr) == "os.Stdout" {
			found = planStdout(p, origin.Expr)
		}
		if found != nil && way == writing {
			for _, outer := range slices.Backward(plansFurtherOut(p, trail, found)) {
				changes = append(changes, outer.change(p, way))
			}
		}
		if found != nil {
			changes = append(changes, found.change(p, way))
		} else if err != nil {
			refusal = fmt.Errorf("what is used at %s can't simply be buffered: %w", place(p, stream), err)
		}
	}
	if len(changes) > 0 {
		return changes, nil
	}
	return nil, refusal
}

func inMemory(p *flow.Program, origin flow.Origin) bool {
	return slices.ContainsFunc(origin.Trail, func(e ast.Expr) bool {
		home, _, _ := strings.Cut(typeName(p, e), ".")
		return slices.Contains([]string{"bufio", "bytes", "strings", "hash", "net/http", "text/tabwriter"}, home)
	})
}

func (b *buffering) change(p *flow.Program, way direction) Change {
	name := streamName(p, b.at)
	change := newChange(p, report.BufferIO, b.at, "the buffer for "+name)
	change.Original = "none"
	if b.caveat != "" {
		change.Caveats = []string{b.caveat}
	}
	for _, size := range []struct{ label, suffix, argument string }{{"4 KiB", "", ""}, {"64 KiB", "Size", ", 64<<10"}} {
		e := &editor{Program: p}
		b.edit(e, func(at ast.Node, stream string) string {
			return fmt.Sprintf("%s(%s%s)", e.use(at, "bufio", "New"+string(way)+size.suffix), stream, size.argument)
		})
		summary := fmt.Sprintf("%s %s through a bufio.%s of %s", way.method(), name, way, size.label)
		change.Options = append(change.Options, Option{Label: size.label, Summary: summary, Edits: e.edits})
	}
	return change
}

func streamName(p *flow.Program, use ast.Expr) string {
	switch standardStream(p, use) {
	case writing:
		return "os.Stdout"
	case reading:
		return "os.Stdin"
	}
	return types.ExprString(use)
}

// spell is streamName as code.
func (e *editor) spell(use ast.Expr, at ast.Node) string {
	if standardStream(e.Program, use) != "" {
		return e.use(at, "os", strings.TrimPrefix(streamName(e.Program, use), "os."))
	}
	return e.Text(use)
}

// usesIn lists the uses in code of the same stream as another use.
func usesIn(p *flow.Program, code ast.Node, like ast.Expr) (uses []ast.Expr) {
	name := streamName(p, like)
	for e := range flow.Inside[ast.Expr](code) {
		switch parent := p.Parent(e).(type) {
		case *ast.SelectorExpr:
			if parent.Sel == e {
				continue
			}
		case *ast.KeyValueExpr:
			if parent.Key == e {
				continue
			}
		}
		if (p.Object(e) != nil || standardStream(p, e) != "") && streamName(p, e) == name &&
			(strings.HasPrefix(name, "os.Std") || p.Object(e) == p.Object(like)) {
			uses = append(uses, e)
		}
	}
	return uses
}

// methodOn names the method that is called on a use, or is "".
func methodOn(p *flow.Program, use ast.Expr) string {
	if selector, ok := p.Parent(use).(*ast.SelectorExpr); ok {
		if call, ok := p.Parent(selector).(*ast.CallExpr); ok && call.Fun == selector {
			return selector.Sel.Name
		}
	}
	return ""
}

// unaffected reports whether a use works the same with a buffer beside it.
func unaffected(p *flow.Program, use ast.Expr, way direction) bool {
	method := methodOn(p, use)
	if slices.Contains([]string{"Name", "LocalAddr", "RemoteAddr"}, method) || strings.HasPrefix(method, "Set") {
		return true
	}
	if test, ok := p.Parent(use).(*ast.BinaryExpr); ok {
		return p.Info.Types[test.Y].IsNil()
	}
	return way == reading && (method == "Close" || method == "Stat" || redirect(p, use, writing, 0) != nil)
}

// redirect returns the edit that makes a use go through the buffer, or nil if it does more than read or write.
// A helper that takes the stream as a concrete type, and only reads or writes it, gets an interface instead.
func redirect(p *flow.Program, use ast.Expr, way direction, depth int) func(e *editor, buffer string) {
	rename := func(e *editor, buffer string) { e.replace(use, buffer) }
	if call, ok := use.(*ast.CallExpr); ok && standardStream(p, call) == way {
		return func(e *editor, buffer string) {
			start := e.use(call, "fmt", "F"+strings.ToLower(p.Called(call).Name())) + "(" + buffer
			if len(call.Args) > 0 {
				start += ", "
			}
			e.replace(span{call.Pos(), call.Lparen + 1}, start)
		}
	}
	if methodOn(p, use) != "" {
		if method, ok := p.Object(p.Parent(use).(ast.Expr)).(*types.Func); !ok || !way.takes(method) {
			return nil
		}
		return rename
	}
	switch parent := p.Parent(use).(type) {
	case *ast.KeyValueExpr:
		if field := p.Object(parent.Key); field != nil && way.accepts(field.Type()) {
			return rename
		}
	case *ast.CallExpr:
		at := slices.Index(parent.Args, use)
		if way.accepts(parameterType(p, parent, at)) {
			return rename
		}
		if retype := widen(p, parent, at, way, depth); retype != nil {
			return func(e *editor, buffer string) { rename(e, buffer); retype(e) }
		}
	}
	return nil
}

// widen returns the edit that makes a parameter an io.Reader or an io.Writer, or nil if it can't be one.
func widen(p *flow.Program, call *ast.CallExpr, at int, way direction, depth int) func(*editor) {
	targets := p.Targets(call.Fun)
	if len(targets) != 1 || depth >= helperDepth || parameterType(p, call, at) == nil {
		return nil
	}
	helper, ok := targets[0].(*ast.FuncDecl)
	if !ok || !p.Editable(helper) || p.Called(call) != p.Object(helper.Name) ||
		helper.Name.IsExported() && p.Object(helper.Name).Pkg().Name() != "main" {
		return nil
	}
	parameter := flow.Parameters(helper)[at]
	if _, escapes := p.Callers(helper); escapes || parameter == nil || len(p.Parent(parameter).(*ast.Field).Names) > 1 {
		return nil
	}
	var inner []func(*editor)
	for _, use := range p.Uses(p.Object(parameter)) {
		pass := redirect(p, use, way, depth+1)
		switch {
		case pass == nil:
			return nil
		case methodOn(p, use) == "WriteString":
			write := p.Parent(p.Parent(use)).(*ast.CallExpr)
			inner = append(inner, func(e *editor) {
				e.replace(span{write.Pos(), write.Lparen + 1}, e.use(write, "io", "WriteString")+"("+parameter.Name+", ")
			})
		default:
			inner = append(inner, func(e *editor) { pass(e, parameter.Name) })
		}
	}
	return func(e *editor) {
		e.replace(p.Parent(parameter).(*ast.Field).Type, e.use(helper, "io", string(way)))
		for _, edit := range inner {
			edit(e)
		}
	}
}

// sharedByGoroutines reports whether several goroutines may reach a use with one stream.
// A file takes that; a buffer does not.
func sharedByGoroutines(p *flow.Program, use ast.Expr) bool { return goroutinesAt(p, use) > 1 }

// goroutinesAt counts, as 0, 1 or more, the goroutines other than main's that may reach a use with a stream that is
// not their own.
func goroutinesAt(p *flow.Program, use ast.Expr) (starts int) {
	const depth = 6
	for node := range flow.All[ast.Node](p) {
		var roots []ast.Node
		many := isHandler(p, node)
		if many {
			roots = []ast.Node{node}
		} else if function := goroutineOf(p, node); function != nil {
			roots, many = p.Targets(function), p.Loop(node) != nil
		}
		if len(roots) == 0 {
			continue
		}
		for _, root := range slices.Clone(roots) {
			roots = append(roots, p.Reached(root, depth)...)
		}
		holds := func(e ast.Expr) bool {
			return slices.ContainsFunc(roots, func(root ast.Node) bool { return flow.Contains(root, e) })
		}
		if !holds(use) {
			continue
		}
		ownStream := standardStream(p, use) == "" && !slices.ContainsFunc(p.Origins(use), func(origin flow.Origin) bool {
			madeHere := holds(origin.Expr) || p.Loop(node) != nil && flow.Contains(p.Loop(node), origin.Expr)
			return !madeHere || !is[*ast.CallExpr](origin.Expr)
		})
		switch {
		case ownStream:
		case many || starts > 0:
			return 2
		default:
			starts = 1
		}
	}
	return starts
}

func isHandler(p *flow.Program, function ast.Node) bool {
	_, body := flow.Parts(function)
	return body != nil && slices.ContainsFunc(flow.Parameters(function), func(name *ast.Ident) bool {
		return name != nil && typeName(p, name) == "net/http.ResponseWriter"
	})
}
