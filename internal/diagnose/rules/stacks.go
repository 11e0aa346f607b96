package rules

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// mostCalls of each measure are about as many as a flame graph can show, and keep a saved report small.
const mostCalls = 1000

// The columns of a profile.
const (
	cpuColumn = iota
	delayColumn
	blockedColumn
	switchesColumn
)

type stackTree struct {
	*report.ProfileBuilder
	source *source.Tree
}

// profileStacks says where CPU, run-queue delay, blocked time and switches fell.
func (s *study) profileStacks() *report.Profile {
	cpu := report.ProfileMeasure{Name: report.CPUMeasure, Unit: report.CountUnit}
	if s.cpu.samples == 0 {
		cpu.Unit, cpu.Estimated = report.NanosecondsUnit, true
	}
	tree := stackTree{source: s.Source, ProfileBuilder: report.NewProfileBuilder(
		cpu,
		report.ProfileMeasure{Name: report.DelayMeasure, Unit: report.NanosecondsUnit},
		report.ProfileMeasure{Name: report.BlockedMeasure, Unit: report.NanosecondsUnit},
		report.ProfileMeasure{Name: report.SwitchesMeasure, Unit: report.CountUnit},
	)}
	for _, sample := range s.Run.Samples {
		if sample.Activity != summary.Tracing && sample.Activity != summary.IdleCollecting {
			tree.add(cpuColumn, int64(sample.Count), sample.Stack, "")
		}
	}
	for _, site := range s.sites {
		if site.Reason != summary.Preempted {
			tree.add(blockedColumn, int64(site.Queue.Total), site.Stack, "waits "+site.Reason.String())
		} else if cpu.Estimated {
			tree.add(cpuColumn, int64(site.Ran.Sum), site.Stack, "")
		}
	}
	for _, site := range s.Run.Sites {
		remark := "after waiting " + site.Reason.String()
		if site.Reason == summary.Preempted {
			remark = "after a full time slice"
		}
		tree.addSchedDelay(site.SchedDelay, site.Stack, remark)
	}
	for _, group := range s.Run.Groups {
		var entry summary.Stack
		if group.Entry.Function != "" {
			entry = summary.Stack{group.Entry}
		}
		tree.addSchedDelay(group.Launches, entry, "newly started")
		tree.addSchedDelay(group.Interruptions, entry, "after an interruption")
	}
	return tree.Profile
}

func (t stackTree) addSchedDelay(resumes summary.SchedDelay, stack summary.Stack, remark string) {
	t.add(delayColumn, int64(resumes.Delay), stack, remark)
	t.add(switchesColumn, resumes.Count, stack, remark)
}

// add ends the stack with the remark, if there is one.
func (t stackTree) add(column int, amount int64, stack summary.Stack, remark string) {
	if amount <= 0 {
		return
	}
	call := -1
	for _, frame := range slices.Backward(stack) {
		call = t.Call(call, report.Frame{Function: frame.Function, File: t.source.Path(frame), Line: frame.Line, Own: frame.File != "" && t.source.Owner(frame) == source.User})
	}
	if call < 0 {
		call = t.Call(call, report.Frame{Function: "[no stack]"})
	}
	if remark != "" {
		call = t.Call(call, report.Frame{Function: "[" + remark + "]"})
	}
	t.Measures[column].Values[call] += amount
}
