package html

import (
	"io"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// maxFindings keeps the page small whatever the program. The rest are counted.
const maxFindings = 100

type diagnosisView struct {
	*report.Diagnosis
	Paths       table.Paths
	SlowRequest *flaggedView
	Budget      *budget
	Served      *requestsView
	// RequestsLead puts Served before the findings and Budget after them. Otherwise they change places.
	RequestsLead bool
	GainNote     string
	Cards        []card
	Dumped       *dumpView
	Chart        *timeline
	Flames       []flame
	Rows         []groupRow
	Recorded     []table.Table
	LeftOut      []string
}

// flaggedView is the request for which a snapshot was saved.
type flaggedView struct {
	budget
	Waterfall waterfall
}

// card is a finding with its drawings.
type card struct {
	report.Finding
	Number   int
	Path     string
	Inputs   int
	Happened string
	Trial    []plot
	// Loop is the link that the last one waits for, from 1, if the chain is a cycle.
	Loop int
}

type groupRow struct {
	report.Group
	// Parts divide its time between running, runnable, in syscalls and blocked.
	Parts []span
}

// Diagnosis leads with the verdict, where the time went and the findings, and draws what makes them plain.
func Diagnosis(w io.Writer, d *report.Diagnosis) error {
	paths := table.Paths{Dir: d.Root}
	view := diagnosisView{
		Diagnosis: d, Paths: paths, Recorded: table.Inputs(d),
		Budget: timeBudget(paths, d.Time), Served: newRequests(paths, d), RequestsLead: table.RequestsLead(d),
	}
	if r := d.Flagged; r != nil {
		view.SlowRequest = &flaggedView{
			newBudget(paths, table.FlaggedTitle(r), "", r.Parts), newWaterfall(paths, "Step by step", r.Request, r.Seconds),
		}
	}
	if table.HasGain(d.Findings) {
		view.GainNote = table.GainsAreEstimates
	}
	for i, f := range d.Findings[:min(len(d.Findings), maxFindings)] {
		c := card{
			Finding: f, Number: i + 1, Path: table.PathFrom(d.Root, f.Location),
			Inputs: len(d.Inputs), Trial: trialPlots(f.Verified),
		}
		if n := len(f.Chain); n > 0 && f.Chain[n-1].BackTo <= n {
			c.Loop = max(f.Chain[n-1].BackTo, 0)
		}
		view.Cards = append(view.Cards, c)
	}
	view.Chart = newTimeline(d, view.Cards)
	view.Dumped = newDumpView(d.Dump)
	view.Flames = flames(d.Profile)
	for _, group := range d.Groups {
		view.Rows = append(view.Rows, groupRow{
			group, shares(group.RunningSeconds, group.RunnableSeconds, group.SyscallSeconds, group.BlockedSeconds),
		})
	}
	view.LeftOut = view.leftOut()
	return write(w, diagnosisHeading(d), "diagnosis", view)
}

func diagnosisHeading(d *report.Diagnosis) heading {
	head := heading{Command: "diagnose", Target: d.Target, Verdict: table.Headline(d), Facts: table.Facts(d), Tone: "warn"}
	switch {
	case d.Health == report.Healthy:
		head.Lead = largestPart(table.Paths{Dir: d.Root}, d.Time)
		if len(d.Ignored) == 0 {
			head.Tone = "good"
		}
	case d.Health == report.Inconclusive:
		head.Lead = "This recording can't rule out a problem."
	case d.Reaches(report.High):
		head.Tone = "bad"
	}
	return head
}

func shares(amounts ...float64) (parts []span) {
	var total, from float64
	for _, amount := range amounts {
		total += amount
	}
	whole := scale{high: total}
	for _, amount := range amounts {
		parts, from = append(parts, span{whole.at(from), whole.at(from + amount)}), from+amount
	}
	return parts
}

func (v *diagnosisView) leftOut() (notes []string) {
	if n := len(v.Findings) - len(v.Cards); n > 0 {
		notes = append(notes, units.Plural(n, "lesser finding")+", which the JSON has.")
	}
	if v.Chart != nil && v.Chart.Step > 0 && !v.Chart.Untimed {
		notes = append(notes, "Detail finer than "+units.Seconds(v.Chart.Step)+" on the timeline.")
	}
	if v.Profile != nil && v.Profile.Dropped > 0 {
		notes = append(notes, units.Plural(v.Profile.Dropped, "small call")+
			" in the flame graphs. Their amounts are summed under "+report.SmallerCalls+".")
	}
	if slices.ContainsFunc(v.Flames, func(f flame) bool { return f.Hidden > 0 }) {
		notes = append(notes, "The narrowest boxes of the flame graphs. Their amounts still count in their callers.")
	}
	if v.GroupsDropped > 0 {
		notes = append(notes, units.Plural(v.GroupsDropped, "goroutine group")+" that ran less than those in the table.")
	}
	return notes
}
