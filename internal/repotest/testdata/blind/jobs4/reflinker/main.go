// Reflinker resolves the symbol references of a workspace.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type reference struct {
	name   string
	target int
}

type document struct {
	refs []*reference
}

type scope map[string]int

func (s scope) resolve(r *reference) {
	if id, ok := s[r.name]; ok {
		r.target = id
	}
}

// forEach applies fn to all items and returns when it is done.
func forEach[T any](items []T, fn func(T)) {
	var wg sync.WaitGroup
	if *fixed {
		size := len(items)/runtime.GOMAXPROCS(0) + 1
		for part := range slices.Chunk(items, size) {
			wg.Go(func() {
				for _, item := range part {
					fn(item)
				}
			})
		}
	} else {
		for _, item := range items {
			wg.Go(func() { fn(item) })
		}
	}
	wg.Wait()
}

func (d *document) link(s scope) int {
	forEach(d.refs, s.resolve)
	sum := 0
	for _, r := range d.refs {
		sum += r.target
	}
	return sum
}

func main() {
	flag.Parse()
	symbols := scope{}
	names := make([]string, 2000)
	for i := range names {
		names[i] = fmt.Sprintf("pkg%d.Symbol%d", i%40, i)
		symbols[names[i]] = i
	}
	doc := &document{}
	for i := range 50_000 {
		doc.refs = append(doc.refs, &reference{name: names[i*7%len(names)]})
	}
	total := 0
	for edit := range 50 {
		symbols[names[edit]] += edit
		total += doc.link(symbols)
	}
	fmt.Println("checksum", total)
}
