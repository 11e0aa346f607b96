package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
)

var experiments = []*experiment{
	switchExperiment,
	spawnExperiment,
	stackExperiment,
	preemptExperiment,
	stealExperiment,
	densityExperiment,
	granularityExperiment,
	mqttExperiment,
	busySelectExperiment,
	middlewareExperiment,
	bufferExperiment,
	timerExperiment,
	channelPoolExperiment,
	selectCasesExperiment,
	pollExperiment,
	syscallExperiment,
	pinningExperiment,
}

type experiment struct {
	name, question string
	claim          claim
	// advice is true whichever way the verdict goes.
	advice string
	// variants is called in the lab and again in each child, and goes by the setup alone.
	variants func(setup) []variant
	// remarks, if set, reads more from the rows than the claim does.
	remarks func(results) []string
	// open, if set, starts what the children need outside their own process.
	open func(context.Context, setup) (fixture, error)
}

// variant is one row. Its name is unique in its experiment.
type variant struct {
	name    string
	measure report.Quantity
	procs   int        // GOMAXPROCS, or 0 for the default
	cpus    cpuset.Set // empty for all
	skip    string     // why it can't run, if that is known beforehand
	// run is called in a child process that ends when it returns, so it need not tidy up.
	run func() (reading, error)
}

// fixture stays in the lab's process for the length of an experiment.
type fixture interface {
	// around calls run once, and may add to its setup and its reading.
	around(ctx context.Context, s setup, run func(setup) (reading, error)) (reading, error)
	close()
}

// setup is what the lab settles once, so that a child under other conditions still does the same work.
type setup struct {
	// Length is about how long a variant measures for in one run.
	Length         time.Duration
	Procs          int
	StepsPerSecond float64
	CPUs           cpuset.Set
	Nodes          []cpuset.Set
	Broker, Topic  string
}

// reading is what one run measured: the variant's own measure, and further columns.
type reading struct {
	Value     float64
	Secondary []column
}

type column struct {
	report.Quantity
	Value float64
}

func (r reading) with(quantity report.Quantity, value float64) reading {
	r.Secondary = append(r.Secondary, column{quantity, value})
	return r
}

func seconds(name string) report.Quantity { return report.Quantity{Name: name, Unit: "sec"} }

func (e *experiment) unmeasured(reason string) report.LabExperiment {
	return report.LabExperiment{
		Name: e.name, Question: e.question, Claim: e.claim.String(), Advice: e.advice,
		Status: report.ClaimSkipped, Reason: reason, Rows: []report.LabRow{}, Remarks: []string{},
	}
}

// Names lists the experiments.
func Names() (names []string) {
	for _, e := range experiments {
		names = append(names, e.name)
	}
	return names
}

// choose keeps the order given, and takes no names to mean all.
func choose(names []string) (chosen []*experiment, err error) {
	if len(names) == 0 {
		return experiments, nil
	}
	for _, name := range names {
		at := slices.IndexFunc(experiments, func(e *experiment) bool { return e.name == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no experiment %q. Choose from %s", name, strings.Join(Names(), ", "))
		}
		if !slices.Contains(chosen, experiments[at]) {
			chosen = append(chosen, experiments[at])
		}
	}
	return chosen, nil
}
