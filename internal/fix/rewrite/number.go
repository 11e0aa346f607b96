package rewrite

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

// mostSpots is more than a setting has. Beyond it, the number is data.
const mostSpots = 8

// number is a count or a duration that the program uses, and that a change would raise or lower.
type number struct {
	sort    report.FixSort
	subject string
	use     ast.Expr
	verb    string // starts the summary
	judge   string
	// values lists what to try in place of a value, the nearest first. A duration's are in nanoseconds.
	values func(old int64) []int64
	// mayBeZero is set if zero means "none". Otherwise it stands for "unset" or "no limit", and is left alone.
	mayBeZero bool
	// along, if set, makes the edits that must go with each value.
	along func(*editor, assignment)
}

// assignment is a spot with its new value.
type assignment struct {
	spot
	value int64
	text  string // the new expression
}

// anchors are the lines through which the number comes.
func (n number) anchors(p *flow.Program) (nodes []ast.Node) {
	for _, origin := range p.Origins(n.use) {
		for _, e := range origin.Trail {
			nodes = append(nodes, e)
		}
	}
	return nodes
}

// site is a site at the given anchors, and at the number's own.
func (n number) site(p *flow.Program, anchors ...ast.Node) site {
	return site{append(anchors, n.anchors(p)...), func() ([]Change, error) { return n.changes(p) }}
}

// changes has one change for each place where the number may be written. Only runs can tell which is in effect.
func (n number) changes(p *flow.Program) (changes []Change, err error) {
	origins := slices.Clone(p.Origins(n.use))
	if name := rateName(origins); name != "" {
		return nil, rateLimiter(p, n.use, "it is set by "+name)
	}
	// What is assigned under a condition is the least likely.
	// What a caller passes overrides a default, and lies further away.
	slices.SortStableFunc(origins, func(a, b flow.Origin) int {
		return cmp.Or(conditions(p, a)-conditions(p, b), len(b.Trail)-len(a.Trail))
	})
	var spots []spot
	for _, origin := range origins {
		spots = append(spots, spotsOf(p, origin, n.mayBeZero)...)
	}
	if len(spots) > mostSpots {
		return nil, fmt.Errorf("%s at %s may come from %d places", n.subject, place(p, n.use), len(spots))
	}
	if len(spots) == 0 && len(origins) > 0 && p.Editable(n.use) {
		from := origins[0].Expr
		return nil, fmt.Errorf("%s at %s comes from `%s` at %s, which is not a number in your source. "+
			"Change it where it is set",
			n.subject, place(p, n.use), types.ExprString(from), place(p, from))
	}
	if len(origins) == 1 {
		spots = append(spots, unshared(p, origins[0])...)
	}
	for _, at := range spots {
		changes = append(changes, n.changeAt(p, at))
	}
	return changes, nil
}

func conditions(p *flow.Program, origin flow.Origin) (count int) {
	for _, e := range origin.Trail {
		if _, conditional := flow.Around[*ast.IfStmt](p, e); conditional && is[*ast.AssignStmt](p.Parent(e)) {
			count++
		}
	}
	return count
}

func (n number) changeAt(p *flow.Program, at spot) Change {
	subject := n.subject
	if at.name != "" {
		subject += " (" + at.name + ")"
	}
	change := newChange(p, n.sort, at.expr, subject)
	change.Numeric, change.Judge, change.Original = true, n.judge, at.label(p, at.old)
	change.Flag = at.flag
	if at.caveat != "" {
		change.Caveats = []string{at.caveat}
	}
	unit := max(int64(at.unit), 1)
	for _, value := range n.values(at.old * unit) {
		if value%unit != 0 {
			continue
		}
		value /= unit
		e := &editor{Program: p}
		made := e.assign(at, value)
		if n.along != nil {
			n.along(e, made)
		}
		label := at.label(p, value)
		summary := fmt.Sprintf("%s %s from %s to %s", n.verb, subject, change.Original, label)
		change.Options = append(change.Options, Option{Label: label, Summary: summary, Edits: e.edits})
	}
	return change
}

func (s spot) label(p *flow.Program, value int64) string {
	switch {
	case s.multiplied && value == 1:
		return types.ExprString(s.expr)
	case s.multiplied:
		return multiple(p, s.expr, value)
	case s.isDuration, s.unit > 0:
		return (time.Duration(value) * max(s.unit, 1)).String()
	}
	return strconv.FormatInt(value, 10)
}

func (e *editor) assign(at spot, value int64) assignment {
	text := at.label(e.Program, value)
	if at.isDuration {
		text = e.duration(at.expr, time.Duration(value))
	} else if at.unit > 0 {
		text = strconv.FormatInt(value, 10)
	}
	if at.field != nil {
		e.setField(at.expr, at.field.Name(), text)
		return assignment{at, value, text}
	}
	switch e.Parent(at.expr).(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr:
		if strings.Contains(text, " ") {
			text = "(" + text + ")"
		}
	}
	e.replace(at.expr, text)
	return assignment{at, value, text}
}

func (e *editor) duration(at ast.Node, d time.Duration) string {
	unit, name := time.Nanosecond, "Nanosecond"
	for _, larger := range []string{"Microsecond", "Millisecond", "Second"} {
		if d%(1000*unit) == 0 {
			unit, name = 1000*unit, larger
		}
	}
	if d == unit {
		return e.use(at, "time", name)
	}
	return fmt.Sprintf("%d * %s", d/unit, e.use(at, "time", name))
}

// multiple spells factor times e, and folds it into a factor that e has.
func multiple(p *flow.Program, e ast.Expr, factor int64) string {
	product, ok := e.(*ast.BinaryExpr)
	if !ok {
		return fmt.Sprintf("%d * %s", factor, types.ExprString(e))
	}
	if product.Op == token.MUL {
		if n, ok := constantOf(p, product.X); ok {
			return multiple(p, product.Y, factor*n)
		}
		if n, ok := constantOf(p, product.Y); ok {
			return multiple(p, product.X, factor*n)
		}
	}
	return fmt.Sprintf("%d * (%s)", factor, types.ExprString(e))
}

func constantOf(p *flow.Program, e ast.Expr) (int64, bool) {
	value := p.Info.Types[e].Value
	if value == nil {
		return 0, false
	}
	return constant.Int64Val(constant.ToInt(value))
}

// keepUp raises a second number, such as an idle limit, that would otherwise hold the first back.
func (e *editor) keepUp(second, first ast.Expr, made assignment) {
	if !e.Editable(second) || e.ComesFrom(second, made.expr) {
		return
	}
	old, isConstant := constantOf(e.Program, second)
	switch {
	case isConstant && made.exact && old >= made.value:
	case e.Parent(statementAround(e.Program, second)) == e.Parent(statementAround(e.Program, first)) &&
		e.inScope(first, second):
		e.replace(second, e.newText(first, made))
	case made.exact:
		e.replace(second, made.text)
	}
}

// inScope reports whether the names in e mean the same at another node.
func (e *editor) inScope(expr ast.Expr, at ast.Node) bool {
	return !flow.Has(expr, func(name *ast.Ident) bool {
		selector, isSelector := e.Parent(name).(*ast.SelectorExpr)
		isMember := isSelector && selector.Sel == name
		return !isMember && lookUp(e.Program, at, name.Name) != e.Object(name)
	})
}

// newText is an expression as it reads after an assignment.
func (e *editor) newText(expr ast.Expr, made assignment) string {
	text := e.Text(expr)
	if !flow.Contains(expr, made.expr) {
		return text
	}
	return text[:made.expr.Pos()-expr.Pos()] + made.text + text[made.expr.End()-expr.Pos():]
}

// rateWords mark a number that keeps to a quota, in camel case or in a flag's name.
var rateWords = regexp.MustCompile(`(^|[-_.])(rate|quota|burst|throttl|[qrt]p[sm])|Rate|Quota|Burst|Throttl|` +
	`(^|[a-z])[QRT]P[SM]|[pP]er[-_]?([sS]ec|[mM]inute)`)

func rateName(origins []flow.Origin) string {
	for _, origin := range origins {
		names := []string{origin.Flag}
		for _, e := range origin.Trail {
			for name := range flow.Inside[*ast.Ident](e) {
				names = append(names, name.Name)
			}
		}
		if at := slices.IndexFunc(names, rateWords.MatchString); at >= 0 {
			return "`" + names[at] + "`"
		}
	}
	return ""
}

func rateLimiter(p *flow.Program, at ast.Node, sign string) error {
	return fmt.Errorf("%s looks like a rate limiter, since %s. A rate limiter is never changed", place(p, at), sign)
}

// doubled returns a series of values: the old one doubled, again and again, up to most.
func doubled(steps int, most int64) func(int64) []int64 {
	return func(old int64) (values []int64) {
		for value := 2 * old; len(values) < steps && value > 0 && value <= most; value *= 2 {
			values = append(values, value)
		}
		return values
	}
}

// roundValues lists 1, 2, 5, 10, 20 and so on, from least to most.
func roundValues(least, most int64) (values []int64) {
	for power := int64(1); power > 0 && power <= min(most, 1e17); power *= 10 {
		for _, digit := range []int64{1, 2, 5} {
			if value := digit * power; value >= least && value <= most {
				values = append(values, value)
			}
		}
	}
	return values
}
