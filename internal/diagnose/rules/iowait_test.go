package rules

import (
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const exchanges = `
func client() {
	for range rows {
		conn.Write(q) // request
		conn.Read(a) // answer
	}
}
func server() {
	for {
		conn.Read(q) // listen
		conn.Write(a) // reply
	}
}`

func roundTrips(t *testing.T, inFlight int, write, read string) *scene {
	s := newScene(t, exchanges)
	s.Busy = 20 * ms
	site := s.stops(s.group(inFlight), summary.Network, "net.(*conn).Read "+read, 190*inFlight, 50*us, 5*ms)
	site.Requests, site.Request = site.Wait.Count, s.stack("net.(*conn).Write "+write)
	return s
}

func TestRoundTripsOneAfterAnother(t *testing.T) {
	mentions(t, roundTrips(t, 1, "@request", "@answer").finds(report.High, "io-wait", "@answer").Summary, "190 round trips", "5 ms")
}

func TestWaitsForTheNetworkThatAreFine(t *testing.T) {
	roundTrips(t, 8, "@request", "@answer").isHealthy()
	roundTrips(t, 1, "@reply", "@listen").isHealthy()
	roundTrips(t, 1, "lib.BLPop @request", "lib.BLPop @answer").isHealthy()
}

func TestAClientThatWaitsForItsReader(t *testing.T) {
	s := newScene(t, exchanges)
	s.Busy = 20 * ms
	reader := s.group(1)
	s.stops(reader, summary.Network, "net.(*conn).Read lib.readLoop", 190, 20*us, 5*ms)
	ask := s.stops(s.main, summary.Select, "lib.Do @answer", 190, 20*us, 5*ms)
	ask.Requests, ask.Request = 190, ask.Stack
	s.wakes(ask, reader, "lib.readLoop")
	if f := s.finds(report.High, "io-wait", "@answer"); len(f.Chain) != 2 {
		t.Errorf("chain %+v", f.Chain)
	}
}
