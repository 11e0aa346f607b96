package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var connChurn = &rule{
	Kind: report.Kind{
		Name:    "conn-churn",
		Problem: "Connections are made again and again.",
		Detection: "Far more connections are made than are ever in use at once. " +
			"It costs the path's waits for dials and handshakes, and the CPU that they take.",
		NotReported: "A pool that fills once. The trace has no addresses, so a program that visits many hosts once " +
			"each is reported too.",
		Fix: "Share one client, read each response's body to its end and close it, and let the pool keep as many " +
			"idle connections as are used at once. net/http keeps 2 for each host, and so does database/sql.",
		Before: "transport := &http.Transport{}",
		After:  "transport := &http.Transport{MaxIdleConnsPerHost: workers}",
	},
	claim:  claimConnChurn,
	hidden: (*analysis).lacksPath,
}

// defaultIdleConns is what both net/http and database/sql keep unless they are told otherwise.
const defaultIdleConns = 2

// connectionUpkeep is the rest of what a connection costs, at either end.
var connectionUpkeep = []string{
	"crypto/tls.(*Conn).handshakeContext", "net.(*netFD).accept", "net.(*netFD).Close", "crypto/tls.(*Conn).Close",
	"google.golang.org/grpc.(*ClientConn).Close",
}

func claimConnChurn(a *analysis) []*cause {
	dials := a.Sites.Because(summary.Syscall).Where(func(site *summary.Site) bool {
		return site.Stack.Has("syscall.Connect") && !site.Stack.Has("net.(*Resolver).exchange", "net.srcAddrs")
	})
	if len(dials) == 0 { // a driver may connect in some other way
		dials = a.Sites.Where(func(site *summary.Site) bool { return a.Role(site) == model.Dial })
	}
	if len(dials) == 0 {
		return nil
	}
	count := dials.Waits().Count
	inUse := 1
	for _, line := range a.ByLine(a.Sites.Where(func(site *summary.Site) bool { return a.Role(site) == model.Remote })) {
		inUse = max(inUse, line.Longest().Queue.Peak)
	}
	for _, group := range dials.Groups() {
		inUse = max(inUse, min(group.PeakAlive, count))
	}
	needless := max(1-tally.Ratio(inUse, count), 0) * saturating(count, 4)

	dialer := a.dialFunction(dials.Longest())
	connects := func(stack summary.Stack) bool {
		return model.Connects(stack) ||
			dialer != "" && slices.ContainsFunc(stack, func(f summary.Frame) bool { return f.Function == dialer })
	}
	upkeep := func(sample *summary.Sample) bool {
		return connects(sample.Stack) || sample.Stack.Has(connectionUpkeep...)
	}
	cpu := a.CPU.All.Where(func(one model.Spend) bool { return upkeep(one.Sample) && one.Activity != summary.Switching })
	cpu = append(cpu, a.Garbage(upkeep)...)
	waits := a.parts.where(func(part *model.Part) bool {
		for link := range part.Via.All() {
			if a.Role(link.Site) == model.Dial {
				return !part.ByRuntime()
			}
		}
		return part.Site != nil && !part.ByRuntime() && connects(part.Site.Stack)
	})
	return []*cause{{
		parts: waits, weight: func(*model.Part) float64 { return needless }, cpu: cpu.Scaled(needless),
		explain: func(f *finding) { a.explainConnChurn(f, dials, inUse) },
	}}
}

// dialFunction returns the function that dials and then greets the server, if the connection's other round
// trips are made outside it. Otherwise it returns "".
func (a *analysis) dialFunction(dial *summary.Site) string {
	function := model.Caller(dial.Stack).Function
	outside := a.SitesOf(dial.Group).Where(func(site *summary.Site) bool {
		return a.Role(site) == model.Remote &&
			!slices.ContainsFunc(site.Stack, func(f summary.Frame) bool { return f.Function == function })
	})
	if 2*outside.Waits().Count < dial.Wait.Count {
		return ""
	}
	return function
}

func (a *analysis) explainConnChurn(f *finding, dials model.Sites, inUse int) {
	dial := dials.Longest()
	call := a.LineOf(dial)
	origin := a.Origin(dial.Group, dial.Stack)
	f.at(call)
	f.When = a.WhenWaiting(dials)
	f.Summary = fmt.Sprintf("%s makes %s, though it uses only about %s at once.",
		model.Name(call), units.Plural(dials.Waits().Count, "connection"), units.Count(inUse))
	if handshakes := a.CPU.All.In("crypto/tls.(*Conn).handshakeContext").Share(); handshakes >= lowSaving {
		f.observe("TLS handshakes take %s of the CPU.", units.Percent(handshakes))
	}
	f.Fix = fmt.Sprintf("If %s goes to the same host each time, connect once and keep the connection, "+
		"or share one client or pool.", model.Position(call))
	switch {
	case dial.Stack.Has("net/http.(*Transport)."):
		f.Fix = fmt.Sprintf("Share one http.Client, and at %s read each response's Body to its end and close it, "+
			"or its connection is not reused.",
			model.Position(call))
		if inUse > defaultIdleConns {
			f.Fix = fmt.Sprintf("Set MaxIdleConnsPerHost to %d or more; it is %d unless set. If it is set: %s",
				inUse, defaultIdleConns, f.Fix)
		}
		ofLibrary := a.Source.SettingsBeside(a.LibraryFrames(origin), "http.Transport")
		if transport, ok := churningTransport(a.Source.Settings("http.Transport"), inUse); ok {
			f.at(transport)
		} else if transport, ok := churningTransport(ofLibrary, inUse); ok {
			f.relate("the library's Transport", transport)
			f.Fix = fmt.Sprintf("Pass the library an http.Client whose Transport has a MaxIdleConnsPerHost of %d or "+
				"more, and share it.", inUse)
		}
	case dial.Stack.Has("database/sql."):
		f.Fix = fmt.Sprintf("Share one sql.DB, and call SetMaxIdleConns with %d or more; it keeps %d unless told. "+
			"Check that SetConnMaxLifetime is not short.", max(inUse, defaultIdleConns), defaultIdleConns)
		f.at(cmp.Or(nearest(a.Source.Settings("SetMaxIdleConns", "SetConnMaxLifetime"), call), call))
	case dial.Stack.Has("github.com/gomodule/redigo/redis.(*Pool)."):
		f.Fix = fmt.Sprintf("Set the pool's MaxIdle to %d or more; it keeps none unless told. "+
			"Check that IdleTimeout and MaxConnLifetime are not short.", inUse)
		f.at(cmp.Or(nearest(a.Source.Settings("MaxIdle", "IdleTimeout", "MaxConnLifetime"), call), call))
	}
	f.relate("connects at", call)
	f.relateLibrary("in the library at", origin)
	f.formerly("io-wait", call)
	f.formerly("gc-pressure", call)
}

// churningTransport finds the literal whose settings explain why connections are closed.
func churningTransport(transports []source.Setting, inUse int) (summary.Frame, bool) {
	for _, transport := range transports {
		if slices.Contains(transport.Keys, "DisableKeepAlives") ||
			inUse > defaultIdleConns && !slices.Contains(transport.Keys, "MaxIdleConnsPerHost") {
			return transport.Frame, true
		}
	}
	return summary.Frame{}, false
}
