// Package cgroup reads a container's CPU limit, and how often it was enforced, from cgroup v1 or v2.
// kit/watch finds the limit in the same way, with code of its own, since neither module imports the other.
package cgroup

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Quota is the tightest CPU limit on a process.
type Quota struct {
	Cores float64

	root fs.FS
	dir  string // of the cgroup that sets it
}

// Throttling counts, since the cgroup was made.
type Throttling struct {
	Periods, Throttled int
	// Time is summed over the CPUs on which threads were held back.
	Time time.Duration
}

// Own returns the limit on this process and its children. There is none off Linux.
func Own() (Quota, bool) { return read(os.DirFS("/")) }

// read is Own for the process whose /proc and /sys are in root.
func read(root fs.FS) (tightest Quota, found bool) {
	mount, dir, ok := locate(root)
	// A parent's limit binds too, as a pod's does its containers.
	for ; ok; dir, ok = path.Dir(dir), dir != "/" {
		at := path.Join(mount, dir)
		if cores := limit(root, at); cores > 0 && (!found || cores < tightest.Cores) {
			tightest, found = Quota{Cores: cores, root: root, dir: at}, true
		}
	}
	return tightest, found
}

// locate finds where the CPU controller is mounted, and our cgroup under that.
// A host with both versions has the controller in v1.
func locate(root fs.FS) (mount, dir string, ok bool) {
	own := map[string]string{} // by type of file system
	for line := range strings.Lines(text(root, "proc/self/cgroup")) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(fields) < 3:
		case namesCPU(fields[1]):
			own["cgroup"] = fields[2]
		case fields[0] == "0":
			own["cgroup2"] = fields[2]
		}
	}
	if own["cgroup"] != "" {
		delete(own, "cgroup2")
	}
	for line := range strings.Lines(text(root, "proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		where, what := strings.Fields(before), strings.Fields(after)
		if len(where) < 5 || len(what) < 3 || own[what[0]] == "" || what[0] == "cgroup" && !namesCPU(what[2]) {
			continue
		}
		// A container's mount often starts at its own cgroup, and does not reach one outside its namespace.
		below, inside := strings.CutPrefix(own[what[0]]+"/", strings.TrimSuffix(unescape(where[3]), "/")+"/")
		if inside && !strings.HasPrefix(below, "../") {
			return strings.TrimPrefix(unescape(where[4]), "/"), path.Clean("/" + below), true
		}
	}
	return "", "", false
}

func namesCPU(list string) bool { return slices.Contains(strings.Split(list, ","), "cpu") }

var unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace

// limit is not positive if the cgroup sets none.
func limit(root fs.FS, dir string) float64 {
	var quota, period float64
	both := text(root, dir+"/cpu.max") + text(root, dir+"/cpu.cfs_quota_us") + " " + text(root, dir+"/cpu.cfs_period_us")
	if _, err := fmt.Sscan(both, &quota, &period); err != nil || period <= 0 {
		return 0
	}
	return quota / period
}

// Throttling is zero if the kernel does not say.
func (q Quota) Throttling() (t Throttling) {
	for line := range strings.Lines(text(q.root, q.dir+"/cpu.stat")) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch value, _ := strconv.ParseInt(number, 10, 64); name {
		case "nr_periods":
			t.Periods = int(value)
		case "nr_throttled":
			t.Throttled = int(value)
		case "throttled_usec":
			t.Time = time.Duration(value) * time.Microsecond
		case "throttled_time":
			t.Time = time.Duration(value)
		}
	}
	return t
}

// Since returns what was added after an earlier reading.
func (t Throttling) Since(earlier Throttling) Throttling {
	return Throttling{t.Periods - earlier.Periods, t.Throttled - earlier.Throttled, t.Time - earlier.Time}
}

// text is "" for a file that is missing, as most are on any one system.
func text(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name)
	return string(data)
}
