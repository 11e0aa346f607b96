package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/report"
)

const waitCode = `
func main() {
	for _, job := range jobs {
		<-ticker.C // tick
		submit(job) // submit
		await(job) // await
	}
}
func submit(job job) {
	conn.Do(job) // trip
}
func await(job job) {
	for !job.done.Load() {
		time.Sleep(gap) // poll
	}
}`

func TestTripsOneAfterAnother(t *testing.T) {
	p := newProgram(t, waitCode)
	trips := func(each time.Duration, paced bool) func(*goroutine) {
		return func(main *goroutine) {
			for range 200 {
				if paced {
					main.Tick("@tick", 10*ms)
				}
				main.Call("@trip; @submit", each)
				main.Compute("@submit", ms)
			}
		}
	}
	d := p.run(2, trips(6*ms, false))
	d.gainHolds(d.first("io-wait", "submit"), p.run(2, trips(0, false)))
	p.run(2, trips(6*ms, true)).healthy()
}

func TestOnlyAPollsLastSleepIsLost(t *testing.T) {
	p := newProgram(t, waitCode)
	polling := func(jobs, polls int) func(*goroutine) {
		return func(main *goroutine) {
			for range jobs {
				main.Call("@trip; @submit", 10*us)
				for range polls {
					main.Sleep("@poll; @await", 10*ms)
				}
			}
		}
	}
	f := p.run(2, polling(100, 1)).first("timer-wait", "poll")
	if f.Gain == nil || f.Gain.Low != nil {
		t.Errorf("a shorter sleep has only a bound, and not %+v", f.Gain)
	}
	slow := p.run(2, polling(3, 40))
	slow.healthy()
	if part := slow.Time.Parts[0]; part.State != report.OnTimer || part.Location.Line != p.line("poll") {
		t.Errorf("with no finding, the time still went to the poll, and not %+v", part)
	}
	if notes := strings.Join(slow.Outcome.Notes, " "); strings.Contains(notes, "idle") {
		t.Errorf("a program that waits is not idle: %s", notes)
	}
}

func TestASleepWithNoSourceIsNotRuledOut(t *testing.T) {
	p := newProgram(t, waitCode)
	p.dir = t.TempDir()
	d := p.run(2, func(main *goroutine) {
		for range 50 {
			main.Sleep("@poll; @await", 10*ms)
		}
	})
	if !slices.Contains(d.Outcome.Unchecked, "timer-wait") {
		t.Errorf("%+v", d.Outcome)
	}
}

const stuckCode = `
func main() {
	go transfer() // go
	time.Sleep(time.Minute) // sleep
}
func transfer() { // transfer
	from.mu.Lock() // first
	fetch() // fetch
	to.mu.Lock() // second
}`

func TestAPartThatIsStuck(t *testing.T) {
	p := newProgram(t, stuckCode)
	transfers := func(fetch time.Duration, opposite bool) func(*goroutine) {
		return func(main *goroutine) {
			var locks [2]tracetest.Mutex
			for i := range 4 {
				main.Spawn("@transfer", "@go", func(g *goroutine) {
					first := i % 2 * int(share(opposite))
					g.Lock(&locks[first], "@first")
					g.Call("@fetch", fetch)
					g.Lock(&locks[1-first], "@second")
				})
			}
			main.Sleep("@sleep", 3*time.Second)
		}
	}
	if f := p.run(2, transfers(ms, true)).first("deadlock", "second"); f.Severity != report.High {
		t.Errorf("it is %s", f.Severity)
	}
	p.run(2, transfers(time.Minute, false)).first("lock-contention", "fetch")
}

func TestGoroutinesThatPileUpAreALeakAndNoDeadlock(t *testing.T) {
	p := newProgram(t, `
func main() {
	for range ticker.C { // tick
		results := make(chan int)
		go func() { results <- 1 }() // go
		<-results
	}
}`)
	p.run(2, func(main *goroutine) {
		for range 300 {
			main.Tick("@tick", 10*ms)
			main.Spawn("@go", "@go", func(g *goroutine) { g.Send(&tracetest.Chan{}, "@go") })
		}
	}).first("goroutine-leak", "go")
}

const hogCode = `
func main() {
	go hog() // go
	go beat() // start
	wg.Wait() // join
}
func hog() { // hog
	crunch() // crunch
}
func beat() { // beat
	for range ticker.C { // tick
		send() // send
	}
}`

func TestOnlyAQuickTimerMindsTheRunQueue(t *testing.T) {
	p := newProgram(t, hogCode)
	hogs := func(n int, period time.Duration) func(*goroutine) {
		return func(main *goroutine) {
			main.Spawn("@beat", "@start", func(g *goroutine) {
				for {
					g.Tick("@tick", period)
					g.Compute("@send", 20*us)
				}
			})
			main.Fork(n, "@hog", "@go", "@join", func(g *goroutine, _ int) { g.Compute("@crunch", time.Second) })
		}
	}
	p.run(2, hogs(8, 5*ms)).first("run-queue", "go")
	p.run(2, hogs(8, 250*ms)).healthy()
	p.run(64, hogs(8, 5*ms)).healthy()
}

func TestTripsUnderAOnceAreStillTrips(t *testing.T) {
	newProgram(t, waitCode).run(2, func(main *goroutine) {
		for range 100 {
			main.Call("@trip; @submit; sync.(*Once).doSlow; @await", 5*ms)
		}
	}).first("io-wait", "submit")
}

func TestABurstInAnIdleProgramIsOnlyItsShareOfTheRun(t *testing.T) {
	d := newProgram(t, waitCode).run(2, func(main *goroutine) {
		main.Spawn("@submit", "@await", func(g *goroutine) {
			for range 120 {
				g.Compute("@submit", 10*us)
				g.Call("@trip; @submit", ms)
			}
		})
		main.Sleep("@tick", 3*time.Second)
	})
	if d.healthy(); d.Time.Parts[0].Share < 0.95 || d.Time.Parts[0].State != report.OtherState {
		t.Errorf("%+v", d.Time.Parts)
	}
}

func TestMainsTimeoutBesideADeadlockIsItsEffect(t *testing.T) {
	d := newProgram(t, `
func main() {
	go reenter() // go
	select { // wait
	case result = <-results:
	case <-time.After(limit):
	}
}
func reenter() { // reenter
	mu.Lock() // first
	mu.Lock() // second
}`).run(2, func(main *goroutine) {
		main.Spawn("@reenter", "@go", func(g *goroutine) {
			var mu tracetest.Mutex
			g.Lock(&mu, "@first")
			g.Lock(&mu, "@second")
		})
		main.Select(&tracetest.Chan{}, "@wait", 3*time.Second)
	})
	if d.first("deadlock", "second"); len(d.Findings) > 1 {
		t.Errorf("%+v", d.Findings[1:])
	}
}

func TestLeakedStreamHandlersPointToTheClient(t *testing.T) {
	const grpc = " google.golang.org/grpc@v1.0.0/rpc.go:1"
	f := newProgram(t, waitCode).run(2, func(main *goroutine) {
		for range 300 {
			main.Tick("@tick", 10*ms)
			main.Spawn("lib.serve", "lib.accept", func(g *goroutine) {
				g.Receive(&tracetest.Chan{}, "lib.Watch; google.golang.org/grpc.(*Server).handleStream"+grpc)
			})
			main.Call("google.golang.org/grpc.(*clientStream).RecvMsg"+grpc+"; @trip; @submit", ms)
		}
	}).first("goroutine-leak", "trip")
	mentions(t, f.Fix, "cancel each stream")
}

func TestAHangBesideAnEndlessLoopNamesBoth(t *testing.T) {
	out := newProgram(t, `
func main() {
	go process() // go
	marks <- mark // send
	<-mark.done // await
}
func process() {} // process`).run(2, func(main *goroutine) {
		main.Spawn("@process", "@go", func(g *goroutine) {
			g.Compute("@process", 3*time.Second)
			g.Receive(&tracetest.Chan{}, "lib.Next; @process") // a simulation has to end
		})
		main.Receive(&tracetest.Chan{}, "@await")
	}).Outcome
	if out.Conclusive {
		t.Error("a program that hangs is not healthy")
	}
	mentions(t, strings.Join(out.Notes, " "), "may hang", "main.process keeps a core busy")
}

func TestTripsThatNeedEachOthersAnswersAreSeriousOnlyWithAPageSize(t *testing.T) {
	p := newProgram(t, `
func main() {
	for id != "" {
		id = parent(id) // chain
	}
	for cursor != 0 {
		keys, cursor = scan(cursor, pageSize) // pages
	}
}`)
	trips := func(stack string) func(*goroutine) {
		return func(main *goroutine) {
			for range 100 {
				main.Call(stack, 5*ms)
			}
		}
	}
	p.run(2, trips("@chain")).healthy()
	mentions(t, p.run(2, trips("@pages")).first("io-wait", "pages").Fix, "Ask for more")
}
