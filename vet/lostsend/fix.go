package lostsend

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// addBuffer gives the channel a place for each goroutine. That is enough if each
// sends once. It is safe if the send is the last thing that each does: an
// unbuffered send also holds back what follows until the receiver has come.
func (ch *channel) addBuffer() []analysis.SuggestedFix {
	senders := map[inspector.Cursor]bool{}
	for _, s := range ch.sends {
		_, isGo := s.start.Node().(*ast.GoStmt) // a group's Go goes on to release those who wait for it
		if !isGo || ch.watched || !ch.startsOnce(s.goroutine) || !ch.sendsLast(s) {
			return nil
		}
		senders[s.start] = true
	}
	if code.Has(ast.Preorder(ch.function.Node()), func(b *ast.BranchStmt) bool { return b.Tok == token.GOTO }) {
		return nil
	}
	if ch.closed && len(senders) > 1 {
		return nil // one sender could now reach its close before another has sent
	}
	args := ch.made.Args
	edit := analysis.TextEdit{Pos: args[0].End(), End: args[0].End(), NewText: fmt.Appendf(nil, ", %d", len(senders))}
	if len(args) > 1 {
		edit = analysis.TextEdit{Pos: args[1].Pos(), End: args[1].End(), NewText: fmt.Append(nil, len(senders))}
	}
	return []analysis.SuggestedFix{{
		Message:   fmt.Sprintf("Give %s a buffer of %d", ch.variable.Name(), len(senders)),
		TextEdits: []analysis.TextEdit{edit},
	}}
}

func (ch *channel) sendsLast(s send) bool {
	defersWork := code.Has(code.Own(s.body), func(d *ast.DeferStmt) bool {
		return ch.CallTo(d.Call, "close") == nil || !ch.isIt(d.Call.Args[0], s)
	})
	if defersWork || code.FunctionAround(s.at) != ch.Cursor(s.body).Parent() {
		return false
	}
	for c := s.at; c.Node() != s.body; c = c.Parent() {
		switch c.Node().(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return false
		case *ast.CaseClause, *ast.CommClause: // its siblings are alternatives
			continue
		}
		if kind, _ := c.ParentEdge(); kind == edge.IfStmt_Body {
			continue
		}
		for next, ok := c.NextSibling(); ok; next, ok = next.NextSibling() {
			if exit, returns := next.Node().(*ast.ReturnStmt); returns {
				return !slices.ContainsFunc(exit.Results, func(e ast.Expr) bool { return !ch.Inert(e) })
			}
			if closing := ch.CallTo(next.Node(), "close"); closing == nil || !ch.isIt(closing.Args[0], s) {
				return false
			}
		}
	}
	return true
}

// isIt reports whether e names the channel as the send does.
func (ch *channel) isIt(e ast.Expr, s send) bool {
	return ch.Var(e) == ch.Var(s.at.Node().(*ast.SendStmt).Chan)
}
