package rules

import (
	"regexp"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
)

const timerCode = `
func main() {
	for range arrivals.C { // arrive
		go work() // go
	}
	close(items) // close
	wg.Wait() // join
}
func work() { // work
	select { // delay
	case <-time.After(took):
	case <-ctx.Done():
	}
}
func publish() { // publish
	items <- item // send
	<-item.done // await
}
func flush() { // flush
	for first := range items { // first
		timer := time.NewTimer(limit)
		select { // fill
		case second := <-items:
		case <-timer.C:
		}
		first.done <- nil // answer
	}
}`

func TestAStragglerThatWaitsOnATimersChannel(t *testing.T) {
	newProgram(t, timerCode).run(2, func(main *goroutine) {
		for range 10 {
			main.Fork(8, "@work", "@go", "@join", func(g *goroutine, i int) {
				g.Select(&tracetest.Chan{}, "@delay", 5*ms+time.Duration(share(i == 0))*60*ms)
			})
		}
	}).first("straggler", "go")
}

func TestTimersThatWakeACrowdAreNoHerd(t *testing.T) {
	d := newProgram(t, timerCode).run(2, func(main *goroutine) {
		items := &tracetest.Chan{}
		for range 20 {
			main.Spawn("@flush", "@go", func(g *goroutine) {
				for !g.Select(items, "@fill", 200*us) {
					g.Compute("@fill", us)
				}
			})
		}
		main.Sleep("@arrive", 120*ms)
		main.Close(items, "@close")
		main.Sleep("@join", ms)
	})
	d.first("timer-churn", "fill")
	if d.rankOf("thundering-herd") >= 0 {
		t.Errorf("%+v", d.Findings)
	}
}

func TestWaitingForABatchToFillIsTheTimersDoing(t *testing.T) {
	p := newProgram(t, timerCode)
	p.input.Endpoint = regexp.MustCompile(".")
	d := p.run(2, func(main *goroutine) {
		items, done := &tracetest.Chan{}, &tracetest.Chan{Capacity: 2}
		main.Spawn("@flush", "@go", func(g *goroutine) {
			for {
				g.Receive(items, "@first")
				if g.Select(items, "@fill", 50*ms) {
					g.Send(done, "@answer")
				}
				g.Send(done, "@answer")
			}
		})
		for i := range 300 {
			main.Tick("@arrive", 45*ms+time.Duration(share(i%100 == 51))*time.Second)
			main.Spawn("@publish", "@go", func(g *goroutine) {
				task := g.BeginTask("publish", 0, "")
				g.Send(items, "@send")
				g.Receive(done, "@await")
				g.EndTask(task)
			})
		}
		main.Tick("@arrive", time.Second)
	})
	if f := d.first("timer-wait", "fill"); f.Gain == nil || f.Gain.High < 0.9 {
		t.Errorf("without the timer nothing would wait, and the gain is %+v", f.Gain)
	}
}
