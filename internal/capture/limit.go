package capture

import (
	"debug/buildinfo"
	"go/version"
	"strings"

	"github.com/schedscope/schedscope/internal/accounts"
)

// explainLimit adds why a binary's GOMAXPROCS would not follow the container's limit.
func (e Ending) explainLimit(binary string, env ...string) Ending {
	if e.Limit != nil {
		info, _ := buildinfo.ReadFile(binary) // a script has none
		e.Limit.Ignored = ignorance(info, setting(env, "GOMAXPROCS"), setting(env, "GODEBUG"))
	}
	return e
}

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
