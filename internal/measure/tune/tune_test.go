package tune

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/schedscope/schedscope/internal/measure/abtest"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
)

var simulations = flag.Int("simulations", 200, "tunings to simulate for each case")

func names(t *testing.T, g grid, usual int) (list []string) {
	t.Helper()
	variants, err := g.variants(usual)
	if err != nil {
		t.Fatal(err)
	}
	for _, variant := range variants {
		list = append(list, strings.ReplaceAll(variant.Name, "GOMAXPROCS", "P"))
	}
	return list
}

func TestGrid(t *testing.T) {
	gc := func(value string) workload.Choice { return workload.Choice{Key: "GOGC", Value: value} }
	for _, c := range []struct {
		choices     []workload.Choice
		cpus, usual int
		want        string
	}{
		{nil, 6, 6, "P=1; P=2; P=4; P=6 (default)"},
		{nil, 8, 3, "P=1; P=2; P=3 (default); P=4; P=8"},
		{nil, 2, 0, "default; P=1; P=2"},
		{nil, 1, 1, "P=1 (default)"},
		{
			[]workload.Choice{gc("200"), gc("off"), gc("200")}, 2, 2,
			"P=1; P=2 (default); GOGC=200 P=1; GOGC=200; GOGC=off P=1; GOGC=off",
		},
		{
			[]workload.Choice{{Key: procsKey, Value: "2"}, gc("off"), {Key: "A", Value: "b c"}}, 2, 2,
			"P=2 (default); GOGC=off; A='b c'; A='b c' GOGC=off",
		},
	} {
		if got := strings.Join(names(t, newGrid(c.choices, c.cpus), c.usual), "; "); got != c.want {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestPinningDoesNotLowerAnExportedGOMAXPROCS(t *testing.T) {
	for fixed, want := range map[bool]string{
		false: "P=1 taskset -c 0-2: 1; P=2 taskset -c 0-2: 2; taskset -c 0-2: 3",
		true:  "P=1 taskset -c 0-2: 1; P=2 taskset -c 0-2: 2; P=3 taskset -c 0-2: 3; taskset -c 0-2: 8",
	} {
		g := newGrid(nil, 8)
		g.fixed = fixed
		var rows []string
		for _, v := range g.scaling(report.Setting{report.CPUs: "0-2"}, 8) {
			rows = append(rows, fmt.Sprint(strings.ReplaceAll(v.Name, "GOMAXPROCS", "P"), ": ", v.GOMAXPROCS))
		}
		if got := strings.Join(rows, "; "); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestNUMANodesJoinTheGrid(t *testing.T) {
	sysfs := fstest.MapFS{
		"devices/system/node/node0/cpulist": {Data: []byte("0-1\n")},
		"devices/system/node/node1/cpulist": {Data: []byte("2-3\n")},
	}
	g := newGrid(nil, 4)
	if note, err := g.addNodes(sysfs, cpuset.Set{0, 1}); err != nil || !strings.Contains(note, "one NUMA node") {
		t.Errorf("one node gave %q, %v", note, err)
	}
	if _, err := g.addNodes(sysfs, cpuset.Set{0, 1, 2, 3}); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"P=1", "P=2", "P=4 (default)", "P=1 taskset -c 0-1", "taskset -c 0-1", "P=1 taskset -c 2-3", "taskset -c 2-3",
	}
	if got := names(t, g, 4); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// simulate tunes GOMAXPROCS on 8 CPUs. A run takes a second, and reports what seconds gives.
func simulate(t *testing.T, plan trial.Plan, seconds func(procs string, confirming bool) float64) *report.Tune {
	t.Helper()
	confirming := false
	source := func(name string, setting report.Setting) trial.Variant {
		return trial.Variant{Name: name, Run: func(context.Context) ([]trial.Reading, error) {
			time.Sleep(time.Second)
			return []trial.Reading{
				{Quantity: report.WallTime, Value: seconds(setting[procsKey], confirming), Scored: true},
			}, nil
		}}
	}
	plan.Config = stats.Defaults
	document := &report.Tune{}
	document.Variants, _ = newGrid(nil, 8).variants(8)
	s := search{
		source: abtest.WithOneScore(source), plan: plan, started: time.Now(),
		step: func(step string) { confirming = strings.HasPrefix(step, "Confirming") },
	}
	if err := s.run(t.Context(), document); err != nil {
		t.Fatal(err)
	}
	if plan.Budget > 0 && time.Since(s.started) > plan.Budget {
		t.Errorf("took %v of a budget of %v", time.Since(s.started), plan.Budget)
	}
	return document
}

func TestOnlyFreshRoundsRecommend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			plan    trial.Plan
			lasting bool
			want    string
		}{
			{trial.Plan{Runs: 8}, true, "Use GOMAXPROCS=2"},
			{trial.Plan{Runs: 8}, false, "did not confirm"},
			{trial.Plan{Runs: 3}, true, "No recommendation"},
			{
				trial.Plan{Budget: 30 * time.Second, Warmup: 1}, true, "Use GOMAXPROCS=2",
			}, // too short for the sweep to prove anything
			{trial.Plan{Budget: 12 * time.Second, Warmup: 1}, true, "No recommendation"},
		} {
			document := simulate(t, c.plan, func(procs string, confirming bool) float64 {
				if confirming && !c.lasting {
					return 1
				}
				return map[string]float64{"1": 0.9, "2": 0.8, "4": 1.1, "": 1}[procs]
			})
			if !strings.Contains(document.Summary, c.want) ||
				(document.Recommended != nil) != strings.HasPrefix(c.want, "Use") {
				t.Errorf("%+v: %q, recommending %v; want %q", c.plan, document.Summary, document.Recommended, c.want)
			}
		}
	})
}

func TestTimeKeptForConfirmingIsNotWasted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		document := simulate(t, trial.Plan{Budget: 30 * time.Second}, func(procs string, _ bool) float64 {
			return 1 + float64(len(procs))
		})
		if document.Variants[0].Verdict != report.Worse || len(document.Notes) > 0 {
			t.Errorf("%s after %d rounds, with the notes %q", document.Variants[0].Verdict, document.Method.Rounds,
				document.Notes)
		}
	})
}

func TestSimulatedRecommendations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		rate := func(gain float64) float64 {
			recommended := 0
			for range *simulations {
				started := time.Now()
				document := simulate(t, trial.Plan{Budget: time.Minute, Warmup: 1, Random: random},
					func(procs string, _ bool) float64 {
						seconds := (1 + 0.15*time.Since(started).Minutes()) * math.Exp(0.03*random.NormFloat64())
						if procs == "2" {
							seconds *= 1 - gain
						}
						return seconds
					})
				if document.Recommended != nil && (gain == 0 || document.Recommended[procsKey] == "2") {
					recommended++
				}
			}
			return float64(recommended) / float64(*simulations)
		}
		wrong, found := rate(0), rate(0.1)
		t.Logf("recommended with no gain to find: %.1f%%; found a 10%% gain: %.1f%%", 100*wrong, 100*found)
		if wrong > 0.05 || found < 0.95 {
			t.Error("want at most 5% and at least 95%")
		}
	})
}
