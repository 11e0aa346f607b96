package cgroup

import (
	"testing"
	"testing/fstest"
	"time"
)

func tree(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, content := range files {
		root[name] = &fstest.MapFile{Data: []byte(content + "\n")}
	}
	return root
}

const v2Mount = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		cores float64
		held  Throttling
	}{
		"v2, bound by the parent": {map[string]string{
			"proc/self/cgroup": "0::/pod/app", "proc/self/mountinfo": v2Mount,
			"sys/fs/cgroup/pod/app/cpu.max": "400000 100000",
			"sys/fs/cgroup/pod/cpu.max":     "150000 100000",
			"sys/fs/cgroup/pod/cpu.stat":    "usage_usec 9\nnr_periods 10\nnr_throttled 4\nthrottled_usec 2000",
		}, 1.5, Throttling{10, 4, 2 * time.Millisecond}},
		"v2 with no limit": {map[string]string{
			"proc/self/cgroup": "0::/", "proc/self/mountinfo": v2Mount, "sys/fs/cgroup/cpu.max": "max 100000",
		}, 0, Throttling{}},
		"v2, entered from outside the namespace": {map[string]string{
			"proc/self/cgroup": "0::/../other", "proc/self/mountinfo": v2Mount, "sys/fs/cgroup/cpu.max": "50000 100000",
		}, 0, Throttling{}},
		"v1 in a container, beside v2": {map[string]string{
			"proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/",
			"proc/self/mountinfo": v2Mount + "\n31 20 0:27 / /cg/cpuset rw - cgroup cgroup rw,cpuset" +
				"\n32 20 0:28 /docker/ab /cg/wrong rw - cgroup cgroup rw,cpu,cpuacct\n33 20 0:28 /docker/abc " +
				"/cg/my\\040cpu rw - cgroup cgroup rw,cpu,cpuacct",
			"cg/my cpu/cpu.cfs_quota_us": "25000", "cg/my cpu/cpu.cfs_period_us": "50000",
			"cg/my cpu/cpu.stat": "nr_periods 3\nnr_throttled 2\nthrottled_time 5000",
		}, 0.5, Throttling{3, 2, 5 * time.Microsecond}},
		"v1 with no limit": {map[string]string{
			"proc/self/cgroup": "1:cpu:/", "proc/self/mountinfo": "33 20 0:28 / /cg rw - cgroup cgroup rw,cpu",
			"cg/cpu.cfs_quota_us": "-1", "cg/cpu.cfs_period_us": "100000",
		}, 0, Throttling{}},
		"not Linux": {nil, 0, Throttling{}},
	} {
		quota, found := read(tree(c.files))
		if quota.Cores != c.cores || found != (c.cores > 0) || found && quota.Throttling() != c.held {
			t.Errorf("%s: %v cores, found %v", name, quota.Cores, found)
		}
	}
}
