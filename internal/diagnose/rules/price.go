package rules

import (
	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// basis is what a finding's saving is a share of.
type basis uint8

const (
	count basis = iota // it is no saving, but a deadlock or a number of goroutines or threads
	ofRun
	ofCPU
	ofRequests
	// ofBystanders is the latency of turns, or of requests in a program that is not judged as a server.
	ofBystanders
)

// precedence orders findings of one severity.
func (b basis) precedence() int {
	switch b {
	case count:
		return 0
	case ofBystanders:
		return 2
	}
	return 1
}

// price makes a finding of a cause, or returns nil if fixing it would save too little to mention.
func (a *analysis) price(c *cause) *finding {
	got := a.claim(c)
	f := a.newFinding()
	if c.polls {
		a.polling = append(a.polling, got.cpu...)
	}
	consider := func(on basis, saving float64, cost report.Cost) {
		if saving > f.saving {
			f.basis, f.saving, f.Cost = on, saving, cost
		}
	}
	cpu, wall, delays := got.cpu.Share(), a.runSaving(got), a.delays(got)
	consider(ofCPU, a.cpuSaving(got), report.Cost{Metric: report.CPUShare, Value: min(cpu, 1)})
	consider(ofRun, (wall-cpuError(a, got))/(1+share(c.unseenDemand)), wallShare(wall))
	if len(delays) > 0 && (a.Subject == report.RequestsSubject || f.saving < mediumSaving) {
		on := ofBystanders
		if a.Subject == report.RequestsSubject {
			on = ofRequests
		}
		consider(on, delays[0].saving, report.Cost{Metric: report.P99Seconds, Value: delays[0].loss.Seconds()})
	}
	if f.Severity = severity(f.saving, cutoff(report.WallShare)); f.Severity == "" {
		return nil
	}
	if f.basis == ofRun || f.basis == ofCPU && a.Subject == report.RunSubject && !c.polls {
		f.saving = (f.saving + wall) / 2 // of two that are as severe, a job's user wants the one that shortens it
	}
	f.addDelays(delays)
	if f.basis == ofBystanders && c.outside {
		f.atMost(report.Low) // it is outside a server that the user did not ask about
	}
	f.Gain = a.gain(f, got, wall)
	f.main = a.heaviest(got, f.series)
	c.explain(f)
	if f.series != nil {
		f.Summary += " " + f.delaySentence()
	}
	return f
}

// runSaving is the share of the run that a fix could save, going by the path.
func (a *analysis) runSaving(c *claim) (saving float64) {
	if len(a.Path) == 0 {
		return 0
	}
	freed := c.cpu.Share() * a.UsedCores()
	for _, spent := range a.Path {
		direct := c.direct[spent.Part]
		if c.overlaps {
			direct = min(direct, (spent.IdleCores+freed)/float64(a.Cores()))
		}
		saving += a.OfRun(spent.Time) * (direct + c.indirect[spent.Part])
	}
	if !c.polls { // busy cores that are freed go to whatever is on the path
		saving = max(saving, freed/float64(a.Cores()))
	}
	return min(saving, 1-a.Paced())
}

// cpuError is the noise in what a claim has from the profile.
func cpuError(a *analysis, c *claim) float64 {
	return min(a.CPU.Error(c.cpu.Share()), c.cpu.Share())
}

// cpuSaving is the share of the CPU that a fix could save, less its noise.
func (a *analysis) cpuSaving(c *claim) float64 {
	share := c.cpu.Share() - cpuError(a, c)
	if c.polls { // a whole core that does nothing is worth an experiment, however many others work
		cores := share * a.UsedCores()
		return max(share*min(cores/negligibleCores, 1), min(cores, 1)*2*mediumSaving)
	}
	return share * min(a.UsedCores(), 1) // a program that mostly waits gains little from it
}

// heaviest returns the part that a claim has the most time of, in a series or on the run's path, where
// some goroutine did something. It returns nil if the cause names no parts.
func (a *analysis) heaviest(c *claim, series *latency.Series) *model.Part {
	type line struct {
		at   summary.Frame
		kind report.State
	}
	var lines tally.Sums[line]
	heaviest := map[line]*model.Part{}
	for _, part := range c.order {
		awaitsPickUp := part.Kind == report.Runnable && part.Behind == nil
		if a.seriesOf[part] != series || c.direct[part] == 0 || awaitsPickUp {
			continue
		}
		key := line{a.Line(part), part.Kind}
		lines.Add(key, c.direct[part]*float64(a.time[part]))
		if heaviest[key] == nil || a.time[part] > a.time[heaviest[key]] {
			heaviest[key] = part
		}
	}
	if part := heaviest[lines.Top()]; part != nil || len(c.parts) == 0 {
		return part
	}
	return c.parts[0]
}
