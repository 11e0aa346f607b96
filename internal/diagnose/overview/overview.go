// Package overview writes a model into the parts of a diagnosis that describe the run, whether or not anything is wrong.
package overview

import (
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// Fill sets everything in d but its findings, notes and verdict. Polling is the CPU that rules found spent on waiting.
func Fill(d *report.Diagnosis, m *model.Model, polling model.CPU) {
	d.Totals = totals(m)
	d.Time = timeBudget(m)
	d.Cores = coresBudget(m, polling)
	d.CPU = breakDownCPU(m)
	d.Timeline = timeline(m)
	d.Groups, d.GroupsDropped = listGroups(m)
	d.WholeProfile = profileStacks(m)
	d.Profile = d.WholeProfile.Pruned(maxCalls)
	addRequests(d, m)
}

func totals(m *model.Model) report.Totals {
	run := m.Run
	t := report.Totals{Seconds: run.Duration.Seconds(), GOMAXPROCS: run.Procs, Switches: &run.Switches, Threads: run.Threads}
	if run.Duration > 0 {
		t.BusyProcs = new(min(m.OfRun(run.Busy), float64(run.Procs)))
	}
	for _, group := range run.Groups {
		if !group.System {
			t.Goroutines += group.Count
		}
	}
	return t
}

// coresBudget takes the idle share from the events, and divides the rest by the samples.
func coresBudget(m *model.Model, polling model.CPU) *report.Cores {
	cores := &report.Cores{Count: m.Cores(), Used: m.UsedCores()}
	used := tally.Ratio(cores.Used, float64(cores.Count))
	var byClass tally.Sums[string]
	for _, one := range m.CPU.All {
		byClass.Add(classes[one.Activity], used*(1-m.CPU.Tracing)*one.Share)
	}
	for _, one := range polling {
		share := min(used*(1-m.CPU.Tracing)*one.Share, byClass.Weight[classes[one.Activity]])
		byClass.Add(classes[one.Activity], -share)
		byClass.Add("polling", share)
	}
	byClass.Add("tracing", used*m.CPU.Tracing)
	byClass.Add("idle", max(1-byClass.Total, 0))
	for _, class := range byClass.Ranked() {
		if share := byClass.Weight[class]; share > 0 || class == "idle" {
			cores.Parts = append(cores.Parts, report.CPUClass{Name: class, Share: share})
		}
	}
	return cores
}
