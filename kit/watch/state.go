package watch

import (
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"time"
)

// A State is what a [Watcher] knew at its last sample.
type State struct {
	Time time.Time `json:"time"`
	// CPULimit is how many cores the process can use: the least of GOMAXPROCS,
	// the machine's CPUs and, on Linux, its cgroup's quota.
	CPULimit float64 `json:"cpu_limit"`
	// Values leaves out the signals that are unknown.
	Values    map[Signal]float64 `json:"values"`
	Limits    map[Signal]float64 `json:"limits"`
	Rules     []RuleState        `json:"rules"`
	Forecasts []Forecast         `json:"forecasts"`

	Events        []Event        `json:"events"`         // the last 32, oldest first
	EventCounts   map[Kind]int64 `json:"event_counts"`   // since Start
	EventsDropped int64          `json:"events_dropped"` // those that a slow callback or log missed
}

// A RuleState is the condition of one [Rule].
type RuleState struct {
	Name   string `json:"name"`
	Signal Signal `json:"signal"`
	// Threshold is nil while an adaptive rule warms up.
	Threshold *float64 `json:"threshold,omitzero"`
	Firing    bool     `json:"firing"`
	Fired     int64    `json:"fired"` // how often, since Start
}

// State returns a copy of the current state.
func (w *Watcher) State() State {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := State{
		Time: w.sampled, CPULimit: w.cpuLimit,
		Values: map[Signal]float64{}, Limits: maps.Clone(w.limits), Rules: []RuleState{}, Forecasts: []Forecast{},
	}
	for signal, r := range w.readings {
		if !math.IsNaN(r.value) {
			s.Values[signal] = r.value
		}
	}
	for _, a := range w.alerts {
		rule := RuleState{Name: a.Name, Signal: a.Signal, Firing: a.firing.Load(), Fired: a.fired}
		if threshold := a.threshold(); finite(threshold) {
			rule.Threshold = &threshold
		}
		s.Rules = append(s.Rules, rule)
	}
	for _, t := range w.trends {
		if t.forecast != nil {
			s.Forecasts = append(s.Forecasts, *t.forecast)
		}
	}
	w.events.describe(&s)
	return s
}

// ServeHTTP answers with [Watcher.State] as JSON. That includes the paths of
// snapshots, so serve it where you would serve /debug/pprof.
func (w *Watcher) ServeHTTP(response http.ResponseWriter, _ *http.Request) {
	body, err := json.MarshalIndent(w.State(), "", "  ")
	if err != nil {
		http.Error(response, err.Error(), http.StatusInternalServerError)
		return
	}
	response.Header().Set("Content-Type", "application/json")
	response.Header().Set("Cache-Control", "no-store")
	_, _ = response.Write(append(body, '\n'))
}
