package rules

import (
	"cmp"
	"slices"
)

// tally sums weights by key. Ties go to the first seen, so that a trace always gives the same report.
type tally[Key comparable] struct {
	keys   []Key
	weight map[Key]float64
	total  float64
}

func (t *tally[Key]) add(key Key, weight float64) {
	if t.weight == nil {
		t.weight = map[Key]float64{}
	}
	if _, seen := t.weight[key]; !seen {
		t.keys = append(t.keys, key)
	}
	t.weight[key] += weight
	t.total += weight
}

// ranked returns the keys, the heaviest first.
func (t *tally[Key]) ranked() []Key {
	return slices.SortedStableFunc(slices.Values(t.keys), func(a, b Key) int { return cmp.Compare(t.weight[b], t.weight[a]) })
}

// top returns the heaviest key, or the zero one.
func (t *tally[Key]) top() (key Key) {
	if len(t.keys) == 0 {
		return key
	}
	return slices.MaxFunc(t.keys, func(a, b Key) int { return cmp.Compare(t.weight[a], t.weight[b]) })
}

func (t *tally[Key]) share(key Key) float64 { return ratio(t.weight[key], t.total) }

// partition splits items by key, in the order of first sight.
func partition[Items ~[]Item, Item any, Key comparable](items Items, keyOf func(Item) Key) (parts []Items) {
	index := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		i, seen := index[key]
		if !seen {
			i, index[key] = len(parts), len(parts)
			parts = append(parts, nil)
		}
		parts[i] = append(parts[i], item)
	}
	return parts
}

// unions is a disjoint-set forest.
type unions[Key comparable] map[Key]Key

func (u unions[Key]) root(key Key) Key {
	for {
		parent, ok := u[key]
		if !ok {
			return key
		}
		key = parent
	}
}

func (u unions[Key]) join(a, b Key) {
	if a, b = u.root(a), u.root(b); a != b {
		u[b] = a
	}
}
