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
	// A file that is missing or unreadable sets no limit.
	read := func(name ...string) string {
		text, _ := fs.ReadFile(root, path.Join(name...))
		return strings.TrimSpace(string(text))
	}
	least := math.Inf(1)
	for line := range strings.Lines(read("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		version1 := slices.Contains(strings.Split(fields[1], ","), "cpu")
		if !version1 && fields[1] != "" {
			continue
		}
		// A parent's quota binds too, and a container may have its own group mounted as the root.
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			var text string
			if version1 {
				text = read("sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us") + " " + read("sys/fs/cgroup/cpu", group, "cpu.cfs_period_us")
			} else {
				text = read("sys/fs/cgroup", group, "cpu.max")
			}
			var quota, period int64
			if _, err := fmt.Sscan(text, &quota, &period); err == nil && quota > 0 && period > 0 {
				least = min(least, float64(quota)/float64(period))
			}
			if group == "/" {
				break
			}
		}
	}
	return least
}
