package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var ioWait = &rule{
	Kind: report.Kind{
		Name:    "io-wait",
		Problem: "The run is mostly round trips to a server, one after another.",
		Detection: "The program writes to a socket and then waits for the answer, directly or through a client library, with about one request in flight and Ps idle. " +
			"The cost is the share of the run spent so.",
		NotReported: "A server that waits for its clients, a client with many requests in flight, and a long poll, which is known by waits of 250 ms or by a name such as `BLPop` or `Watch`.",
		Fix:         "Make fewer trips by batching or pipelining, or overlap them, as `par.MapContext` from kit does with `par.Workers`. More CPU won't help.",
		Before:      "for _, id := range ids {\n\tusers = append(users, db.User(id))\n}",
		After:       "users = db.Users(ids)",
	},
	find: findIOWait,
}

const (
	// A longer wait is a subscription or a long poll.
	longestTrip = 250 * time.Millisecond
	// With more requests in flight than this, they already overlap.
	mostInFlight = 1.5
)

// awaitsEvent matches the names that client libraries give to requests which the server holds until something happens.
var awaitsEvent = regexp.MustCompile(`\.(B[LRZ]M?(Pop|Move)|XRead|(Long)?Poll|Watch|Subscribe|Consume|WaitFor|(Receive|Fetch|Next)(Message|Msg))\w*$`)

func findIOWait(s *study) []*finding {
	trips := s.sites.where(func(site *summary.Site) bool {
		return s.hasUserFrame(site) && site.Wait.Mean() < longestTrip && s.awaitsServer(site) && !awaitsEvent.MatchString(s.callee(site.Stack))
	})
	if len(trips) == 0 {
		return nil
	}
	// A client also has brief exchanges with its own reader, which are no trips.
	typical := trips.longest().Wait.Mean()
	trips = trips.where(func(site *summary.Site) bool { return 10*site.Wait.Mean() >= typical })
	count, queue := 0, trips.queue()
	for _, site := range trips {
		count += cmp.Or(site.Requests, site.Wait.Count)
	}
	if count < leastWaits || ratio(queue.Total, s.occupied(trips)) > mostInFlight {
		return nil
	}
	share := s.ofRun(s.occupied(trips)) * (1 - ratio(queue.Busy, queue.Occupied))
	site := trips.longest()
	at := s.lineOf(site)
	f := s.newFinding(at, wallShare(share), trips.groups())
	if f == nil {
		return nil
	}
	f.When = s.whenWaiting(trips)
	f.Summary = fmt.Sprintf("%s makes %s one after another, %s each, and the program idles through them for %s.",
		name(at), units.Plural(count, "round trip"), units.Duration(queue.Total/time.Duration(count)), f.Cost)
	f.observe("%.1f requests are in flight on average, and %.1f of %d Ps are busy.", s.ofRun(queue.Total), s.busyProcs(), s.Run.Procs)
	f.Chain = s.chain(site)
	loop := s.enclosingLoop(site.Stack)
	f.relate("called in a loop at", loop)
	f.relate("blocks in", caller(site.Stack))
	if loop.File == "" {
		loop = at
	}
	f.Fix = fmt.Sprintf("Send the requests from %s as a batch or a pipeline, or keep several in flight if they don't depend on each other (kit's par.MapContext, with par.Workers). More CPU won't help.", position(loop))
	return []*finding{f}
}

// awaitsServer reports whether the waits at a site are for the answer to a request. In an
// HTTP or gRPC client the caller waits on a channel, and another goroutine reads the socket.
func (s *study) awaitsServer(site *summary.Site) bool {
	if site.Reason == summary.Network {
		return sentFirst(site)
	}
	wake := sites{site}.mainWake()
	if !site.Reason.HandsOver() || wake == nil || wake.Group == site.Group || !sentFirst(site) && !s.Source.SendsFirst(caller(site.Stack)) {
		return false
	}
	reads := s.sitesOf[wake.Group].because(summary.Network)
	return 2*reads.waits().Count >= wake.Count && 2*reads.queue().Total >= site.Queue.Total
}

// enclosingLoop returns the innermost of the user's frames that is in a loop, or the zero frame.
func (s *study) enclosingLoop(stack summary.Stack) summary.Frame {
	for i := range stack {
		if frame, ok := s.userFrame(stack[i:]); ok && s.Source.InLoop(frame) {
			return frame
		}
	}
	return summary.Frame{}
}
