package rules

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

const poolCode = `
var slots = make(chan struct{}, size) // make
func main() {
	go caller() // go
	wg.Wait() // join
}
func caller() { // caller
	slots <- struct{}{} // acquire
	query() // hold
	<-slots // release
}`

func poolOf(size int, hold func(*goroutine)) func(*goroutine) {
	return func(main *goroutine) {
		slots := &tracetest.Chan{Capacity: size}
		main.Fork(40, "@caller", "@go", "@join", func(g *goroutine, _ int) {
			for range 25 {
				g.Send(slots, "@acquire")
				hold(g)
				g.Receive(slots, "@release")
			}
		})
	}
}

func query(g *goroutine) { g.Call("@hold", 8*ms) }

func TestAPoolIsFoundWhereItsLimitIsSet(t *testing.T) {
	for _, procs := range []int{2, 64} {
		p := newProgram(t, poolCode)
		d := p.run(procs, poolOf(5, query))
		f := d.first("pool-limit", "make")
		d.gainHolds(f, p.run(procs, poolOf(40, query)))
		if part := d.Time.Parts[0]; part.State != report.OnNetwork || part.Location.Line != p.line("hold") ||
			part.Via.Line != p.line("acquire") {
			t.Errorf("the time went to %+v", part)
		}
		if !f.Matches("serial-stage") || !f.Matches("serial-stage:main.caller") {
			t.Errorf("its former IDs are %v", f.FormerIDs)
		}
	}
}

func TestAPoolsSeverityFallsByStepsAsItGrows(t *testing.T) {
	p := newProgram(t, poolCode)
	var ranks []int
	for size := 2; size <= 40; size += 2 {
		random := rand.New(rand.NewPCG(1, 2))
		uneven := func(g *goroutine) { g.Call("@hold", 7*ms+time.Duration(random.IntN(2000))*us) }
		ranks = append(ranks, p.run(2, poolOf(size, uneven)).rankOf("pool-limit"))
	}
	checkSweep(t, ranks)
}

func TestALimitThatKeepsEveryCoreBusyIsFine(t *testing.T) {
	p := newProgram(t, poolCode)
	compute := func(g *goroutine) { g.Compute("@hold", 2*ms) }
	p.run(8, poolOf(8, compute)).healthy()
	p.run(8, poolOf(2, compute)).first("pool-limit", "make")
}

func TestAnIdlePWithNoCoreIsNoLoss(t *testing.T) {
	p := newProgram(t, poolCode)
	p.cores = 2
	d := p.run(64, poolOf(2, func(g *goroutine) { g.Compute("@hold", 2*ms) }))
	d.healthy()
	if !slices.Contains(d.Outcome.Unchecked, "run-queue") {
		t.Errorf("with more Ps than cores, only %v are unchecked", d.Outcome.Unchecked)
	}
}

func TestASampleOfWindowsGivesTheSameAnswer(t *testing.T) {
	p := newProgram(t, poolCode)
	whole := p.run(2, poolOf(5, query))
	p.limits = wakegraph.Limits{Segments: 600, Sampled: 2, Recent: 2}
	sampled := p.run(2, poolOf(20, query))
	if got := sampled.Time; whole.Time.Coverage != 0 || got.Coverage <= 0 || got.Coverage >= 1 ||
		got.Parts[0].State != report.OnNetwork {
		t.Errorf("%+v", got)
	}
	if cost := sampled.first("pool-limit", "make").Cost.Value; math.Abs(cost-0.5) > 0.15 {
		t.Errorf("half of the callers wait, at a cost of %v", cost)
	}
}

const lockCode = `
func main() {
	go worker() // go
	wg.Wait() // join
}
func worker() { // worker
	for range ticker.C { // tick
		prepare() // outside
		mu.Lock() // lock
		render() // inside
		mu.Unlock() // unlock
	}
}
func render() {
	draw() // draw
}`

func locking(workers int, outside, inside time.Duration) func(*goroutine) {
	return func(main *goroutine) {
		var mu tracetest.Mutex
		main.Fork(workers, "@worker", "@go", "@join", func(g *goroutine, _ int) {
			for range 200 {
				g.Compute("@outside", outside)
				g.Lock(&mu, "@lock")
				g.Compute("@draw; @inside", inside)
				g.Unlock(&mu, "@unlock")
			}
		})
	}
}

func TestALockIsFoundAtWhatItsHolderDoes(t *testing.T) {
	for _, procs := range []int{2, 8, 64} {
		p := newProgram(t, lockCode)
		d := p.run(procs, locking(8, 100*us, ms))
		f := d.first("lock-contention", "inside")
		d.gainHolds(f, p.run(procs, locking(8, 1100*us, 0)))
		mentions(t, f.Summary, "computing in main.render")
	}
}

func TestWaitingForALockWhileEveryCoreWorksCostsNothing(t *testing.T) {
	newProgram(t, lockCode).run(2, locking(16, 3*ms, ms)).healthy()
}

func TestSpareCoresAloneMakeNoQueueAProblem(t *testing.T) {
	newProgram(t, lockCode).run(64, func(main *goroutine) {
		var mu tracetest.Mutex
		main.Fork(8, "@worker", "@go", "@join", func(g *goroutine, _ int) {
			for range 200 {
				g.Tick("@tick", 2*ms) // all at once, so they queue each time
				g.Lock(&mu, "@lock")
				g.Compute("@draw; @inside", 200*us)
				g.Unlock(&mu, "@unlock")
			}
		})
	}).healthy()
}

func TestOnlyAValueMadeOnFirstUseIsExcused(t *testing.T) {
	run := func(section string) diagnosis {
		p := newProgram(t, "func main() {\ngo get() // go\nwg.Wait() // join\n}\nfunc get() { // get\nmu.Lock() // lock\n"+
			section+"\nmu.Unlock() // unlock\n}")
		return p.run(2, func(main *goroutine) {
			var mu tracetest.Mutex
			main.Fork(8, "@get", "@go", "@join", func(g *goroutine, i int) {
				g.Lock(&mu, "@lock")
				if i == 0 {
					g.Call("@load", 400*ms)
				}
				g.Unlock(&mu, "@unlock")
			})
		})
	}
	run("if c.table == nil {\nc.table = load() // load\n}").healthy()
	run("if table, err := load(); err == nil { // load\nc.table = table\n}").first("lock-contention", "load")
}

const pipelineCode = `
func main() {
	go consume() // go
	for _, item := range items {
		parse(item) // parse
		queue <- item // send
	}
}
func consume() { // consume
	for item := range queue { // receive
		encode(item) // encode
		time.Sleep(gap) // pace
	}
}
var queue = make(chan item)`

func pipeline(consumers int, parse time.Duration, consume func(*goroutine)) func(*goroutine) {
	return func(main *goroutine) {
		queue := &tracetest.Chan{}
		for range consumers {
			main.Spawn("@consume", "@go", func(g *goroutine) {
				for {
					g.Receive(queue, "@receive")
					consume(g)
				}
			})
		}
		for range 400 {
			main.Compute("@parse", parse)
			main.Send(queue, "@send")
		}
	}
}

func TestAStageThatWorksAlone(t *testing.T) {
	p := newProgram(t, pipelineCode)
	encode := func(d time.Duration) func(*goroutine) { return func(g *goroutine) { g.Compute("@encode", d) } }
	d := p.run(4, pipeline(1, 200*us, encode(4*ms)))
	d.gainHolds(d.first("serial-stage", "encode"), p.run(4, pipeline(4, 200*us, encode(4*ms))))

	p.run(4, pipeline(4, 4*ms, encode(ms))).first("serial-stage", "parse")
	p.run(64, pipeline(1, 4*ms, encode(4*ms))).healthy()
	p.run(4, pipeline(1, 200*us, func(g *goroutine) { g.Sleep("@pace", 4*ms) })).healthy()
}

func TestTooFewWorkersAreAPool(t *testing.T) {
	f := newProgram(t, pipelineCode).run(2,
		pipeline(3, 10*us, func(g *goroutine) { g.Call("@encode", 10*ms) })).first("pool-limit", "go")
	if f.Severity != report.Medium || f.Gain.Low != nil {
		t.Errorf("how many would do is not known, yet it is %s with %+v", f.Severity, f.Gain)
	}
}

func TestAStraggler(t *testing.T) {
	for _, procs := range []int{2, 64} {
		p := newProgram(t, lockCode)
		split := func(first, rest time.Duration) func(*goroutine) {
			return func(main *goroutine) {
				for range 5 {
					main.Fork(procs, "@worker", "@go", "@join", func(g *goroutine, i int) {
						g.Compute("@outside", rest+time.Duration(share(i == 0))*(first-rest))
					})
				}
			}
		}
		d := p.run(procs, split(200*ms, 20*ms))
		even := 20*ms + 180*ms/time.Duration(procs)
		fixed := p.run(procs, split(even, even))
		d.gainHolds(d.first("straggler", "go"), fixed)
		fixed.healthy()
	}
}

func TestAPoolIsFoundThroughAChannelOfResults(t *testing.T) {
	newProgram(t, poolCode).run(2, func(main *goroutine) {
		slots, results := &tracetest.Chan{Capacity: 3}, &tracetest.Chan{Capacity: 60}
		for i := range 60 {
			main.Spawn("@caller", "@go", func(g *goroutine) {
				g.Send(slots, "@acquire")
				g.Call("@hold", 30*ms+time.Duration(i)*100*us)
				g.Receive(slots, "@release")
				g.Send(results, "@caller")
			})
		}
		for range 60 {
			main.Receive(results, "@join")
		}
	}).first("pool-limit", "make")
}

func TestAPoolIsFoundBehindAProducerThatWaitsForItsWorkers(t *testing.T) {
	newProgram(t, poolCode+`
func produce() {
	jobs <- job // send
}
func take() {
	job := <-jobs // take
}`).run(2, func(main *goroutine) {
		slots, jobs := &tracetest.Chan{Capacity: 2}, &tracetest.Chan{Capacity: 4}
		for range 16 {
			main.Spawn("@caller", "@go", func(g *goroutine) {
				for {
					g.Receive(jobs, "@take; @caller")
					g.Send(slots, "@acquire")
					g.Call("@hold", 4*ms)
					g.Receive(slots, "@release")
				}
			})
		}
		for range 500 {
			main.Send(jobs, "@send")
		}
	}).first("pool-limit", "make")
}

func TestALimitBehindARateLimiterIsNoLoss(t *testing.T) {
	newProgram(t, poolCode).run(2, func(main *goroutine) {
		slots := &tracetest.Chan{Capacity: 8}
		for i := range 140 {
			main.Send(slots, "@acquire")
			main.Spawn("@caller", "@go", func(g *goroutine) {
				g.Sleep("golang.org/x/time/rate.(*Limiter).Wait; @caller", time.Duration(i+1)*10*ms-g.Now())
				g.Call("@hold", 4*ms)
				g.Receive(slots, "@release")
			})
		}
	}).healthy()
}
