// Package cpuset names sets of CPUs, as taskset and sysfs do, and finds those that a process may use.
package cpuset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// limit is the size of the kernel's ordinary affinity mask.
const limit = 1024

// Set holds CPU numbers in rising order.
type Set []int

// Parse reads a list such as "0-3,8".
func Parse(list string) (Set, error) {
	var set Set
	for part := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(part), "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || first > last || last >= limit {
			return nil, fmt.Errorf("%q is not a set of CPUs. Write numbers and ranges below %d, as in 0-3,8", list, limit)
		}
		for cpu := first; cpu <= last; cpu++ {
			set = append(set, cpu)
		}
	}
	slices.Sort(set)
	return slices.Compact(set), nil
}

func (s Set) String() string {
	var parts []string
	for i := 0; i < len(s); i++ {
		part := strconv.Itoa(s[i])
		start := i
		for i+1 < len(s) && s[i+1] == s[i]+1 {
			i++
		}
		if i > start {
			part += "-" + strconv.Itoa(s[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// Within returns the CPUs of s that are also in other.
func (s Set) Within(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(cpu int) bool { return !slices.Contains(other, cpu) })
}

// Usable parses a list, and checks that a child can be held to exactly those CPUs.
func Usable(list string) (Set, error) {
	set, err := Parse(list)
	if err != nil {
		return nil, err
	}
	allowed, err := Allowed()
	if err != nil {
		return nil, err
	}
	if len(set.Within(allowed)) < len(set) {
		return nil, fmt.Errorf("can't run on CPUs %v: this process may use only %v", set, allowed)
	}
	return set, nil
}
