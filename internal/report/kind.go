package report

// Kind is the manual's entry for one kind of finding. Its text may have `code` in backquotes.
type Kind struct {
	Name        string
	Problem     string // one line
	Detection   string // what the rule looks for, and what the cost is
	NotReported string // the healthy code that looks like it
	Fix         string
	// Before and After are a few lines of Go with and without the problem.
	Before, After string
}

// Cutoff gives the costs, in one metric, from which a finding has each severity.
type Cutoff struct {
	Metric            Metric
	Low, Medium, High float64
}
