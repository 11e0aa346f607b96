package rewrite

import (
	"fmt"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

// channelBufferSites are the channels that carry work. Only one that has a buffer gets a larger one:
// without a buffer, a send also tells the sender that the value has arrived.
func channelBufferSites(p *flow.Program) (sites []site) {
	const steps, most = 10, 1 << 17
	for _, c := range channels(p) {
		switch {
		case len(c.made.Args) < 2:
			sites = append(sites, site{c.anchors(p), func() ([]Change, error) {
				return nil, fmt.Errorf("the channel at %s has no buffer, and its senders may rely on that", place(p, c.made))
			}})
		case !c.holdsSlots(p) && !c.limitsRate(p):
			size := number{
				sort:    report.EnlargeBuffer,
				subject: "the channel's buffer",
				use:     c.made.Args[1],
				verb:    "Raise",
				values:  doubled(steps, most),
				judge:   "A larger buffer holds more work in memory, and its senders feel a slow receiver later.",
			}
			sites = append(sites, size.site(p, c.anchors(p)...))
		}
	}
	return sites
}
