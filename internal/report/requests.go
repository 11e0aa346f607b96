package report

// MinRequestsForP99 is the number of requests from which an endpoint has a p99.
const MinRequestsForP99 = 100

// Endpoint gives the latency of the requests of one name, as time in the server.
type Endpoint struct {
	Name       string  `json:"name"`
	Count      int     `json:"count"`
	P50Seconds float64 `json:"p50_seconds"`
	// P99Seconds is left out under MinRequestsForP99.
	P99Seconds float64 `json:"p99_seconds,omitempty"`
	MaxSeconds float64 `json:"max_seconds"`
	// Typical and Slow divide the time of the requests near the median, and of the slowest. Each adds up to 1.
	Typical []Part `json:"typical"`
	Slow    []Part `json:"slow"`
	// Excess divides what the slow requests spend and the typical ones don't. It is empty if they are alike.
	Excess []Part `json:"excess,omitempty"`
	// Partial is set if the name came from a stack, so that only the requests which blocked or were sampled have it.
	Partial bool `json:"partial,omitempty"`
	// Distribution counts the requests by latency, the fastest first.
	Distribution []LatencyBucket `json:"distribution,omitempty"`
	// Slowest are the slowest few requests, the slowest first. Median is a typical one to set beside them.
	Slowest []Request `json:"slowest,omitempty"`
	Median  *Request  `json:"median,omitempty"`
	// Spans divides the time of the tasks and regions inside these requests, by name.
	Spans []SpanSummary `json:"spans,omitempty"`
}

// LatencyBucket counts the requests that took longer than those of the bucket before, and at most UpToSeconds.
type LatencyBucket struct {
	UpToSeconds float64 `json:"up_to_seconds"`
	Count       int     `json:"count"`
}

// Request is the critical path of one request.
type Request struct {
	// StartSeconds is counted from the start of the trace.
	StartSeconds float64 `json:"start_seconds"`
	Seconds      float64 `json:"seconds"`
	Goroutine    int64   `json:"goroutine"`
	// Steps follow one another. Very short ones are merged.
	Steps []Step `json:"steps"`
	Spans []Span `json:"spans,omitempty"`
}

// Step is a stretch of a request's critical path. Its Share is of the request.
type Step struct {
	Part
	// OffsetSeconds is counted from the start of the request.
	OffsetSeconds float64 `json:"offset_seconds"`
	Seconds       float64 `json:"seconds"`
	// Goroutine spent the time. Unless it is the request's own, it then woke the goroutine in Woke.
	Goroutine int64 `json:"goroutine"`
	Woke      int64 `json:"woke,omitempty"`
}

// Span is a task or region inside one request. An OpenTelemetry span is a task.
type Span struct {
	Name          string  `json:"name"`
	Depth         int     `json:"depth"`
	OffsetSeconds float64 `json:"offset_seconds"`
	Seconds       float64 `json:"seconds"`
}

// SpanSummary is the scheduler's view of the spans of one name.
type SpanSummary struct {
	Name        string  `json:"name"`
	Depth       int     `json:"depth"`
	Count       int     `json:"count"`
	MeanSeconds float64 `json:"mean_seconds"`
	Parts       []Part  `json:"parts"`
}

// SetApart counts what the servers handled that is in no endpoint's figures.
type SetApart struct {
	Streams  int `json:"streams,omitempty"`
	Hijacked int `json:"hijacked,omitempty"`
	// Cut requests began before the trace or ended after it.
	Cut int `json:"cut,omitempty"`
}

// FlaggedRequest is the slow request for which kit/watch saved the snapshot.
type FlaggedRequest struct {
	Name string `json:"name"`
	Request
	Parts []Part `json:"parts"`
}
