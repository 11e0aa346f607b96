package profiles

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Outcome is what profiles show.
type Outcome struct {
	Findings []report.Finding
	Time     *report.Time
	Profile  *report.Profile
	Fine     []string
	Notes    []string
}

type analysis struct {
	Outcome
	tree    *source.Tree
	program *held.Program
	// Each has the sites of one kind of profile, the largest first.
	mutex, block, cpu *tally
}

// tally is one profile, by the user's line.
type tally struct {
	*Profile
	sites []*site
	total time.Duration
}

// site is the samples of one line that are spent on one thing.
type site struct {
	at callstack.Frame
	use
	time  time.Duration
	count int64
}

// use is what time is spent on, and the kind of finding that much of it would be.
type use struct {
	state report.State
	what  string
	kind  string
}

// Analyze takes profiles of one process. Of several of one kind, the last counts. Tree has their stacks.
func Analyze(profiles []*Profile, tree *source.Tree, program *held.Program) Outcome {
	a := &analysis{tree: tree, program: program}
	byKind := map[Kind]*Profile{}
	for _, p := range profiles {
		switch {
		case len(p.Samples) == 0 && p.Kind == CPU:
			a.note("A CPU profile has no samples. The program was idle while it was taken.")
		case len(p.Samples) == 0:
			a.note("A mutex or block profile has no samples. They stay empty unless the program calls " +
				"runtime.SetMutexProfileFraction and runtime.SetBlockProfileRate.")
		case byKind[p.Kind] != nil:
			a.note("Of several %s profiles, only the last was used.", p.Kind)
			fallthrough
		default:
			byKind[p.Kind] = p
		}
	}
	a.mutex = a.tally(byKind[Mutex], useOfUnlock)
	a.block = a.tally(byKind[Block], a.useOfWait)
	a.cpu = a.tally(byKind[CPU], useOfCPU)
	a.findHolders()
	a.findWaits()
	a.findOverheads()
	for _, t := range []*tally{a.block, a.mutex, a.cpu} {
		if a.Time == nil && t != nil && t.total > 0 {
			a.Time = a.divide(t)
		}
	}
	a.Profile = a.flameGraph()
	return a.Outcome
}

func (a *analysis) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(a.Notes, note) {
		a.Notes = append(a.Notes, note)
	}
}

// tally sets aside the samples for which useOf gives no state.
func (a *analysis) tally(p *Profile, useOf func(callstack.Stack) use) *tally {
	if p == nil {
		return nil
	}
	t, sites := &tally{Profile: p}, map[site]*site{}
	var idle time.Duration
	for _, sample := range p.Samples {
		key := site{at: a.blame(sample.Stack), use: useOf(sample.Stack)}
		if key.state == "" {
			idle += sample.Time
			continue
		}
		if sites[key] == nil {
			sites[key] = new(key)
			t.sites = append(t.sites, sites[key])
		}
		sites[key].time += sample.Time
		sites[key].count += sample.Count
		t.total += sample.Time
	}
	slices.SortStableFunc(t.sites, func(a, b *site) int { return cmp.Compare(b.time, a.time) })
	if idle > 0 {
		a.note("%s of the %s profile was set aside: workers that wait for work, and the profiler itself.",
			units.Percent(float64(idle)/float64(idle+t.total)), p.Kind)
	}
	return t
}

// blame returns the frame that the user can most readily change, or none if all are the runtime's.
func (a *analysis) blame(stack callstack.Stack) callstack.Frame {
	if i := a.tree.Blame([]callstack.Frame(stack)); i >= 0 && !source.IsPlumbing(stack[i]) {
		return stack[i]
	}
	return callstack.Frame{}
}

func (a *analysis) place(frame callstack.Frame) held.Place {
	return a.program.At(a.tree.Path(frame), frame.Line, frame.Function)
}

const (
	maxParts     = 12
	minPartShare = 0.005
)

func (a *analysis) divide(t *tally) *report.Time {
	budget := &report.Time{Seconds: t.total.Seconds(), Subject: report.GoroutinesSubject}
	rest := t.total
	for _, s := range t.sites[:min(len(t.sites), maxParts)] {
		part := report.Part{Share: float64(s.time) / float64(t.total), State: s.state, What: s.what}
		if part.Share < minPartShare {
			break
		}
		if s.at.File != "" {
			part.Location = new(a.tree.Locate(s.at))
		}
		budget.Parts, rest = append(budget.Parts, part), rest-s.time
	}
	if rest > 0 {
		budget.Parts = append(budget.Parts, report.Part{Share: float64(rest) / float64(t.total), State: report.OtherState})
	}
	slices.SortStableFunc(budget.Parts, func(a, b report.Part) int { return cmp.Compare(b.Share, a.Share) })
	return budget
}

// flameGraph has the CPU profile, and the block profile or else the mutex profile.
func (a *analysis) flameGraph() *report.Profile {
	var measures []report.ProfileMeasure
	var tallies []*tally
	if a.cpu != nil {
		measures = append(measures, report.ProfileMeasure{Name: report.CPUMeasure, Unit: report.CountUnit})
		tallies = append(tallies, a.cpu)
	}
	if waits := cmp.Or(a.block, a.mutex); waits != nil {
		measures = append(measures, report.ProfileMeasure{Name: report.BlockedMeasure, Unit: report.NanosecondsUnit})
		tallies = append(tallies, waits)
	}
	if len(tallies) == 0 {
		return nil
	}
	builder := report.NewProfileBuilder(measures...)
	for i, t := range tallies {
		for _, sample := range t.Samples {
			call := -1
			for _, frame := range slices.Backward(sample.Stack) {
				own := a.tree.Owner(frame) == source.User
				call = builder.Call(call,
					report.Frame{Function: frame.Function, File: a.tree.Path(frame), Line: frame.Line, Own: own})
			}
			switch {
			case call < 0:
			case t.Kind == CPU:
				builder.Measures[i].Values[call] += sample.Count
			default:
				builder.Measures[i].Values[call] += int64(sample.Time)
			}
		}
	}
	return builder.Profile
}

func (a *analysis) newFinding(kind string, s *site, cost report.Cost, severity report.Severity) report.Finding {
	return report.Finding{
		ID: report.FindingID(kind, s.at.Function), Kind: kind, Severity: severity, Cost: cost, Location: a.tree.Locate(s.at),
		Related: []report.Related{}, Evidence: []string{},
	}
}

// add keeps the first, and so the largest, of a function's findings of one kind.
func (a *analysis) add(f report.Finding) {
	if !slices.ContainsFunc(a.Findings, func(other report.Finding) bool { return other.ID == f.ID }) {
		a.Findings = append(a.Findings, f)
	}
}
