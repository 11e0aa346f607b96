package par

import "testing"

// A worker that finds every span empty must leave nothing for the next one to look through.
func TestEmptySpansAreVisitedOnce(t *testing.T) {
	const workers = 1000
	j := &job{spans: make([]span, workers)}
	for w := range workers {
		j.assign(w, w, w+1)
		j.spans[w].takeFront(1)
	}
	if j.steal(0) || len(j.stealable) != 0 {
		t.Fatalf("%d empty spans are still listed", len(j.stealable))
	}
	j.assign(7, 0, 10)
	if !j.steal(1) || j.spans[1].lo != 5 || j.spans[1].hi != 10 {
		t.Errorf("stole %d to %d from a refilled span, want 5 to 10", j.spans[1].lo, j.spans[1].hi)
	}
}
