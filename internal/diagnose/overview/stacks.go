package overview

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// maxCalls of each measure are about as many as a flame graph can show, and keep a saved report small.
const maxCalls = 1000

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
func profileStacks(m *model.Model) *report.Profile {
	cpu := report.ProfileMeasure{Name: report.CPUMeasure, Unit: report.CountUnit}
	if m.CPU.Samples == 0 {
		cpu.Unit, cpu.Estimated = report.NanosecondsUnit, true
	}
	tree := stackTree{source: m.Source, ProfileBuilder: report.NewProfileBuilder(
		cpu,
		report.ProfileMeasure{Name: report.DelayMeasure, Unit: report.NanosecondsUnit},
		report.ProfileMeasure{Name: report.BlockedMeasure, Unit: report.NanosecondsUnit},
		report.ProfileMeasure{Name: report.SwitchesMeasure, Unit: report.CountUnit},
	)}
	for _, sample := range m.Run.Samples {
		if sample.Activity != summary.Tracing && sample.Activity != summary.IdleCollecting {
			tree.add(cpuColumn, int64(sample.Count), sample.Stack, "")
		}
	}
	for _, site := range m.Sites {
		if site.Reason != summary.Preempted {
			tree.add(blockedColumn, int64(site.Queue.Total), site.Stack, "waits "+site.Reason.String())
		} else if cpu.Estimated {
			tree.add(cpuColumn, int64(site.Ran.Sum), site.Stack, "")
		}
	}
	for _, site := range m.Run.Sites {
		stack, remark := site.Stack, "after waiting "+site.Reason.String()
		switch {
		case site.Reason == summary.Started:
			remark = "newly started"
		case site.Reason == summary.Preempted && len(stack) == 0:
			remark = "after an interruption"
		case site.Reason == summary.Preempted:
			remark = "after a full time slice"
		}
		if len(stack) == 0 && site.Group.Entry.Function != "" {
			stack = summary.Stack{site.Group.Entry}
		}
		tree.add(delayColumn, int64(site.SchedDelay.Delay), stack, remark)
		tree.add(switchesColumn, site.SchedDelay.Count, stack, remark)
	}
	return tree.Profile
}

// add ends the stack with the remark, if there is one.
func (t stackTree) add(column int, amount int64, stack summary.Stack, remark string) {
	if amount <= 0 {
		return
	}
	call := -1
	for _, frame := range slices.Backward(stack) {
		call = t.Call(call, report.Frame{
			Function: frame.Function, File: t.source.Path(frame), Line: frame.Line, Own: frame.File != "" &&
				t.source.Owner(frame) == source.User,
		})
	}
	if call < 0 {
		call = t.Call(call, report.Frame{Function: "[no stack]"})
	}
	if remark != "" {
		call = t.Call(call, report.Frame{Function: "[" + remark + "]"})
	}
	t.Measures[column].Values[call] += amount
}
