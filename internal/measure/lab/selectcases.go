package lab

var selectCasesExperiment = &experiment{
	name:     "select-cases",
	question: "Does a select get cheaper when cases that can't fire are turned off?",
	claim: claim{
		text: "Turning cases off pays: a select over 8 live channels takes %s as long as with 4 of them nil.",
		of:   cell{row: "8 live"}, over: cell{row: "4 live, 4 nil"}, atLeast: 1.2,
	},
	advice: "Set a channel to nil to turn its case off. That needs no hijack of runtime.selectgo, " +
		"which the linker refuses.",
	variants: func(s setup) []variant {
		each := seconds("one send and select")
		return []variant{
			{name: "8 live", measure: each, run: s.timed(selectOfEight(8))},
			{name: "4 live, 4 nil", measure: each, run: s.timed(selectOfEight(4))},
			{name: "2 live, 6 nil", measure: each, run: s.timed(selectOfEight(2))},
			{name: "only 4 written", measure: each, run: s.timed(selectOfFour)},
		}
	},
	remarks: func(r results) []string {
		return r.remark("Four nil cases take %s as long as leaving them out, which is the most that a hijack could do.",
			"4 live, 4 nil", "only 4 written")
	},
}

func liveChannels(live int) (c [8]chan int) {
	for i := range live {
		c[i] = make(chan int, 1)
	}
	return c
}

func selectOfEight(live int) func(int) {
	return func(n int) {
		c := liveChannels(live)
		for i := range n {
			c[0] <- i
			select {
			case <-c[0]:
			case <-c[1]:
			case <-c[2]:
			case <-c[3]:
			case <-c[4]:
			case <-c[5]:
			case <-c[6]:
			case <-c[7]:
			}
		}
	}
}

func selectOfFour(n int) {
	c := liveChannels(4)
	for i := range n {
		c[0] <- i
		select {
		case <-c[0]:
		case <-c[1]:
		case <-c[2]:
		case <-c[3]:
		}
	}
}
