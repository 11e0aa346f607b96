package lab

import (
	"cmp"
	"errors"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/report/units"
)

var pollExperiment = &experiment{
	name:     "poll",
	question: "What does it cost to find the one ready descriptor among many, by select(2) and by epoll?",
	claim: claim{
		text: "epoll scales better: among 1,000 descriptors, select(2) takes %s as long.",
		of:   cell{row: "select(2) on 1,000"}, over: cell{row: "epoll on 1,000"}, atLeast: 3,
	},
	advice: "Leave waiting to the runtime, whose poller is epoll on Linux. " +
		"Go's select statement has nothing to do with select(2).",
	variants: func(s setup) (variants []variant) {
		for _, count := range []int{1, 10, 100, 1000} {
			row := func(call string, open func(int) (host.Poller, error)) variant {
				return variant{name: call + " on " + units.Count(count), measure: seconds("one call"),
					run: func() (reading, error) {
						poller, err := open(count)
						if err != nil {
							return reading{}, err
						}
						return s.timePolls(poller)
					}}
			}
			variants = append(variants, row("select(2)", host.Select), row("epoll", host.Epoll))
		}
		return variants
	},
	remarks: func(r results) []string {
		return r.remark("On one descriptor, select(2) takes %s as long as epoll.", "select(2) on 1", "epoll on 1")
	},
}

func (s setup) timePolls(poll host.Poller) (reading, error) {
	var failure error
	got, err := s.timeEach(func(n int) {
		for range n {
			if ready, err := poll(); ready != 1 && !host.Interrupted(err) {
				failure = cmp.Or(err, errors.New("it did not find exactly one descriptor ready"))
			}
		}
	})
	return got, cmp.Or(failure, err)
}
