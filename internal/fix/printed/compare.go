package printed

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report/units"
)

// Reference is one output of several runs of the original.
type Reference struct {
	// Metric, if set, finds numbers that are meant to change.
	Metric *regexp.Regexp

	runs         []*run
	periodic     []Periodic
	mostPeriodic int
}

// Comparison is what came of checking a run against a Reference.
type Comparison struct {
	// Compared counts the words that had to be the same. Varying are those that differ between runs
	// of the original, and Timings those that were left out as times or speeds.
	Compared, Varying, Timings int
	// Periodic counts the messages that were left out as printed by the clock, in the run that has the most.
	Periodic int
	// Difference reads on from "it", and is empty if the run passed.
	Difference string
}

type run struct {
	*Stream
	parsed     []line
	vocabulary map[string]bool
}

func (r *Reference) parse(s *Stream) *run {
	s, removed := s.without(r.periodic)
	r.mostPeriodic = max(r.mostPeriodic, removed)
	kept := s.kept()
	if at := slices.IndexFunc(r.runs, func(o *run) bool { return o.inOrder == s.inOrder && o.lines == s.lines }); at >= 0 {
		return r.runs[at]
	}
	parsed := &run{Stream: s, vocabulary: map[string]bool{}}
	for _, text := range kept {
		parsed.parsed = append(parsed.parsed, parseLine(text, r.Metric))
		for _, w := range parsed.parsed[len(parsed.parsed)-1].words {
			parsed.vocabulary[w.text] = true
		}
	}
	return parsed
}

// Add takes a run of the original.
func (r *Reference) Add(s *Stream) { r.runs = append(r.runs, r.parse(s)) }

// Compare needs a run to have been added.
//
// Lines are grouped by their shape: the words that every run has, with a blank for each other word and each number.
// Within a group, a blank must hold the same values in the same order if it does in every run of the original;
// or else the same values in any order, if it does that. So goroutines may print in any order if they already do.
func (r *Reference) Compare(s *Stream) Comparison {
	changed := r.parse(s)
	var c Comparison
	if !changed.whole() && agree(r.runs, func(o *run) uint64 { return o.anyOrder }) &&
		changed.anyOrder == r.runs[0].anyOrder {
		// Which lines were kept depends on their order, so the checksums say more than the words can.
		for _, l := range changed.parsed {
			c.Compared += len(l.words)
		}
	} else {
		c = r.compareWords(changed)
	}
	c.Periodic = r.mostPeriodic
	switch first := r.runs[0]; {
	case c.Difference != "":
	case agree(r.runs, func(o *run) int { return o.lines }) && changed.lines != first.lines:
		c.Difference = fmt.Sprintf("prints %s, where the original prints %d",
			units.Plural(changed.lines, "line"), first.lines)
	case c.Timings > 0: // the checksums of the whole are bound to differ
		if agree(r.runs, func(o *run) uint64 { return o.dropped }) && changed.dropped != first.dropped {
			c.Difference = otherText
		}
	case agree(r.runs, func(o *run) uint64 { return o.anyOrder }) && changed.anyOrder != first.anyOrder:
		c.Difference = otherText
	case agree(r.runs, func(o *run) uint64 { return o.inOrder }) && changed.inOrder != first.inOrder:
		c.Difference = anotherOrder
	}
	return c
}

const (
	otherText    = "prints other text than the original, where its runs all print the same"
	anotherOrder = "prints its lines in another order than the original, whose runs all have one order"
)

func agree[Item any, Key comparable](items []Item, key func(Item) Key) bool {
	return !slices.ContainsFunc(items, func(item Item) bool { return key(item) != key(items[0]) })
}

// shaped is a run's lines by shape, and the order of the shapes.
type shaped struct {
	groups map[string][]line
	order  string
}

func (r *Reference) shape(o *run) shaped {
	result := shaped{groups: map[string][]line{}}
	var order strings.Builder
	for _, l := range o.parsed {
		var shape strings.Builder
		for _, w := range l.words {
			if w.isTiming || hasDigit(w.text) ||
				slices.ContainsFunc(r.runs, func(o *run) bool { return !o.vocabulary[w.text] }) {
				w.text = "#"
			}
			shape.WriteString(w.text + " ")
		}
		result.groups[shape.String()] = append(result.groups[shape.String()], l)
		order.WriteString(shape.String() + "\n")
	}
	result.order = order.String()
	return result
}

func (r *Reference) compareWords(changed *run) (c Comparison) {
	var originals []shaped
	shapes := map[*run]shaped{} // runs that print the same are one
	for _, o := range append(slices.Clip(r.runs), changed) {
		if shapes[o].groups == nil {
			shapes[o] = r.shape(o)
		}
		originals = append(originals, shapes[o])
	}
	originals, ours := originals[:len(r.runs)], shapes[changed]
	differs := func(format string, args ...any) {
		if c.Difference == "" {
			c.Difference = fmt.Sprintf(format, args...)
		}
	}
	novel := novelLine(originals, ours)
	for _, shape := range slices.Sorted(maps.Keys(originals[0].groups)) {
		want, got := originals[0].groups[shape], ours.groups[shape]
		switch {
		case !agree(originals, func(o shaped) int { return len(o.groups[shape]) }):
			c.Varying += len(want) * len(want[0].words)
		case len(got) < len(want) && novel != nil:
			differs("prints %s, where the original prints %s", quote(*novel), quote(want[0]))
		case len(got) != len(want):
			differs("prints %s like %s, where the original prints %d",
				units.Plural(len(got), "line"), quote(want[0]), len(want))
		default:
			if at := c.compareGroup(originals, shape, got); at >= 0 {
				differs("prints %s, where the original prints %s", quote(got[at]), quote(want[at]))
			}
		}
	}
	if novel != nil {
		differs("prints %s, which the original does not", quote(*novel))
	}
	if agree(originals, func(o shaped) string { return o.order }) && ours.order != originals[0].order {
		differs(anotherOrder)
	}
	return c
}

// novelLine returns a line of a shape that no original has, unless the originals surprise each other too.
func novelLine(originals []shaped, changed shaped) *line {
	having := func(shape string) (runs int) {
		for _, o := range originals {
			runs += min(len(o.groups[shape]), 1)
		}
		return runs
	}
	for _, o := range originals {
		for shape := range o.groups {
			if having(shape) == 1 && len(originals) > 1 {
				return nil
			}
		}
	}
	for _, shape := range slices.Sorted(maps.Keys(changed.groups)) {
		if having(shape) == 0 {
			return &changed.groups[shape][0]
		}
	}
	return nil
}

// column is one word of each line of a group.
type column []string

func columnOf(lines []line, n int) (values column) {
	for _, l := range lines {
		values = append(values, l.words[n].text)
	}
	return values
}

func (c column) inOrder() string  { return strings.Join(c, " ") }
func (c column) anyOrder() string { return column(slices.Sorted(slices.Values(c))).inOrder() }

// compareGroup counts a group's words, and returns the first line that differs, or -1.
func (c *Comparison) compareGroup(originals []shaped, shape string, got []line) int {
	first := originals[0].groups[shape]
	var mixed [][]column // those that agree only in part, each with the changed run's last
	shuffled, differing := false, -1
	for n := range first[0].words {
		var columns []column
		for _, o := range originals {
			columns = append(columns, columnOf(o.groups[shape], n))
		}
		ours := columnOf(got, n)
		switch {
		case slices.ContainsFunc(first, func(l line) bool { return l.words[n].isTiming }):
			c.Timings += len(first)
		case agree(columns, column.inOrder):
			c.Compared += len(first)
			differing = max(differing, firstDifference(columns[0], ours))
		case agree(columns, column.anyOrder):
			shuffled = true
			c.Compared += len(first)
			differing = max(differing, surplus(columns[0], ours))
		default:
			mixed = append(mixed, append(columns, ours))
		}
	}
	for _, columns := range mixed {
		theirs, ours := columns[:len(columns)-1], columns[len(columns)-1]
		var stable []int
		for row := range first {
			if agree(theirs, func(values column) string { return values[row] }) {
				stable = append(stable, row)
			}
		}
		if shuffled || 2*len(stable) < len(first) { // they agree by chance
			stable = nil
		}
		c.Compared, c.Varying = c.Compared+len(stable), c.Varying+len(first)-len(stable)
		if at := slices.IndexFunc(stable, func(row int) bool { return ours[row] != theirs[0][row] }); at >= 0 {
			differing = stable[at]
		}
	}
	return differing
}

func firstDifference(want, got column) int {
	for i := range want {
		if want[i] != got[i] {
			return i
		}
	}
	return -1
}

// surplus returns the first value that got has more of than want, or -1.
func surplus(want, got column) int {
	left := map[string]int{}
	for _, value := range want {
		left[value]++
	}
	return slices.IndexFunc(got, func(value string) bool { left[value]--; return left[value] < 0 })
}

func quote(l line) string {
	const most = 100
	if text := []rune(l.text); len(text) > most {
		return "`" + string(text[:most]) + "…`"
	}
	return "`" + l.text + "`"
}
