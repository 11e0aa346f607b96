package loops

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// A File answers questions about the lines of one parsed file. It needs neither imports nor sibling files.
type File struct {
	pkg       *code.Package
	loops     map[ast.Node]*Loop
	functions map[ast.Node]map[int]bool
}

// NewFile indexes a parsed file.
func NewFile(fset *token.FileSet, syntax *ast.File) *File {
	return &File{pkg: code.FromFile(fset, syntax), loops: map[ast.Node]*Loop{}, functions: map[ast.Node]map[int]bool{}}
}

// A Loop is a for or range statement.
type Loop struct {
	From, To int  // its first and last lines
	Spins    bool // the source shows an unbounded path that neither works nor blocks
	MaySpin  bool // there is such a path if the calls on it do no work, which only CPU samples can tell
	Yields   bool // it calls runtime.Gosched

	idle, deciding map[int]bool
}

// Idle reports whether a line is on one of the paths that MaySpin is about.
func (l *Loop) Idle(line int) bool { return l.idle[line] }

// Decides reports whether a line is on an idle path that tests something.
// On any other, taking a lock is the loop's work and not a poll.
func (l *Loop) Decides(line int) bool { return l.deciding[line] }

// Loops returns the loops around a line in its own function, innermost first.
func (f *File) Loops(line int) []*Loop {
	var loops []*Loop
	_, around := f.enclosing(line)
	for _, c := range around {
		if f.loops[c.Node()] == nil {
			f.loops[c.Node()] = f.analyze(c)
		}
		loops = append(loops, f.loops[c.Node()])
	}
	return loops
}

func (f *File) analyze(c inspector.Cursor) *Loop {
	sure := newWalker(f.pkg, c, policy{}).loop()
	possible := newWalker(f.pkg, c, policy{trustCalls: true}).loop().spinning()
	deciding := possible.only(Tests | Selects)
	if !code.Has(code.Own(code.LoopBody(c.Node())), isBranch) {
		deciding = deciding.without(PollsAgain) // the one test is of the condition's own poll
	}
	return &Loop{
		From:    f.pkg.Line(c.Node().Pos()),
		To:      f.pkg.Line(c.Node().End()),
		Spins:   len(sure.spinning().without(Fails)) > 0,
		MaySpin: len(possible) > 0,
		Yields: code.Has(code.Own(c.Node()), func(call *ast.CallExpr) bool {
			return f.pkg.Callee(call) == "runtime.Gosched"
		}),
		idle:     possible.lines(f.pkg),
		deciding: deciding.lines(f.pkg),
	}
}

func isBranch(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.IfStmt, *ast.SwitchStmt, *ast.SelectStmt:
		return true
	}
	return false
}

// spinning keeps the paths that can repeat without end. One that only counts is doing its work.
func (ps paths) spinning() paths {
	return slices.DeleteFunc(ps.without(Sleeps|Bounded), func(path Path) bool {
		return path.Has(Counts) && !path.Has(Tests|Selects|Yields)
	})
}

// IdleInFunction reports whether a line is on a path through its function that may do no work and never blocks.
// A loop that calls the function can be spinning while it is at that line.
func (f *File) IdleInFunction(line int) bool {
	body, _ := f.enclosing(line)
	if body == nil {
		return false
	}
	if f.functions[body] == nil {
		w := newWalker(f.pkg, f.pkg.Cursor(body), policy{trustCalls: true})
		w.depth = 1
		f.functions[body] = w.function().without(Sleeps).lines(f.pkg)
	}
	return f.functions[body][line]
}

// enclosing returns the body of the function that a line is in, and the loops around the line, innermost first.
func (f *File) enclosing(line int) (body *ast.BlockStmt, loops []inspector.Cursor) {
	f.pkg.Cursor(f.pkg.Files[0]).Inspect(nil, func(c inspector.Cursor) bool {
		first, last := f.pkg.Line(c.Node().Pos()), f.pkg.Line(c.Node().End())
		if line < first || last < line {
			return false
		}
		switch node := c.Node().(type) {
		case *ast.FuncDecl:
			body, loops = node.Body, nil
		case *ast.FuncLit:
			if line == first || line == last { // these also hold the call or go statement that takes the closure
				return false
			}
			body, loops = node.Body, nil
		case *ast.ForStmt, *ast.RangeStmt:
			loops = slices.Insert(loops, 0, c)
		}
		return true
	})
	return body, loops
}
