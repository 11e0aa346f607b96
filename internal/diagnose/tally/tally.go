// Package tally sums and groups by key, in an order that does not change from run to run.
package tally

import (
	"cmp"
	"slices"
)

// Sums adds up weights by key. Ties go to the first seen. The zero value is empty.
type Sums[Key comparable] struct {
	Keys   []Key
	Weight map[Key]float64
	Total  float64
}

// Add adds to a key's weight.
func (t *Sums[Key]) Add(key Key, weight float64) {
	if t.Weight == nil {
		t.Weight = map[Key]float64{}
	}
	if _, seen := t.Weight[key]; !seen {
		t.Keys = append(t.Keys, key)
	}
	t.Weight[key] += weight
	t.Total += weight
}

// Ranked returns the keys, the heaviest first.
func (t *Sums[Key]) Ranked() []Key {
	return slices.SortedStableFunc(slices.Values(t.Keys), func(a, b Key) int { return cmp.Compare(t.Weight[b], t.Weight[a]) })
}

// Top returns the heaviest key, or the zero one.
func (t *Sums[Key]) Top() (key Key) {
	if len(t.Keys) == 0 {
		return key
	}
	return slices.MaxFunc(t.Keys, func(a, b Key) int { return cmp.Compare(t.Weight[a], t.Weight[b]) })
}

// Share is a key's part of the total.
func (t *Sums[Key]) Share(key Key) float64 { return Ratio(t.Weight[key], t.Total) }

// Ratio is zero if there is nothing to divide by.
func Ratio[N ~int | ~int64 | ~float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Partition splits items by key, in the order of first sight.
func Partition[Items ~[]Item, Item any, Key comparable](items Items, keyOf func(Item) Key) (parts []Items) {
	index := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		i, seen := index[key]
		if !seen {
			i = len(parts)
			index[key] = i
			parts = append(parts, nil)
		}
		parts[i] = append(parts[i], item)
	}
	return parts
}

// Sets is a disjoint-set forest.
type Sets[Key comparable] map[Key]Key

// Root returns the key that stands for key's set.
func (s Sets[Key]) Root(key Key) Key {
	for {
		parent, ok := s[key]
		if !ok {
			return key
		}
		key = parent
	}
}

// Join makes one set of two.
func (s Sets[Key]) Join(a, b Key) {
	if a, b = s.Root(a), s.Root(b); a != b {
		s[b] = a
	}
}
