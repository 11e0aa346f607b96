package cpuset

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Nodes returns the allowed CPUs of each NUMA node, read from a tree laid out
// like /sys. Nodes that hold only memory, or no allowed CPU, are left out.
func Nodes(sysfs fs.FS, allowed Set) ([]Set, error) {
	lists, err := fs.Glob(sysfs, "devices/system/node/node[0-9]*/cpulist")
	if err != nil || len(lists) == 0 {
		return nil, errors.New("this machine describes no NUMA nodes in /sys/devices/system/node. " +
			"Name sets of CPUs with --cpus instead")
	}
	var nodes []Set
	for _, name := range lists {
		data, err := fs.ReadFile(sysfs, name)
		if err != nil {
			return nil, err
		}
		list := strings.TrimSpace(string(data))
		if list == "" {
			continue
		}
		set, err := Parse(list)
		if err != nil {
			return nil, fmt.Errorf("/sys/%s: %w", name, err)
		}
		if set = set.Within(allowed); len(set) > 0 {
			nodes = append(nodes, set)
		}
	}
	slices.SortFunc(nodes, slices.Compare)
	return nodes, nil
}
