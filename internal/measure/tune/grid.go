package tune

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"github.com/schedscope/schedscope/internal/measure/abtest"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
)

const (
	procsKey = "GOMAXPROCS"
	// maxVariants is about where a sweep of a one-second program passes half an hour.
	maxVariants = 128
)

// grid is every combination of the values to try, in which each key may also be left unset.
type grid struct {
	procs  []int
	chosen bool // the user named the procs
	others []workload.Choice
	// fixed is set if the environment or the program sets GOMAXPROCS, so that pinning does not lower it.
	fixed bool
}

func newGrid(choices []workload.Choice, usableCPUs int) grid {
	var g grid
	for _, choice := range choices {
		if choice.Key == procsKey {
			n, _ := strconv.Atoi(choice.Value)
			g.procs, g.chosen = append(g.procs, n), true
		} else if !slices.Contains(g.others, choice) {
			g.others = append(g.others, choice)
		}
	}
	for n := 1; !g.chosen && n < 2*usableCPUs; n *= 2 {
		g.procs = append(g.procs, min(n, usableCPUs))
	}
	slices.Sort(g.procs)
	g.procs = slices.Compact(g.procs)
	return g
}

// addNodes adds the CPUs of each NUMA node, and returns a note if there is nothing to choose between.
func (g *grid) addNodes(sysfs fs.FS, allowed cpuset.Set) (note string, err error) {
	nodes, err := cpuset.Nodes(sysfs, allowed)
	if err != nil {
		return "", err
	}
	if len(nodes) < 2 {
		return "All the CPUs here are on one NUMA node, so --numa adds nothing to try.", nil
	}
	for _, node := range nodes {
		if choice := (workload.Choice{Key: report.CPUs, Value: node.String()}); !slices.Contains(g.others, choice) {
			g.others = append(g.others, choice)
		}
	}
	return "", nil
}

// variants lists the grid in the order of the table. Usual is the default's GOMAXPROCS, or 0 if that is unknown.
func (g grid) variants(usual int) ([]report.Variant, error) {
	tooMany := fmt.Errorf("these values combine into more than %d settings. Try fewer at a time; "+
		"--procs with one value narrows the sweep most", maxVariants)
	groups := []report.Setting{{}}
	for _, choice := range g.others {
		for _, group := range groups {
			if _, taken := group[choice.Key]; !taken {
				groups = append(groups, with(group, choice.Key, choice.Value))
			}
		}
		if len(groups) > maxVariants {
			return nil, tooMany
		}
	}
	var variants []report.Variant
	for _, group := range groups {
		variants = append(variants, g.scaling(group, usual)...)
	}
	if len(variants) > maxVariants {
		return nil, tooMany
	}
	return variants, nil
}

// scaling is one group at each GOMAXPROCS. The value that it has anyway is run once, unset.
func (g grid) scaling(group report.Setting, usual int) []report.Variant {
	set, _ := cpuset.Parse(group[report.CPUs])
	procs := g.procs
	if len(set) > 0 && !g.fixed {
		usual = min(usual, len(set))
	}
	if len(set) > 0 && len(procs) > 0 && !g.chosen {
		procs = slices.DeleteFunc(slices.Clone(procs), func(n int) bool { return n >= len(set) })
		if g.fixed {
			procs = append(procs, len(set))
		}
	}
	unset := report.Variant{Name: group.String(), Setting: group, GOMAXPROCS: usual, Default: len(group) == 0}
	if unset.Default {
		unset.Name = abtest.DefaultName
		if usual > 0 {
			unset.Name = fmt.Sprintf("%s=%d (%s)", procsKey, usual, abtest.DefaultName)
		}
	}
	variants := []report.Variant{unset}
	for _, n := range procs {
		if n != usual {
			setting := with(group, procsKey, strconv.Itoa(n))
			variants = append(variants, report.Variant{Name: setting.String(), Setting: setting, GOMAXPROCS: n})
		}
	}
	slices.SortStableFunc(variants, func(a, b report.Variant) int { return cmp.Compare(a.GOMAXPROCS, b.GOMAXPROCS) })
	return variants
}

func with(setting report.Setting, key, value string) report.Setting {
	setting = maps.Clone(setting)
	setting[key] = value
	return setting
}
