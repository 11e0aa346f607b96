package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/report"
)

// delay is what one cause adds to the requests of one series.
type delay struct {
	series *latency.Series
	saving float64
	// loss is what the requests that it slows lose, and total what they all do.
	loss, total time.Duration
	touched     float64
	// p99Gain is the share by which the p99 would fall without it.
	p99Gain float64
}

// delays prices a claim in each series that it slows, the worst first.
func (a *analysis) delays(c *claim) (delays []delay) {
	var claimed tally.Sums[*latency.Series]
	for _, part := range c.order {
		if series := a.seriesOf[part]; series != nil {
			claimed.Add(series, c.share(part)*float64(a.time[part]))
		}
	}
	for _, series := range claimed.Keys {
		// A loss that fills the slowest 1% is at least 1% of all the time.
		if claimed.Weight[series] >= lowSaving/100*float64(series.Total()) {
			delays = append(delays, a.delayOf(c, series))
		}
	}
	slices.SortStableFunc(delays, func(a, b delay) int { return cmp.Compare(b.saving, a.saving) })
	return delays
}

// delayOf takes the larger of two shares: of the p99, and of the mean. Each counts for less if the time is short,
// or if few requests show it.
func (a *analysis) delayOf(c *claim, series *latency.Series) delay {
	losses := a.losses(c, series)
	lost := func(sample *latency.Sample) time.Duration { return losses[sample] }
	var total, squared float64
	for _, sample := range series.Samples {
		total += sample.Weight * float64(losses[sample])
		squared += sample.Weight * float64(losses[sample]) * float64(losses[sample])
	}
	high := min(0.99, max(1-3/float64(series.Count), 0.5)) // of a few requests, the slowest two can be chance
	p99, tail := series.Quantile(0.99), latency.Quantile(series.Samples, high, lost)
	usual := time.Duration(tally.Ratio(squared, total)) // as seen from a moment of lost time
	d := delay{series: series, loss: tail, total: time.Duration(total)}
	d.saving = tally.Ratio(tail, series.Quantile(high)) * a.noticeable(c, tail, series)

	// Many requests that each lose a little add up to a queue, which limits what a server can take.
	queued := saturating(a.OfRun(d.total), 1)
	if series.Site != nil {
		queued = 0
	}
	if mean := tally.Ratio(d.total, series.Total()) * max(a.noticeable(c, usual, series), queued); mean > d.saving {
		d.saving, d.loss = mean, max(tail, usual)
	}

	var episodes float64
	d.touched, episodes = touched(series, func(sample *latency.Sample) bool { return losses[sample] >= min(d.loss, usual)/2 })
	if series == a.Latency.Flagged { // the user's own limit says that it matters
		return d
	}
	d.saving *= saturating(d.touched, 2)
	if c.outside { // one slow moment of another service, or of the machine, is no pattern
		d.saving *= 1 - 1/max(episodes, 1)
	}
	without := latency.Quantile(series.Samples, 0.99, func(s *latency.Sample) time.Duration { return s.Latency - losses[s] })
	d.p99Gain = tally.Ratio(p99-without, p99)
	return d
}

// losses returns what each of a series' samples loses to a claim.
func (a *analysis) losses(c *claim, series *latency.Series) map[*latency.Sample]time.Duration {
	losses, waits := map[*latency.Sample]time.Duration{}, map[*latency.Sample]int{}
	for _, sample := range series.Samples {
		for _, charge := range sample.Charges {
			part := a.Part(charge.Part)
			direct := c.direct[part]
			if direct > 0 && charge.Part.State != wakegraph.Runnable && charge.Part.State != wakegraph.Running {
				waits[sample] = max(waits[sample], charge.Steps)
			}
			if c.overlaps {
				direct *= a.overlappable(part, series)
			}
			losses[sample] += time.Duration((direct + c.indirect[part]) * float64(charge.Time))
		}
	}
	if !c.outside || series == a.Latency.Flagged {
		return losses
	}
	typical := latency.Quantile(series.Samples, 0.5, func(sample *latency.Sample) time.Duration {
		if c.repeated {
			return losses[sample] / time.Duration(max(waits[sample], 1))
		}
		return losses[sample]
	})
	for sample, loss := range losses {
		losses[sample] = max(loss-typical, 0)
	}
	return losses
}

// overlappable is the share of a part of a request that idle cores could take off it.
func (a *analysis) overlappable(part *model.Part, series *latency.Series) float64 {
	// A limit on the request's own computing can spread only over the idle cores, less one for the other endpoints.
	ownWork := part.Kind == report.Running && part.Queue != nil && a.Role(part.Queue) == model.Pool &&
		part.Group().Parent == part.Queue.Group && part.Queue.Queue.Peak == 1
	if ownWork && series.Site == nil {
		return max(part.IdleCores-share(len(a.Endpoints) > 1), 0) / float64(a.Cores())
	}
	return min(2*part.IdleCores, 1) // half a core is enough to serve a request that is not held up
}

// noticeable weighs a delay by its length, less what a busy machine added. A goroutine minds it once it is about
// as long as the time between its turns, so a progress report can be late.
func (a *analysis) noticeable(c *claim, delay time.Duration, series *latency.Series) float64 {
	half := noticeableDelay
	if c.outside && !c.repeated { // two more machines, the server and the network, add their own
		half *= 3
	}
	weight := saturating(time.Duration(float64(delay)*a.Availability()), half)
	if series.Site != nil {
		// A timer that is always late shows a time slice or two as its period, however short that is.
		period := a.period(series)
		period -= min(delay, max(2*noticeableDelay-period, 0), period*9/10)
		periods := tally.Ratio(delay, period)
		weight *= saturating(periods*periods, 1)
	}
	return weight
}

// period is the usual time from one of a goroutine's turns to its next.
func (a *analysis) period(turns *latency.Series) time.Duration {
	period := a.Run.Duration / time.Duration(turns.Count)
	if a.Coverage() > 0 { // not all of them were counted
		period = a.Run.Duration / time.Duration(max(turns.Site.Wait.Count, turns.Site.Group.Count, 1))
	}
	switch site := turns.Site; {
	case site.Reason == summary.Network:
		return period
	case a.TimerUse(site) == model.Ticker: // its waits are shorter than its period by the delay itself
		return max(period, site.Period.Quantile(0.5), site.Wait.Quantile(0.5))
	default:
		return max(period, site.Wait.Quantile(0.5))
	}
}

// touched counts the requests that match, and the stretches of time in which they overlap.
func touched(series *latency.Series, matches func(*latency.Sample) bool) (requests, episodes float64) {
	samples := slices.SortedFunc(slices.Values(series.Samples), func(a, b *latency.Sample) int {
		return cmp.Compare(a.Start, b.Start)
	})
	var end time.Duration
	for _, sample := range samples {
		if !matches(sample) {
			continue
		}
		requests += sample.Weight
		if sample.Start >= end {
			episodes += sample.Weight
			end = sample.Start + sample.Latency
		}
	}
	return requests, episodes
}

// addDelays names the endpoints that the finding slows.
func (f *finding) addDelays(delays []delay) {
	for _, d := range delays {
		f.lostLatency += d.total
		if d.series == f.model.Latency.Flagged && d.saving >= mediumSaving {
			f.flagged = true
		}
		if d.series.Site == nil && d.saving >= lowSaving && !slices.Contains(f.Endpoints, d.series.Name) {
			f.Endpoints = append(f.Endpoints, d.series.Name)
		}
	}
	if f.basis != ofRequests && f.basis != ofBystanders {
		return
	}
	f.delay = delays[0]
	f.series = f.delay.series
	if f.basis == ofBystanders && f.series.Site == nil {
		f.atMost(report.Medium) // the server may only stand in for another process
	}
}
