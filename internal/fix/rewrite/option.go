package rewrite

import (
	"go/ast"
	"go/types"
	"regexp"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// A library may keep its pool or its timer where no value can be followed to. Its option's name then has to tell.
var (
	limitOption = regexp.MustCompile(
		`^(Set|With)?(Max(Open|Active)?(Conns|Connections|Active|Concurren\w+|Goroutines|Workers|In[fF]light)|` +
			`(Max)?PoolSize|Concurrency|Parallelism|(Num)?Workers)$`,
	)
	timerOption = regexp.MustCompile(`^(Set|With)?(Max)?(Batch(Timeout|Delay|Interval|Wait)|Linger|` +
		`(Flush|Poll)(Interval|Frequency|Period))$`)
)

func limitOptionSites(p *flow.Program) []site { return optionSites(p, limitOption, limit) }

func timerOptionSites(p *flow.Program) []site { return optionSites(p, timerOption, delay) }

// optionSites are the numbers that the user's code gives to a library's fields and functions of certain names.
func optionSites(p *flow.Program, names *regexp.Regexp, numberOf func(use ast.Expr, subject string) number) (sites []site) {
	for node := range flow.All[ast.Node](p) {
		option, value := optionSet(p, node)
		if option == nil || !names.MatchString(option.Name()) || !p.Editable(node) || p.LibraryOf(option) == "" {
			continue
		}
		var calls []ast.Node
		for call := range flow.All[*ast.CallExpr](p) {
			if called := p.Called(call); called != nil && p.LibraryOf(called) == p.LibraryOf(option) {
				calls = append(calls, call.Fun)
			}
		}
		sites = append(sites, numberOf(value, option.Pkg().Name()+"'s "+option.Name()).site(p, calls...))
	}
	return sites
}

// optionSet divides `Name: value`, `x.Name = value` and `Name(value)`. The option is nil for any other node.
func optionSet(p *flow.Program, node ast.Node) (option types.Object, value ast.Expr) {
	switch node := node.(type) {
	case *ast.KeyValueExpr:
		return p.Object(node.Key), node.Value
	case *ast.AssignStmt:
		return p.Object(node.Lhs[0]), node.Rhs[0]
	case *ast.CallExpr:
		if len(node.Args) == 1 {
			return p.Object(node.Fun), node.Args[0]
		}
	}
	return nil, nil
}
