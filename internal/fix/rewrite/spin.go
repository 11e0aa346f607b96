package rewrite

import (
	"fmt"
	"go/ast"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/vet/busyloop"
)

// spinSites are the loops that vet finds to spin. It has a fix where blocking can't be told from spinning.
func spinSites(p *flow.Program) (sites []site) {
	for _, diagnostic := range diagnostics(p, busyloop.Analyzer) {
		loop := loopAt(p, diagnostic)
		if loop == nil {
			continue
		}
		sites = append(sites, site{[]ast.Node{loop}, func() ([]Change, error) {
			edits := suggested(p, diagnostic)
			if edits == nil {
				return nil, fmt.Errorf("the loop at %s polls something that it can't block on as it stands", place(p, loop))
			}
			change := newChange(p, report.BlockInsteadOfSpin, loop, "the select that spins")
			change.Original, change.SavesCPU = "with default", true
			change.Options = []Option{{
				Label: "without", Summary: "Remove the select's default, so that it blocks", Edits: edits,
			}}
			return []Change{change}, nil
		}})
	}
	return sites
}
