package latency

import (
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/request"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

const (
	// longerRun is how many times a request's own CPU time another goroutine must run to be what holds it up.
	// Behind its equals, a request is only one of the load.
	longerRun = 4
	// maxSteps is about as many as a waterfall can show.
	maxSteps = 120
)

// job is a request that is waiting to be walked.
type job struct {
	into     *reservoir
	sample   *Sample // nil if only its spans are
	detailed bool
	// queuedUntil is when its goroutine finished the task before it.
	queuedUntil time.Duration

	spans      []request.Span
	spanWeight float64 // zero if they are not to be walked
}

func (s *Sampler) walk(graph *wakegraph.Graph, j job) {
	if j.sample != nil {
		s.walkRequest(graph, j)
	}
	if j.spanWeight == 0 {
		return
	}
	for _, span := range j.spans {
		if total := j.into.span(span.Name, span.Depth); total != nil {
			visit := func(step wakegraph.Step) { total.Paths.Add(step, j.spanWeight) }
			walker := wakegraph.Walker{Graph: graph, Paths: &total.Paths, Visit: visit}
			walker.Walk(wakegraph.GoID(span.GoID), span.Start, span.End)
		}
	}
}

func (s *Sampler) walkRequest(graph *wakegraph.Graph, j job) {
	sample, paths := j.sample, &j.into.paths
	end := sample.Start + sample.Latency
	walker := wakegraph.Walker{Graph: graph, Paths: paths, MinRun: longerRun * graph.RunningTime(sample.G, sample.Start, end)}
	var own uint32
	walker.Visit = func(step wakegraph.Step) {
		if step.G == sample.G {
			own = max(own, step.Request)
			step.Queued = step.End <= j.queuedUntil && step.Via == nil
		} else if step.Request != own && step.Request != 0 {
			if other := s.Finder.EndpointOf(request.Handle(step.Request)); other != nil {
				step.Endpoint = other.Index + 1
			}
		}
		part := paths.Add(step, 1)
		sample.charge(part, step.End-step.Start)
		if j.detailed {
			sample.addStep(Step{part, step.Start, step.End, step.G, step.Woke})
		}
	}
	walker.Walk(sample.G, sample.Start, end)
	if !j.detailed {
		return
	}
	slices.Reverse(sample.Steps)
	for _, span := range j.spans {
		sample.Spans = append(sample.Spans, SpanTime{span.Name, span.Depth, span.Start, span.End})
	}
}

func (s *Sample) charge(part *wakegraph.Part, spent time.Duration) {
	if i := slices.IndexFunc(s.Charges, func(c Charge) bool { return c.Part == part }); i >= 0 {
		s.Charges[i].Time += spent
		s.Charges[i].Steps++
	} else {
		s.Charges = append(s.Charges, Charge{part, spent, 1})
	}
}

// addStep takes the step before those so far. One that is too short to draw joins it, under the longer one's name.
func (s *Sample) addStep(step Step) {
	if len(s.Steps) == 0 {
		s.Steps = append(s.Steps, step)
		return
	}
	later := &s.Steps[len(s.Steps)-1]
	length, laterLength := step.End-step.Start, later.End-later.Start
	switch {
	case step.Part == later.Part && step.G == later.G:
		later.Start = step.Start
	case laterLength >= s.Latency/maxSteps:
		s.Steps = append(s.Steps, step)
	case length > laterLength:
		step.End = later.End
		*later = step
	default:
		later.Start = step.Start
	}
}
