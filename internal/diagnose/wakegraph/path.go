package wakegraph

import (
	"iter"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// Chain is the waits through which a subject was held up, from the innermost outwards. Nil is the empty chain.
// Equal chains of one Paths are the same pointer.
type Chain struct {
	Site  *summary.Site
	Outer *Chain
	depth int
}

// All yields each link, the innermost first.
func (c *Chain) All() iter.Seq[*Chain] {
	return func(yield func(*Chain) bool) {
		for link := c; link != nil && yield(link); link = link.Outer {
		}
	}
}

// Cause says what a stretch of a path was spent on.
type Cause struct {
	Via   *Chain
	State State
	// Site is where the goroutine that spent the time waits, or its group's start if it runs.
	// For Stopped it is the call that stopped the world.
	Site *summary.Site
	// Behind is the group that had the P, for a goroutine that was runnable behind a long run.
	Behind *summary.Group
	// Endpoint numbers, from one, the endpoint of another request on whose behalf the time was spent.
	Endpoint int
	// Queued is set if the subject is a task, and its goroutine was still busy with earlier ones.
	Queued bool
}

// Step is one stretch of a path.
type Step struct {
	Cause
	Start, End time.Duration
	// G spent the time, and went on to wake Woke, unless it is the subject.
	G, Woke GoID
	// Request is as in G's segment.
	Request uint32
	window  *Window
}

// Part sums the steps that have one cause.
type Part struct {
	Cause
	Time  time.Duration
	Steps float64
	// Busy is the time that cores spent on goroutines meanwhile, summed over cores.
	Busy time.Duration
	// Samples counts, by index, the CPU samples of the goroutine that ran.
	Samples map[int32]float64
}

// Paths sums steps by cause.
type Paths struct {
	Parts  []*Part // in the order of first sight
	index  map[Cause]*Part
	chains map[Chain]*Chain
}

// maxChain bounds a chain. Past it the innermost link is replaced, since both ends matter and the middle does not.
const maxChain = 6

// extend adds a wait to a chain. A wait that is in it already is a queue or a cycle, and is kept once.
func (p *Paths) extend(chain *Chain, site *summary.Site) *Chain {
	for link := range chain.All() {
		if link.Site == site {
			return link
		}
	}
	next := Chain{Site: site, Outer: chain, depth: 1}
	if chain != nil {
		next.depth = chain.depth + 1
	}
	if next.depth > maxChain {
		next.Outer, next.depth = chain.Outer, maxChain
	}
	if p.chains[next] == nil {
		if p.chains == nil {
			p.chains = map[Chain]*Chain{}
		}
		p.chains[next] = new(next)
	}
	return p.chains[next]
}

// Add counts a step so many times, and returns its part.
func (p *Paths) Add(step Step, weight float64) *Part {
	part := p.index[step.Cause]
	if part == nil {
		if p.index == nil {
			p.index = map[Cause]*Part{}
		}
		part = &Part{Cause: step.Cause}
		p.index[step.Cause] = part
		p.Parts = append(p.Parts, part)
	}
	part.Time += time.Duration(weight * float64(step.End-step.Start))
	part.Steps += weight
	if step.window == nil {
		return part
	}
	part.Busy += time.Duration(weight * float64(step.window.busyAt(step.End)-step.window.busyAt(step.Start)))
	if step.State != Running && step.Behind == nil {
		return part
	}
	for _, sample := range step.window.samplesIn(step.Start, step.End) {
		if sample.G == step.G {
			if part.Samples == nil {
				part.Samples = map[int32]float64{}
			}
			part.Samples[sample.Index] += weight
		}
	}
	return part
}
