package watch

import (
	"math"
	"math/rand/v2"
	"testing"
	"testing/fstest"
)

const (
	self, mounts = "proc/self/cgroup", "proc/self/mountinfo"
	version2     = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
)

func files(namesAndTexts ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		root[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return root
}

func TestCPUQuota(t *testing.T) {
	for name, c := range map[string]struct {
		root fstest.MapFS
		want float64
	}{
		"no cgroups": {files(), math.Inf(1)},
		"no limit":   {files(self, "0::/\n", mounts, version2, "sys/fs/cgroup/cpu.max", "max 100000\n"), math.Inf(1)},
		"container":  {files(self, "0::/\n", mounts, version2, "sys/fs/cgroup/cpu.max", "50000 100000\n"), 0.5},
		"parent binds": {files(self, "0::/pod/app\n", mounts, version2,
			"sys/fs/cgroup/pod/app/cpu.max", "400000 100000\n", "sys/fs/cgroup/pod/cpu.max", "150000 100000\n"), 1.5},
		"outside the namespace": {files(self, "0::/../other\n", mounts, version2, "sys/fs/cgroup/cpu.max", "50000 100000\n"), math.Inf(1)},
		"version 1 beside 2, below a container's own group": {files(self, "3:cpuset:/\n2:cpu,cpuacct:/docker/abc/app\n0::/\n",
			mounts, version2+"31 20 0:27 / /cg/set rw - cgroup cgroup rw,cpuset\n32 20 0:28 /docker/abc /my\\040cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n",
			"my cg/cpu,cpuacct/app/cpu.cfs_quota_us", "25000\n", "my cg/cpu,cpuacct/app/cpu.cfs_period_us", "100000\n"), 0.25},
		"version 1, no limit": {files(self, "1:cpu:/\n", mounts, "32 20 0:28 / /cg rw - cgroup cgroup rw,cpu\n",
			"cg/cpu.cfs_quota_us", "-1\n", "cg/cpu.cfs_period_us", "100000\n"), math.Inf(1)},
	} {
		if got := cpuQuota(c.root); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCPUQuotaIsPositiveWhateverTheFilesHold(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	words := []string{"0::", "1:cpu:", "/", "..", "a", "\n", " ", "max", "-", "0", "100", "NaN"}
	text := func() (s string) {
		for range rng.IntN(8) {
			s += words[rng.IntN(len(words))]
		}
		return s
	}
	for range 5000 {
		root := files(self, text(), mounts, version2+text(), "sys/fs/cgroup/cpu.max", text())
		if got := cpuQuota(root); math.IsNaN(got) || got <= 0 {
			t.Fatalf("got %v from %q", got, root["sys/fs/cgroup/cpu.max"].Data)
		}
	}
}
