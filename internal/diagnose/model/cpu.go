package model

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
)

const (
	// minSamples gives a share to within 8 points. With fewer, events give a better estimate.
	minSamples = 40
	// estimateError is how far a large share that is estimated from events can be off, since they count the tracer too.
	estimateError = 0.15
	// maxWakeCost is the most CPU that one thread spends on waking another.
	maxWakeCost = 10 * time.Microsecond
)

// Profile divides the CPU that the program used. It leaves out the tracer, and the GC's use of idle cores.
type Profile struct {
	All     CPU
	Samples int
	// Sampled is set if there are enough samples. If not, All is estimated from events.
	Sampled bool
	// Tracing is the tracer's share of all samples.
	Tracing float64
	// Corrected is set if samples showed more time in the scheduler or in syscalls than the events allow.
	Corrected bool

	tracingOf           map[*summary.Group]float64
	size                int // more than the Index of any in All
	perSwitch, perYield float64
}

// Spend is a share of the CPU. Index tells it from all others.
type Spend struct {
	*summary.Sample
	Share float64
	Index int
}

// CPU is some of a profile.
type CPU []Spend

func (m *Model) buildProfile() {
	p := &m.CPU
	var byGroup, tracing tally.Sums[*summary.Group]
	for i := range m.Run.Samples {
		sample := &m.Run.Samples[i]
		byGroup.Add(sample.Group, float64(sample.Count))
		switch sample.Activity {
		case summary.Tracing:
			tracing.Add(sample.Group, float64(sample.Count))
		case summary.IdleCollecting:
		default:
			p.All = append(p.All, Spend{sample, float64(sample.Count), i})
			p.Samples += sample.Count
		}
	}
	p.size = len(m.Run.Samples)
	p.Tracing = tally.Ratio(tracing.Total, byGroup.Total)
	p.tracingOf = map[*summary.Group]float64{}
	for group, count := range tracing.Weight {
		p.tracingOf[group] = count / byGroup.Weight[group]
	}
	if p.Sampled = p.Samples >= minSamples; p.Sampled {
		p.All = p.All.Scaled(1 / float64(p.Samples))
		m.checkAgainstEvents()
	} else {
		m.estimateProfile()
	}
	p.perSwitch = tally.Ratio(p.All.On(summary.Switching).Share(), float64(m.Run.Switches))
	p.perYield = tally.Ratio(p.All.On(summary.Yielding).Share(),
		float64(Sites(m.Run.Sites).Because(summary.Yielded).Runs().Count))
	for _, one := range p.All {
		m.byGroup[one.Group] = append(m.byGroup[one.Group], one)
	}
}

// checkAgainstEvents scales down what a system's profiler is known to overstate. On macOS samples gather in the
// calls that wake a thread, and on Windows a thread is sampled while it blocks.
func (m *Model) checkAgainstEvents() {
	total := m.Run.Busy + m.Run.SchedulerTime
	if slices.ContainsFunc(m.CPU.All, onWindows) || m.Facts.OS == "windows" {
		var busy time.Duration
		for _, site := range m.Sites.Because(summary.Syscall) {
			busy += time.Duration(site.Wait.Count) * min(site.Wait.Mean(), summary.BusySyscall)
		}
		m.capShare(tally.Ratio(busy, total), summary.Syscalls)
	}
	scheduling := m.Run.SchedulerTime + time.Duration(m.Run.ProcStarts)*maxWakeCost +
		time.Duration(m.Run.Switches)*time.Microsecond
	m.capShare(tally.Ratio(scheduling, total)+m.CPU.Error(0.5), summary.Switching)
}

func onWindows(one Spend) bool {
	return len(one.Stack) > 0 && strings.Contains(one.Stack[0].File, "_windows")
}

func (m *Model) capShare(limit float64, activity summary.Activity) {
	share := m.CPU.All.On(activity).Share()
	if share <= limit || share == 1 {
		return
	}
	m.CPU.Corrected = true
	for i := range m.CPU.All {
		if one := &m.CPU.All[i]; one.Activity == activity {
			one.Share *= limit / share
		} else {
			one.Share *= (1 - limit) / (1 - share)
		}
	}
}

// estimateProfile lets the stacks of preemptions stand in for samples, and the time between goroutines for the
// scheduler's. The rest of each group's running has no stack.
func (m *Model) estimateProfile() {
	p := &m.CPU
	p.All = nil
	add := func(sample summary.Sample, spent time.Duration) {
		if spent > 0 {
			p.All = append(p.All, Spend{&sample, float64(spent), p.size})
			p.size++
		}
	}
	add(summary.Sample{Activity: summary.Switching}, m.Run.SchedulerTime)
	add(summary.Sample{Activity: summary.Collecting}, m.Run.GC.Working)
	for _, group := range m.Run.Groups {
		if group.System {
			continue
		}
		rest := group.Running
		for _, site := range m.sitesOf[group] {
			switch site.Reason {
			case summary.Preempted:
				add(summary.Sample{Group: group, Stack: site.Stack, When: site.Stops}, site.Ran.Sum)
				rest -= site.Ran.Sum
			case summary.Syscall:
				busy := time.Duration(site.Wait.Count) * min(site.Wait.Mean(), summary.BusySyscall)
				add(summary.Sample{Group: group, Stack: site.Stack, Activity: summary.Syscalls}, busy)
			}
		}
		add(summary.Sample{Group: group}, rest)
	}
	p.All = p.All.Scaled(tally.Ratio(1, p.All.Share()))
}

// Error is the standard error of a share.
func (p *Profile) Error(share float64) float64 {
	if !p.Sampled {
		return min(estimateError, share/3)
	}
	return math.Sqrt(max(share*(1-share), 0) / float64(p.Samples))
}

// Of returns what one group spent.
func (m *Model) Of(group *summary.Group) CPU { return m.byGroup[group] }

// Switching is the scheduler's time that goes on resuming goroutines from the sites. Its samples have no
// goroutine, so they are shared out evenly over all switches, and those under Gosched over its calls.
func (m *Model) Switching(sites Sites) (cpu CPU) {
	for _, site := range sites {
		sample := &summary.Sample{Stack: site.Stack, Activity: summary.Switching, When: site.Stops}
		cpu = append(cpu, Spend{sample, m.switchShare(site), m.SwitchIndex(site)})
	}
	return cpu
}

func (m *Model) switchShare(site *summary.Site) float64 {
	share := m.CPU.perSwitch * float64(site.SchedDelay.Count)
	if site.Reason == summary.Yielded {
		share += m.CPU.perYield * float64(site.Ran.Count)
	}
	return share
}

// Garbage is the allocation that matches, and its part of the GC's work.
func (m *Model) Garbage(matches func(*summary.Sample) bool) CPU {
	var triggers tally.Sums[bool]
	for i := range m.Run.GC.Triggers {
		triggers.Add(matches(&m.Run.GC.Triggers[i]), float64(m.Run.GC.Triggers[i].Count))
	}
	allocating := m.CPU.All.On(summary.Allocating).Where(func(one Spend) bool { return matches(one.Sample) })
	return append(allocating, m.CPU.All.On(summary.Collecting).Scaled(triggers.Share(true))...)
}

// Where returns those that keep accepts.
func (all CPU) Where(keep func(Spend) bool) (some CPU) {
	for _, one := range all {
		if keep(one) {
			some = append(some, one)
		}
	}
	return some
}

// On returns what went on one of the activities.
func (all CPU) On(activities ...summary.Activity) CPU {
	return all.Where(func(one Spend) bool { return slices.Contains(activities, one.Activity) })
}

// By returns what one of the groups spent.
func (all CPU) By(groups ...*summary.Group) CPU {
	members := make(map[*summary.Group]bool, len(groups))
	for _, group := range groups {
		members[group] = true
	}
	return all.Where(func(one Spend) bool { return members[one.Group] })
}

// In returns what was spent under a function with one of the prefixes.
func (all CPU) In(prefixes ...string) CPU {
	return all.Where(func(one Spend) bool { return one.Stack.Has(prefixes...) })
}

// Scaled returns a copy with each share multiplied.
func (all CPU) Scaled(factor float64) CPU {
	scaled := slices.Clone(all)
	for i := range scaled {
		scaled[i].Share *= factor
	}
	return scaled
}

// Share adds up the shares.
func (all CPU) Share() (sum float64) {
	for _, one := range all {
		sum += one.Share
	}
	return sum
}

// Lines sums shares by the user's line that is to blame.
func (m *Model) Lines(all CPU) (byLine tally.Sums[summary.Frame]) {
	for _, one := range all {
		if len(one.Stack) > 0 && one.Group != nil && !one.Group.System {
			byLine.Add(m.SampleLine(one.Sample), one.Share)
		}
	}
	return byLine
}

// SwitchIndex is the Index of a site's entry in Switching.
func (m *Model) SwitchIndex(site *summary.Site) int { return m.CPU.size + int(site.ID) }

// SwitchSite returns the site that an entry of Switching is for, or nil for any other spend.
func (m *Model) SwitchSite(one Spend) *summary.Site {
	if one.Index < m.CPU.size {
		return nil
	}
	return m.Run.Sites[one.Index-m.CPU.size]
}

// WholeShare returns the share that a spend had before it was scaled.
func (m *Model) WholeShare(one Spend) float64 {
	if site := m.SwitchSite(one); site != nil {
		return m.switchShare(site)
	}
	i, _ := slices.BinarySearchFunc(m.CPU.All, one.Index, func(s Spend, index int) int { return s.Index - index })
	return m.CPU.All[i].Share
}
