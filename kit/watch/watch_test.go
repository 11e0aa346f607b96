package watch

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var silent = slog.New(slog.DiscardHandler)

// startOn watches a made-up CPU signal. In a synctest bubble, a goroutine that outlives Stop fails the test.
func startOn(t *testing.T, config Config, cpu series) *Watcher {
	t.Helper()
	config, err := config.complete()
	if err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	return start(config, func(now time.Time, into map[Signal]reading) float64 {
		for _, signal := range builtIn {
			into[signal] = plain(unknown)
		}
		into[CPU] = plain(cpu(now.Sub(began)))
		return 2
	})
}

// flapping fires the default rule once in every 10 s.
func flapping(at time.Duration) float64 { return float64(1 - at/(5*time.Second)%2) }

func TestEventsReachTheCallbackAndTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		var kinds string
		w := startOn(t, Config{
			Logger: slog.New(slog.NewTextHandler(&log, nil)),
			OnEvent: func(e Event) {
				kinds += string(e.Kind) + " "
				panic("boom")
			},
		}, flapping)
		time.Sleep(13 * time.Second)
		if !w.Firing("cpu") || w.Firing("run_queue_p99") || w.Firing("other") {
			t.Errorf("the rules are %+v", w.State().Rules)
		}
		w.Stop()
		w.Stop()
		if kinds != "fired recovered fired " || w.Firing("cpu") {
			t.Errorf("the callback got %q; firing after Stop: %v", kinds, w.Firing("cpu"))
		}
		for _, want := range []string{
			`level=WARN msg="watch: cpu is 100%, above 85% for 2s" kind=fired rule=cpu signal=cpu value=1 threshold=0.85`,
			`level=INFO msg="watch: cpu has recovered after 5s"`, "OnEvent panicked on a fired event: boom",
		} {
			if !strings.Contains(log.String(), want) {
				t.Errorf("the log lacks %q:\n%s", want, &log)
			}
		}
	})
}

func TestStuckCallbackStallsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		release, calls := make(chan struct{}), 0
		w := startOn(t, Config{Logger: slog.New(slog.NewTextHandler(&log, nil)), OnEvent: func(Event) { calls++; <-release }}, flapping)
		time.Sleep(1500 * time.Second)
		s := w.State()
		if s.Rules[0].Fired != 150 || s.EventsDropped != 300-1-backlog || len(s.Events) != keptEvents {
			t.Errorf("fired %d times, dropped %d events and kept %d", s.Rules[0].Fired, s.EventsDropped, len(s.Events))
		}
		w.Stop()
		close(release)
		synctest.Wait()
		if lines := strings.Count(log.String(), "\n"); lines != 300 || calls != 1 {
			t.Errorf("%d events were logged, and the callback ran %d times", lines, calls)
		}
	})
}

func TestCallbackMayStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watcher, stopped := make(chan *Watcher, 1), make(chan State)
		watcher <- startOn(t, Config{Logger: silent, OnEvent: func(Event) {
			w := <-watcher
			w.Stop()
			stopped <- w.State()
		}}, flapping)
		if s := <-stopped; len(s.Events) != 1 {
			t.Errorf("got %+v", s.Events)
		}
	})
}

func TestGauges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, release := time.Now(), make(chan struct{})
		w := startOn(t, Config{
			Logger: silent,
			Gauges: map[Signal]func() float64{
				"pool":     func() float64 { return 10 * time.Since(began).Minutes() },
				"infinite": func() float64 { return math.Inf(1) },
				"panics":   func() float64 { panic("boom") },
				"hangs": func() float64 {
					if time.Since(began) > time.Minute {
						<-release
					}
					return 1
				},
			},
			Limits: map[Signal]float64{"pool": 610, Threads: 0},
			Rules:  []Rule{{Signal: "pool", Above: 100}},
		}, flat(0))
		defer w.Stop()
		defer close(release)
		time.Sleep(16 * time.Minute)

		s := w.State()
		if len(s.Values) != 2 || math.Round(s.Values["pool"]) != 160 || len(s.Limits) != 2 || !w.Firing("pool") || s.EventCounts[Problem] != 2 {
			t.Errorf("got %+v", s)
		}
		if len(s.Forecasts) != 1 || time.Until(s.Forecasts[0].Likely).Round(time.Minute) != 45*time.Minute {
			t.Errorf("got %+v, want the pool full in 45 minutes", s.Forecasts)
		}
	})
}

func TestStateAsJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := startOn(t, Config{Logger: silent, Rules: append(DefaultRules()[:1], Rule{Signal: CPU, Adaptive: &Adaptive{}})}, flat(0))
		defer w.Stop()
		response := httptest.NewRecorder()
		w.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
		var got bytes.Buffer
		if err := json.Compact(&got, response.Body.Bytes()); err != nil {
			t.Fatal(err)
		}
		want := `{"time":"` + time.Now().Format(time.RFC3339) + `","cpu_limit":2,"values":{"cpu":0},"limits":{"goroutines":100000,"threads":10000},` +
			`"rules":[{"name":"cpu","signal":"cpu","threshold":0.85,"firing":false,"fired":0},{"name":"cpu_adaptive","signal":"cpu","firing":false,"fired":0}],` +
			`"forecasts":[],"events":[],"event_counts":{"fired":0,"forecast":0,"forecast_ended":0,"problem":0,"recovered":0,"snapshot_saved":0,"snapshot_skipped":0},"events_dropped":0}`
		if got.String() != want || response.Header().Get("Content-Type") != "application/json" {
			t.Errorf("got  %s\nwant %s", &got, want)
		}
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	one := func() float64 { return 1 }
	for field, config := range map[string]Config{
		"Interval":                   {Interval: 100},
		"Horizon":                    {Horizon: time.Second},
		`Gauges["cpu"]`:              {Gauges: map[Signal]func() float64{CPU: one}},
		`Gauges["pool"]`:             {Gauges: map[Signal]func() float64{"pool": nil}},
		`Limits["pool"]`:             {Limits: map[Signal]float64{"pool": 5}},
		`Limits["threads"]`:          {Limits: map[Signal]float64{Threads: math.NaN()}},
		"Rules[0].Signal":            {Rules: []Rule{{Signal: "cup"}}},
		"Rules[0].Above is 85":       {Rules: []Rule{{Signal: CPU, Above: 85}}},
		"Rules[0].Above is 0":        {Gauges: map[Signal]func() float64{"pool": one}, Rules: []Rule{{Signal: "pool", Adaptive: &Adaptive{}}}},
		"Rules[0].For":               {Rules: []Rule{{Signal: CPU, For: 2}}},
		"Rules[2].Name":              {Rules: append(DefaultRules(), Rule{Signal: CPU})},
		"Rules[0].Adaptive.Multiple": {Rules: []Rule{{Signal: CPU, Adaptive: &Adaptive{Multiple: 0.3}}}},
		"Evidence.Dir":               {Evidence: Evidence{MaxFiles: 3}},
		"Evidence.MaxBytes":          {Evidence: Evidence{Dir: t.TempDir(), MaxBytes: -1}},
	} {
		if _, err := Start(config); err == nil || !strings.Contains(err.Error(), "Config."+field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}
