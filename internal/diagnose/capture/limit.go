package capture

import (
	"debug/buildinfo"
	"go/version"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/sys/cgroup"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

// watchLimit returns a function that gives our container's limit, if any, and its effect on command since now.
func watchLimit(command proc.Command) func() *summary.Limit {
	quota, limited := cgroup.Own()
	if !limited {
		return func() *summary.Limit { return nil }
	}
	before := quota.Throttling()
	return func() *summary.Limit {
		throttling := quota.Throttling().Since(before)
		info, _ := buildinfo.ReadFile(command.Path) // a script has none
		return &summary.Limit{
			Cores: quota.Cores, Periods: throttling.Periods, Throttled: throttling.Throttled, ThrottledTime: throttling.Time,
			Ignored: limitIgnoredReason(info, command.Getenv("GOMAXPROCS"), command.Getenv("GODEBUG")),
		}
	}
}

// limitIgnoredReason says why a binary's GOMAXPROCS would not follow the container's limit.
func limitIgnoredReason(info *buildinfo.BuildInfo, procs, godebug string) summary.LimitIgnoredReason {
	if procs != "" {
		return summary.ProcsSet
	}
	if info == nil {
		return summary.UnknownReason
	}
	if release, _, _ := strings.Cut(info.GoVersion, " "); version.IsValid(release) && version.Compare(release, "go1.25") < 0 {
		return summary.OldToolchain
	}
	for _, s := range info.Settings {
		if s.Key == "DefaultGODEBUG" {
			godebug = s.Value + "," + godebug
		}
	}
	if strings.LastIndex(godebug, "containermaxprocs=0") > strings.LastIndex(godebug, "containermaxprocs=1") {
		return summary.OldGoLine
	}
	return summary.UnknownReason
}
