package watch

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
)

// Users' scripts read this from the handler. A field may be added, but never changed or removed.
const frozenState = `{
	"time": "2026-01-02T03:04:05Z", "cpu_limit": 1.5, "values": {"cpu": 0.9}, "limits": {"goroutines": 100},
	"rules": [{"name": "busy", "signal": "cpu", "threshold": 0.85, "firing": true, "fired": 2}],
	"forecasts": [{
		"signal": "goroutines", "limit": 100,
		"likely": "2026-01-02T05:04:05Z", "earliest": "2026-01-02T04:04:05Z", "latest": "2026-01-02T06:04:05Z"
	}],
	"events": [{
		"time": "2026-01-02T03:04:05Z", "kind": "fired", "message": "words", "rule": "busy", "signal": "cpu", "value": 0.9, "threshold": 0.85,
		"forecast": {
			"signal": "goroutines", "limit": 100,
			"likely": "2026-01-02T05:04:05Z", "earliest": "2026-01-02T04:04:05Z", "latest": "2026-01-02T06:04:05Z"
		},
		"file": "a.trace"
	}],
	"event_counts": {"fired": 2}, "events_dropped": 3
}`

func TestTheFieldsOfTheJSONAreFrozen(t *testing.T) {
	now, threshold := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), 0.85
	// The literals name no fields, so that a new one is not forgotten here.
	forecast := Forecast{Goroutines, 100, now.Add(2 * time.Hour), now.Add(time.Hour), now.Add(3 * time.Hour)}
	got, err := json.Marshal(State{
		now, 1.5, map[Signal]float64{CPU: 0.9}, map[Signal]float64{Goroutines: 100},
		[]RuleState{{"busy", CPU, &threshold, true, 2}}, []Forecast{forecast},
		[]Event{{now, Fired, "words", "busy", CPU, 0.9, threshold, forecast, "a.trace", errors.New("not written")}},
		map[Kind]int64{Fired: 2}, 3,
	})
	if want := strings.Join(strings.Fields(frozenState), ""); err != nil || string(got) != want {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
}
