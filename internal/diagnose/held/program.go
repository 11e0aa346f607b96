// Package held reads a program's source for what a goroutine dump leaves out: which locks, slots and
// connections a stack holds, who can wake a channel or a WaitGroup, and which ways out skip a release.
//
// It needs no toolchain and no dependencies. Code that is missing or does not compile only makes it know less.
package held

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// Program is the code that was read.
type Program struct {
	// Partial is set if the tree was too large to read whole.
	Partial bool

	root    string
	overlay map[string][]byte
	fset    *token.FileSet
	info    *types.Info
	funcs   []*Func
	byFile  map[string][]*Func
	byNode  map[ast.Node]*Func
	byDecl  map[types.Object]*Func
	objects map[types.Object]*Object
	ops     []*Op
	reaches map[reachKey]*Reach
	// constructors are the calls of other packages' functions that are named like one.
	constructors []constructor
	// lockTypes are the types that do nothing with their Mutex but lock and unlock it.
	lockTypes map[*types.TypeName]bool
}

// Kind is what an operation does.
type Kind uint8

const (
	Lock Kind = iota + 1
	RLock
	Unlock
	RUnlock
	// Acquire and Release take and return a slot of a semaphore, which may be a channel.
	Acquire
	Release
	Send
	Receive
	Close
	// Wait is a WaitGroup's, an errgroup's or a Cond's.
	Wait
	Done
	// Go starts a member of a WaitGroup or an errgroup.
	Go
	Signal
	// TakeConn begins a transaction or a query, which keeps a connection of a database's pool.
	TakeConn
	// TakeBody gets an HTTP response, which keeps a connection until its body is closed.
	TakeBody
	// Finish is Commit, Rollback or Close.
	Finish
	// SetLimit sets the size of a pool.
	SetLimit
)

func (k Kind) takes() bool {
	return k == Lock || k == RLock || k == Acquire || k == TakeConn || k == TakeBody
}

// gives reports whether another goroutine may be waiting for this operation.
func (k Kind) gives() bool {
	return k == Unlock || k == RUnlock || k == Release || k == Finish || k == Done || k == Close || k == Send
}

// Op is one operation on an Object.
type Op struct {
	Kind Kind
	Place
	// Text is the operand as written, as in "s.mu".
	Text string

	object   *Object
	node     ast.Node
	operand  ast.Expr
	deferred bool
	// choice is the select that the operation is a case of.
	choice *ast.SelectStmt
	// ranges is set for a range loop, and discards for a receive whose value is not used.
	ranges, discards bool
	// mayFail is set if a result says whether it took anything.
	mayFail bool
}

// Object returns what the operation acts on.
func (o *Op) Object() *Object { return o.object.find() }

// Func is a function or a closure.
type Func struct {
	// Name is as a stack has it, but a closure has the name of the declaration that it is in.
	Name string
	File string
	// Route is the pattern under which it is registered as an HTTP handler, if any.
	Route string

	node         ast.Node
	signature    *ast.FuncType
	body         *ast.BlockStmt
	parent       *Func
	depth        int
	from, to     int
	value        *Object
	receiver     *Object
	receiverName string
	exported     bool
	ops          []*Op
	calls        []*callSite
	callers      []*callSite
	loops        []ast.Stmt
	// entry is set if code that was not read may call it.
	entry bool
	// implementsLock is set for the Lock and Unlock of a program's own Mutex.
	implementsLock bool
	flow           *flow
}

type callSite struct {
	Place
	node   *ast.CallExpr
	static *Func
	value  *Object
	spawns bool
	defers bool
	// callback is set for a function that is handed to a library, which calls it before it returns.
	callback bool
}

func (c *callSite) callees() []*Func {
	if c.static != nil {
		return []*Func{c.static}
	}
	return c.value.find().funcs
}

// Place is a line of a function. Func is nil for a frame whose source was not read.
type Place struct {
	Func *Func
	Line int
}

var (
	closureNumbers = regexp.MustCompile(`(\.(func)?\d+)+$`)
	rangeBody      = regexp.MustCompile(`-range\d+`)
)

// At finds a frame, given its file on this machine.
func (p *Program) At(file string, line int, function string) Place {
	function = rangeBody.ReplaceAllString(function, "")
	depth := strings.Count(closureNumbers.FindString(function), ".")
	var found *Func
	for _, f := range p.byFile[file] {
		// The first and last lines of a closure also hold the statement that takes it.
		inside := f.from < line && line < f.to
		onEdge := line == f.from || line == f.to
		if inside || onEdge && (f.depth <= depth || found == nil) {
			found = f
		}
	}
	at := Place{found, line}
	if started := p.StartedAt(at); started.Func != nil && strings.Contains(function, ".gowrap") {
		return started
	}
	return at
}

// StartedAt returns the start of the function that a go statement runs, if that is known.
func (p *Program) StartedAt(statement Place) Place {
	if statement.Func == nil {
		return Place{}
	}
	for _, call := range statement.Func.calls {
		if callees := call.callees(); call.spawns && p.covers(call.node, statement.Line) && len(callees) == 1 {
			return Place{callees[0], callees[0].from}
		}
	}
	return Place{}
}

func (p *Program) line(pos token.Pos) int { return p.fset.PositionFor(pos, false).Line }

func (p *Program) covers(node ast.Node, line int) bool {
	return p.line(node.Pos()) <= line && line <= p.line(node.End())
}

// Ops lists the operations of some kinds on any object.
func (p *Program) Ops(kinds ...Kind) []*Op { return ofKind(p.ops, kinds...) }

func ofKind(ops []*Op, kinds ...Kind) (found []*Op) {
	for _, op := range ops {
		if slices.Contains(kinds, op.Kind) {
			found = append(found, op)
		}
	}
	return found
}

// OpsAt lists the operations that a goroutine at a place can be blocked in: all cases, for a select.
func (p *Program) OpsAt(at Place) (ops []*Op) {
	if at.Func == nil {
		return nil
	}
	for _, op := range at.Func.ops {
		inSelect := op.choice != nil && p.line(op.choice.Select) == at.Line
		if inSelect || op.Line == at.Line || !op.ranges && op.choice == nil && p.covers(op.node, at.Line) && op.Kind != Done {
			ops = append(ops, op)
		}
	}
	return ops
}

// Repeats reports whether the operation is the head of a loop that handles one message after another.
func (p *Program) Repeats(op *Op) bool {
	return op.ranges || slices.ContainsFunc(op.Func.loops, func(loop ast.Stmt) bool {
		forever, ok := loop.(*ast.ForStmt)
		return ok && forever.Init == nil && forever.Post == nil && p.covers(loop, op.Line)
	})
}

// CallsBack reports whether the line only calls a function that it was given, as a helper like withLock does.
func (p *Program) CallsBack(at Place) bool {
	return slices.ContainsFunc(at.Func.calls, func(call *callSite) bool {
		name, ok := call.node.Fun.(*ast.Ident)
		if !ok || call.Line != at.Line || p.info.Uses[name] == nil {
			return false
		}
		declared := p.info.Uses[name].Pos()
		return at.Func.signature.Pos() <= declared && declared < at.Func.signature.End()
	})
}
