package watch

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
)

// cpuQuota returns the cores that the process's cgroups allow it, or +Inf.
// GOMAXPROCS does not tell: it is a whole number, by default at least 2, and may be set by hand.
func cpuQuota(root fs.FS) float64 {
	least := math.Inf(1)
	mount, group, ok := findCgroup(root)
	// A parent's quota binds too, though the runtime reads only the process's own.
	for ; ok; group, ok = path.Dir(group), group != "/" {
		read := func(name string) string { return fileText(root, path.Join(mount, group, name)) }
		// Version 2 has the first file, and version 1 the other two.
		text := read("cpu.max") + read("cpu.cfs_quota_us") + " " + read("cpu.cfs_period_us")
		var quota, period int64
		if _, err := fmt.Sscan(text, &quota, &period); err == nil && quota > 0 && period > 0 {
			least = min(least, float64(quota)/float64(period))
		}
	}
	return least
}

// findCgroup returns where the CPU controller is mounted, and the process's group below that.
func findCgroup(root fs.FS) (mount, group string, ok bool) {
	var system, own string
	for line := range strings.Lines(fileText(root, "proc/self/cgroup")) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(fields) < 3:
		case namesCPU(fields[1]):
			system, own = "cgroup", fields[2]
		case fields[0] == "0" && system == "": // a host with both versions has the controller in the first
			system, own = "cgroup2", fields[2]
		}
	}
	for line := range strings.Lines(fileText(root, "proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		where, what := strings.Fields(before), strings.Fields(after)
		if len(where) < 5 || len(what) < 3 || what[0] != system || system == "cgroup" && !namesCPU(what[2]) {
			continue
		}
		// A container's mount often starts at its own group, and does not reach one outside its namespace.
		below, inside := strings.CutPrefix(own+"/", strings.TrimSuffix(unescapeMount(where[3]), "/")+"/")
		if inside && !strings.HasPrefix(below, "../") {
			return strings.TrimPrefix(unescapeMount(where[4]), "/"), path.Clean("/" + below), true
		}
	}
	return "", "", false
}

func namesCPU(list string) bool { return slices.Contains(strings.Split(list, ","), "cpu") }

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace

// fileText is "" for a file that is missing, as most are on any one system.
func fileText(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name)
	return string(data)
}
