package rewrite

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// A library may keep its pool or its timer where no value can be followed to. Its option's name then has to tell.
var (
	limitOption = regexp.MustCompile(`^(Set|With)?(Max(Open|Active)?(Conns|Connections|Active|Concurren\w+|Goroutines|` +
		`Workers|In[fF]light|ConnsPerHost)|(Max)?PoolSize|Concurrency|Parallelism|(Num)?Workers)$|` +
		`^(New\w*Pool\w*|LimitListener)$`)
	idleOption  = regexp.MustCompile(`^(Set|With)?MaxIdle(Conns|Connections|ConnsPerHost)?$`)
	timerOption = regexp.MustCompile(`^(Set|With)?(Max)?(Batch(Timeout|Delay|Interval|Wait)|Linger|` +
		`(Flush|Poll)(Interval|Frequency|Period))$`)
)

func limitOptionSites(p *flow.Program) []site { return optionSites(p, limitOption, limit) }

func timerOptionSites(p *flow.Program) []site { return optionSites(p, timerOption, delay) }

// idleOptionSites also has the literals of a library's pool that leave the option out.
func idleOptionSites(p *flow.Program) []site {
	sites := optionSites(p, idleOption, idleNumber)
	for literal := range flow.All[*ast.CompositeLit](p) {
		fields, ok := p.Info.TypeOf(literal).Underlying().(*types.Struct)
		if !ok || !p.Editable(literal) || !flow.Keyed(literal) {
			continue
		}
		for field := range fields.Fields() {
			name := field.Name()
			if !idleOption.MatchString(name) || p.LibraryOf(field) == "" || fieldValue(literal, name) != nil {
				continue
			}
			sites = append(sites, site{append(libraryCalls(p, field), literal), func() ([]Change, error) {
				add := func(e *editor, made assignment) { e.addField(literal, name, made.text) }
				changes := newIdleLimit(p, literal, field.Pkg().Name()+"'s "+name, add)
				changes[0].Original = "unset"
				return changes, nil
			}})
		}
	}
	return sites
}

// libraryCalls lists the calls into the library that declares an option.
func libraryCalls(p *flow.Program, option types.Object) (calls []ast.Node) {
	for call := range flow.All[*ast.CallExpr](p) {
		if called := p.Called(call); called != nil && p.LibraryOf(called) == p.LibraryOf(option) {
			calls = append(calls, call.Fun)
		}
	}
	return calls
}

// optionSites are the numbers that the user's code gives to a library's fields and functions of certain names.
func optionSites(p *flow.Program, names *regexp.Regexp, numberOf func(use ast.Expr, subject string) number) (sites []site) {
	for node := range flow.All[ast.Node](p) {
		option, value := optionSet(p, node)
		if option == nil || !names.MatchString(option.Name()) || !p.Editable(node) || p.LibraryOf(option) == "" {
			continue
		}
		number := numberOf(value, option.Pkg().Name()+"'s "+option.Name())
		sites = append(sites, number.site(p, libraryCalls(p, option)...))
	}
	return sites
}

// optionSet divides `Name: value`, `x.Name = value`, and a call of Name with one number among its arguments.
// The option is nil for any other node.
func optionSet(p *flow.Program, node ast.Node) (option types.Object, value ast.Expr) {
	switch node := node.(type) {
	case *ast.KeyValueExpr:
		return p.Object(node.Key), node.Value
	case *ast.AssignStmt:
		return p.Object(node.Lhs[0]), node.Rhs[0]
	case *ast.CallExpr:
		numbers := slices.DeleteFunc(slices.Clone(node.Args), func(arg ast.Expr) bool { return !isInteger(p, arg) })
		if called := p.Called(node); called != nil && len(numbers) == 1 {
			return called, numbers[0]
		}
	}
	return nil, nil
}

func isInteger(p *flow.Program, e ast.Expr) bool {
	basic, ok := p.Info.TypeOf(e).Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}
