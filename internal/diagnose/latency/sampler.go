package latency

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/request"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

const (
	// maxTurnSites bounds the memory of turns. A program has few lines that wait for a timer or a socket.
	maxTurnSites = 500
	// spanSamples is how many requests of an endpoint have their spans walked before that thins out.
	spanSamples = 200
)

// Result is what a Sampler found.
type Result struct {
	// Endpoints has the one with the most time first.
	Endpoints, Turns []*Series
	// Names gives the name for a wakegraph.Cause's Endpoint.
	Names    map[int]string
	SetApart request.SetApart
	// Flagged is the request that kit/watch saved the trace for, as a series of one.
	Flagged *Series
}

// Sampler is told of requests and turns as they end, and walks them once the graph has all their segments.
type Sampler struct {
	// Finder has to be given each event.
	Finder *request.Finder

	endpoints []endpoint // by index
	turns     map[*summary.Site]*reservoir
	flagged   endpoint
	random    *rand.Rand

	pending      []job
	pendingTurns []turn
	lastTask     []turn // the last that ended on each slot
}

type endpoint struct {
	*request.Endpoint
	*reservoir
}

type turn struct {
	site       *summary.Site
	g          wakegraph.GoID
	start, end time.Duration
}

// NewSampler returns a Sampler with no requests.
func NewSampler() *Sampler {
	// The seed is fixed, so that a trace always gives the same report.
	s := &Sampler{turns: map[*summary.Site]*reservoir{}, random: rand.New(rand.NewPCG(1, 1))}
	s.Finder = request.NewFinder(s.addRequest)
	return s
}

// HasRequests reports whether one has ended yet.
func (s *Sampler) HasRequests() bool { return len(s.endpoints) > 0 }

func (s *Sampler) addRequest(r *request.Request) {
	sample := Sample{G: wakegraph.GoID(r.GoID), Start: r.Start, Latency: r.End - r.Start}
	next := job{spans: r.Spans}
	if r.Endpoint.Source == request.Task {
		next.queuedUntil = s.swapLastTask(r)
	}
	if r.Flagged {
		s.flagged = endpoint{r.Endpoint, &reservoir{}}
		flagged := next
		flagged.into = s.flagged.reservoir
		flagged.sample, flagged.detailed = s.flagged.admit(sample, s.random)
		s.pending = append(s.pending, flagged)
	}
	if r.SetApart {
		return
	}
	for len(s.endpoints) <= r.Endpoint.Index {
		s.endpoints = append(s.endpoints, endpoint{reservoir: &reservoir{}})
	}
	s.endpoints[r.Endpoint.Index].Endpoint = r.Endpoint
	next.into = s.endpoints[r.Endpoint.Index].reservoir
	next.sample, next.detailed = next.into.admit(sample, s.random)
	for _, span := range r.Spans {
		if total := next.into.span(span.Name, span.Depth); total != nil {
			total.Count++
			total.Total += span.End - span.Start
		}
	}
	if every := 1 + next.into.count/spanSamples; len(r.Spans) > 0 && s.random.IntN(every) == 0 {
		next.spanWeight = float64(every)
	}
	if next.sample != nil || next.spanWeight > 0 {
		s.pending = append(s.pending, next)
	}
}

// swapLastTask returns when the task before r on the same goroutine ended, or zero.
func (s *Sampler) swapLastTask(r *request.Request) time.Duration {
	for len(s.lastTask) <= int(r.G) {
		s.lastTask = append(s.lastTask, turn{})
	}
	last := s.lastTask[r.G]
	s.lastTask[r.G] = turn{g: wakegraph.GoID(r.GoID), end: r.End}
	if last.g != wakegraph.GoID(r.GoID) || last.end > r.End {
		return 0
	}
	return last.end
}

// AddTurn takes a turn that has ended.
func (s *Sampler) AddTurn(site *summary.Site, g wakegraph.GoID, start, end time.Duration) {
	s.pendingTurns = append(s.pendingTurns, turn{site, g, start, end})
}

// Walk explains what has ended since the last call. It skips the turns unless the graph's last window is sampled.
func (s *Sampler) Walk(recent *wakegraph.Graph, sampled bool) {
	for _, t := range s.pendingTurns {
		if !sampled {
			break
		}
		if s.turns[t.site] == nil && len(s.turns) < maxTurnSites {
			s.turns[t.site] = &reservoir{}
		}
		if into := s.turns[t.site]; into != nil && t.start >= recent.Start() {
			if sample, _ := into.admit(Sample{G: t.g, Start: t.start, Latency: t.end - t.start}, s.random); sample != nil {
				s.pending = append(s.pending, job{into: into, sample: sample})
			}
		}
	}
	for _, next := range s.pending {
		s.walk(recent, next)
	}
	clear(s.pending)
	s.pending, s.pendingTurns = s.pending[:0], s.pendingTurns[:0]
}

// Finish ends the stream.
func (s *Sampler) Finish(recent *wakegraph.Graph) Result {
	result := Result{SetApart: s.Finder.Finish(), Names: map[int]string{}}
	s.Walk(recent, true)
	for _, e := range s.endpoints {
		if e.Endpoint == nil {
			continue
		}
		result.Names[e.Index+1] = e.Name
		series := e.namedSeries()
		if i := slices.IndexFunc(result.Endpoints, func(known *Series) bool { return known.Name == e.Name }); i >= 0 {
			result.Endpoints[i].merge(series)
		} else {
			result.Endpoints = append(result.Endpoints, series)
		}
	}
	slices.SortStableFunc(result.Endpoints, func(a, b *Series) int { return cmp.Compare(b.Total(), a.Total()) })
	for site, turns := range s.turns {
		if series := turns.series(); series.Count > 0 {
			series.Site = site
			result.Turns = append(result.Turns, series)
		}
	}
	slices.SortFunc(result.Turns, func(a, b *Series) int { return cmp.Compare(a.Site.ID, b.Site.ID) })
	if s.flagged.Endpoint != nil {
		result.Flagged = s.flagged.namedSeries()
	}
	return result
}

func (e endpoint) namedSeries() *Series {
	series := e.series()
	series.Name, series.Partial = e.Name, e.Naming == request.ByStack
	return series
}
