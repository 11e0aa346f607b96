package breaker

import (
	"slices"
	"time"
)

// A probe is a call admitted while half-open.
type probe struct {
	start    time.Duration
	answered bool
}

func (b *Breaker) answerProbe(answered *probe) {
	b.mu.Lock()
	defer b.unlock()
	b.expireProbes(b.now())
	answered.answered = true
}

func (b *Breaker) endProbe(p *phase, ended *probe, outcome Outcome) {
	b.mu.Lock()
	defer b.unlock()
	now := b.now()
	b.expireProbes(now)
	i := slices.Index(p.probes, ended)
	if b.phase.Load() != p || i < 0 {
		return
	}
	p.probes = slices.Delete(p.probes, i, i+1)
	switch {
	case outcome == Failure:
		b.total = b.total.plus(Counts{Calls: 1, Failed: 1})
		b.move(Open, Failing, now)
	case outcome != Abandoned:
		b.passProbe(p, now)
	}
}

// expireProbes decides the probes that have outlasted the latency limit, as of
// the moment when they did. It needs b.mu.
func (b *Breaker) expireProbes(now time.Duration) {
	p := b.phase.Load()
	for b.phase.Load() == p && len(p.probes) > 0 && now-p.probes[0].start > b.config.MaxLatency {
		oldest := p.probes[0]
		p.probes = slices.Delete(p.probes, 0, 1)
		if at := oldest.start + b.config.MaxLatency; oldest.answered {
			b.passProbe(p, at)
		} else {
			b.total = b.total.plus(Counts{Calls: 1, Slow: 1})
			b.move(Open, Slow, at)
		}
	}
}

func (b *Breaker) passProbe(p *phase, at time.Duration) {
	b.total.Calls++
	if p.passed++; p.passed == b.config.Probes {
		b.move(Closed, Recovered, at)
	}
}
