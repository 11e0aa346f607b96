package wakegraph_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/aggregate"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/diagnose/replay"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// randomRun simulates goroutines that compute, sleep, lock, take slots and fork, at random.
func randomRun(seed uint64, procs int, limits wakegraph.Limits) aggregate.Result {
	random := rand.New(rand.NewPCG(seed, 0))
	length := func() time.Duration { return time.Duration(1+random.IntN(3000)) * time.Microsecond }
	var mu tracetest.Mutex
	slots := &tracetest.Chan{Capacity: 2}
	var work func(g *tracetest.Goroutine, depth int)
	work = func(g *tracetest.Goroutine, depth int) {
		for range 12 {
			switch random.IntN(5) {
			case 0:
				g.Compute("main.compute", length())
			case 1:
				g.Sleep("main.sleep", length())
			case 2:
				g.Lock(&mu, "main.lock")
				g.Compute("main.section", length())
				g.Unlock(&mu, "main.lock")
			case 3:
				g.Send(slots, "main.acquire")
				g.Call("main.call", length())
				g.Receive(slots, "main.release")
			case 4:
				if depth < 2 {
					g.Fork(1+random.IntN(3), "main.work", "main.fork", "main.join", func(child *tracetest.Goroutine, _ int) { work(child, depth+1) })
				}
			}
		}
	}
	a := aggregate.New(0, limits)
	tracetest.Simulate(procs, func(stack string) string { return stack }, func(g *tracetest.Goroutine) { work(g, 0) }).Feed(a)
	return a.Finish()
}

func TestEachInstantIsChargedOnceWhereverWindowsAreCut(t *testing.T) {
	for seed := range uint64(25) {
		byState := map[int]map[wakegraph.State]time.Duration{}
		for _, segments := range []int{20, 1 << 15} {
			run := randomRun(seed, 1+int(seed%4), wakegraph.Limits{Segments: segments, Sampled: 1000, Recent: 2})
			byState[segments] = map[wakegraph.State]time.Duration{}
			reached := run.Duration
			walker := wakegraph.Walker{Graph: run.Graphs[0], Paths: &wakegraph.Paths{}, Visit: func(step wakegraph.Step) {
				if step.End != reached || step.Start >= step.End || step.State == wakegraph.Unknown {
					t.Fatalf("seed %d: at %v comes %+v", seed, reached, step)
				}
				reached = step.Start
				if step.State == wakegraph.Runnable { // a run that is cut in two may be too short to make a timer late
					step.State = wakegraph.Waiting
				}
				byState[segments][step.State] += step.End - step.Start
			}}
			if walker.Walk(wakegraph.Main, 0, run.Duration); reached != 0 {
				t.Fatalf("seed %d: the walk stops at %v", seed, reached)
			}
		}
		for state, want := range byState[1<<15] {
			if got := byState[20][state]; got != want {
				t.Errorf("seed %d: state %d takes %v in small windows, and %v in one", seed, state, got, want)
			}
		}
	}
}

func TestWindowsAreBoundedAndTheirWeightsStandForTheRun(t *testing.T) {
	var estimated, whole float64
	for seed := range uint64(25) {
		run := randomRun(seed, 2, wakegraph.Limits{Segments: 20, Sampled: 8, Recent: 2})
		if len(run.Graphs) > 8 {
			t.Fatalf("seed %d: %d graphs", seed, len(run.Graphs))
		}
		for _, graph := range run.Graphs {
			estimated += graph.Weight * float64(graph.End()-graph.Start())
		}
		whole += float64(run.Duration)
	}
	if ratio := estimated / whole; ratio < 0.85 || ratio > 1.15 {
		t.Errorf("the windows stand for %.2f of the time", ratio)
	}
}

func TestAReplayWithNoChangeTakesAsLongAsTheRun(t *testing.T) {
	for seed := range uint64(15) {
		run := randomRun(seed, 64, wakegraph.DefaultLimits)
		program := replay.Compile(run.Graphs[0], wakegraph.Main, run.Duration)
		if got := program.Run(replay.NewScenario(run.Sites, 64)); (got - run.Duration).Abs() > time.Microsecond {
			t.Errorf("seed %d: %v, and not %v", seed, got, run.Duration)
		}
	}
}
