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
	// along, if set, makes the edits that must go with each value.
	along func(*editor, assignment)
}

// spot is where a number can be changed.
type spot struct {
	// expr is replaced. If the number is a library's default, it is the literal that gets field.
	expr  ast.Expr
	field *types.Var
	// old is its value, or 1 if it depends on the machine and so is multiplied.
	old                    int64
	multiplied, isDuration bool
	// unit is what one of it stands for, if it is a plain number that is made a duration later.
	unit time.Duration
	// exact is set if the number in use is the one written here, with no arithmetic between.
	exact              bool
	name, flag, caveat string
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
	// What is assigned under a condition is the least likely. What a caller passes overrides a default, and lies further away.
	slices.SortStableFunc(origins, func(a, b flow.Origin) int {
		return cmp.Or(conditions(p, a)-conditions(p, b), len(b.Trail)-len(a.Trail))
	})
	var spots []spot
	for _, origin := range origins {
		spots = append(spots, spotsOf(p, origin)...)
	}
	if len(spots) > mostSpots {
		return nil, fmt.Errorf("%s at %s may come from %d places", n.subject, place(p, n.use), len(spots))
	}
	if len(spots) == 0 && len(origins) > 0 && p.Editable(n.use) {
		from := origins[0].Expr
		return nil, fmt.Errorf("%s at %s comes from `%s` at %s, which is not a number in your source. Change it where it is set",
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
		e.addField(at.expr.(*ast.CompositeLit), at.field.Name(), text)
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

// spotsOf leaves out what is zero or less, which stands for "unset" or "no limit".
func spotsOf(p *flow.Program, origin flow.Origin) []spot {
	at := spot{expr: origin.Expr, exact: !origin.Computed, isDuration: typeName(p, origin.Expr) == "time.Duration"}
	var isConstant bool
	at.old, isConstant = constantOf(p, origin.Expr)
	at.unit = unitOf(p, origin.Trail)
	switch {
	case isConstant && at.old <= 0, !isSetting(p, origin.Trail):
		return nil
	case isConstant && !p.Editable(origin.Expr):
		return overrides(p, origin, at)
	case !p.Editable(origin.Expr), !isConstant && !countsCores(p, origin.Expr):
		return nil
	case !isConstant:
		at.old, at.multiplied, at.exact = 1, true, false
	}
	if named := lastName(p, origin); named != nil {
		at.name = named.Name()
		if others := otherUses(p, named, origin); len(others) > 0 {
			at.caveat = fmt.Sprintf("`%s` is also used at %s, which gets the new value too.", at.name, others)
		}
	}
	if origin.Flag != "" {
		at.flag = origin.Flag
		at.name = "the default of -" + origin.Flag
		at.caveat = strings.TrimSpace(fmt.Sprintf("%s It has no effect where -%s is given.", at.caveat, origin.Flag))
	}
	return []spot{at}
}

// unitOf returns the time.Millisecond of time.Duration(n) * time.Millisecond, or 0 if a trail has no such step.
func unitOf(p *flow.Program, trail []ast.Expr) time.Duration {
	last := trail[len(trail)-1]
	if typeName(p, last) == "time.Duration" {
		return 0
	}
	for _, e := range slices.Backward(trail) {
		if product, ok := e.(*ast.BinaryExpr); ok && product.Op == token.MUL && typeName(p, e) == "time.Duration" {
			for _, factor := range []ast.Expr{product.X, product.Y} {
				if unit, isConstant := constantOf(p, factor); isConstant && !slices.Contains(trail, factor) {
					return time.Duration(unit)
				}
			}
		}
	}
	return 0
}

// isSetting is false for a number that is an element of something, or that becomes a duration in an unknown way.
func isSetting(p *flow.Program, trail []ast.Expr) bool {
	isElement := slices.ContainsFunc(trail, func(e ast.Expr) bool {
		switch p.Info.TypeOf(e).Underlying().(type) {
		case *types.Slice, *types.Array, *types.Map:
			return true
		}
		return false
	})
	becomesDuration := typeName(p, trail[0]) == "time.Duration" && typeName(p, trail[len(trail)-1]) != "time.Duration"
	return !isElement && (!becomesDuration || unitOf(p, trail) > 0)
}

func countsCores(p *flow.Program, e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		return p.Callee(call) == "runtime.NumCPU" || p.Callee(call) == "runtime.GOMAXPROCS"
	}
	_, isArithmetic := e.(*ast.BinaryExpr)
	return isArithmetic && flow.Has(e, func(call *ast.CallExpr) bool { return countsCores(p, call) })
}

// lastName is the constant, variable or field that an origin is first stored in, or nil.
func lastName(p *flow.Program, origin flow.Origin) types.Object {
	for _, e := range slices.Backward(origin.Trail[:len(origin.Trail)-1]) {
		object := p.Object(e)
		if function, _ := p.Parameter(object); object != nil && function == nil {
			return object
		}
	}
	return nil
}

// otherUses lists a few places that read a name for another purpose than the origin's trail.
func otherUses(p *flow.Program, named types.Object, origin flow.Origin) string {
	const most = 3
	var places []string
	if v, ok := named.(*types.Var); ok && v.IsField() {
		return ""
	}
	for _, use := range p.Uses(named) {
		if at := place(p, use); !slices.Contains(origin.Trail, use) && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	if len(places) > most {
		return strings.Join(places[:most], ", ") + " and elsewhere"
	}
	return strings.Join(places, ", ")
}

// unshared changes one use of a name that has others. It is for when those must keep their value.
func unshared(p *flow.Program, origin flow.Origin) []spot {
	for i, e := range origin.Trail {
		old, isConstant := constantOf(p, e)
		named, isNamed := p.Object(e).(*types.Const)
		if !isConstant || !isNamed || e == origin.Expr || old <= 0 || !p.Editable(e) || !isSetting(p, origin.Trail[:i+1]) {
			continue
		}
		if others := otherUses(p, named, origin); others != "" {
			return []spot{{
				expr: e, old: old, exact: !origin.Computed, isDuration: typeName(p, e) == "time.Duration",
				unit:   unitOf(p, origin.Trail[:i+1]),
				name:   "in place of " + named.Name(),
				caveat: fmt.Sprintf("`%s` keeps its value at %s.", named.Name(), others),
			}}
		}
	}
	return nil
}

// overrides sets a library's default aside, in each of the user's literals that leave its field out.
func overrides(p *flow.Program, origin flow.Origin, at spot) (spots []spot) {
	for _, field := range configuredBy(p, origin) {
		for literal := range flow.All[*ast.CompositeLit](p) {
			fields := p.Struct(literal)
			if fields == nil || !p.Editable(literal) || !flow.Keyed(literal) || fieldValue(literal, field.Name()) != nil {
				continue
			}
			if slices.Contains(slices.Collect(fields.Fields()), field) {
				at.expr, at.field, at.name = literal, field, field.Name()
				spots = append(spots, at)
			}
		}
	}
	return spots
}

// configuredBy lists the exported fields of the default's type that it is stored in, or that the function
// which returns it would return in its place.
func configuredBy(p *flow.Program, origin flow.Origin) (fields []*types.Var) {
	candidates := slices.Clone(origin.Trail)
	for _, e := range origin.Trail {
		if statement, ok := p.Parent(e).(*ast.ReturnStmt); ok {
			for other := range flow.Inside[*ast.ReturnStmt](p.Function(statement)) {
				candidates = append(candidates, other.Results...)
			}
		}
	}
	for _, e := range candidates {
		field, ok := p.Object(e).(*types.Var)
		if ok && field.IsField() && field.Exported() && !slices.Contains(fields, field) &&
			types.Identical(field.Type(), types.Default(p.Info.TypeOf(origin.Expr))) {
			fields = append(fields, field)
		}
	}
	return fields
}

// keepUp raises a second number, such as an idle limit, that would otherwise hold the first back.
func (e *editor) keepUp(second, first ast.Expr, made assignment) {
	if !e.Editable(second) || e.ComesFrom(second, made.expr) {
		return
	}
	old, isConstant := constantOf(e.Program, second)
	switch {
	case isConstant && made.exact && old >= made.value:
	case e.Parent(statementAround(e.Program, second)) == e.Parent(statementAround(e.Program, first)) && e.inScope(first, second):
		e.replace(second, e.newText(first, made))
	case made.exact:
		e.replace(second, made.text)
	}
}

// inScope reports whether the names in e mean the same at another node.
func (e *editor) inScope(expr ast.Expr, at ast.Node) bool {
	return !flow.Has(expr, func(name *ast.Ident) bool {
		selector, isSelector := e.Parent(name).(*ast.SelectorExpr)
		return !(isSelector && selector.Sel == name) && lookUp(e.Program, at, name.Name) != e.Object(name)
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
var rateWords = regexp.MustCompile(`(^|[-_.])(rate|quota|burst|throttl|[qrt]p[sm])|Rate|Quota|Burst|Throttl|[QRT]P[SM]|[pP]er[-_]?([sS]ec|[mM]inute)`)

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
