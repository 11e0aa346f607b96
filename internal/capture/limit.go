package capture

import (
	"debug/buildinfo"
	"go/version"
	"strings"

	"github.com/schedscope/schedscope/internal/accounts"
	"github.com/schedscope/schedscope/internal/cgroup"
	"github.com/schedscope/schedscope/internal/proc"
)

// watchLimit returns a function that gives our container's limit, if any, and its effect on command since now.
func watchLimit(command proc.Command) func() *accounts.Limit {
	quota, limited := cgroup.Own()
	if !limited {
		return func() *accounts.Limit { return nil }
	}
	before := quota.Throttling()
	return func() *accounts.Limit {
		held := quota.Throttling().Since(before)
		info, _ := buildinfo.ReadFile(command.Path) // a script has none
		return &accounts.Limit{
			Cores: quota.Cores, Periods: held.Periods, Throttled: held.Throttled, ThrottledTime: held.Time,
			Ignored: ignorance(info, command.Getenv("GOMAXPROCS"), command.Getenv("GODEBUG")),
		}
	}
}

// ignorance says why a binary's GOMAXPROCS would not follow the container's limit.
func ignorance(info *buildinfo.BuildInfo, procs, godebug string) accounts.Ignorance {
	if procs != "" {
		return accounts.ProcsSet
	}
	if info == nil {
		return accounts.UnknownReason
	}
	if release, _, _ := strings.Cut(info.GoVersion, " "); version.IsValid(release) && version.Compare(release, "go1.25") < 0 {
		return accounts.OldToolchain
	}
	for _, s := range info.Settings {
		if s.Key == "DefaultGODEBUG" {
			godebug = s.Value + "," + godebug
		}
	}
	if strings.LastIndex(godebug, "containermaxprocs=0") > strings.LastIndex(godebug, "containermaxprocs=1") {
		return accounts.OldGoLine
	}
	return accounts.UnknownReason
}
