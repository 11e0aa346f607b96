package rules

import (
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const store = `
func get() {
	mu.Lock() // get
	v := data[k]
	mu.Unlock() // got
	time.Sleep(pause) // think
}
func reload() {
	mu.Lock()
	data = download() // download
	mu.Unlock() // reloaded
}`

func TestContentionPointsAtTheSlowHolder(t *testing.T) {
	s := newScene(t, store)
	s.Busy = 10 * ms
	readers := s.group(8)
	s.wakes(s.stops(readers, summary.Lock, "sync.(*Mutex).Lock @get", 80, 5*us, 90*ms), s.main, "sync.(*Mutex).Unlock @reloaded")
	s.stops(s.main, summary.Network, "net.(*conn).Read lib.Get @download", 10, 50*us, 90*ms)
	f := s.finds(report.High, "lock-contention", "@download")
	mentions(t, f.Summary, "main.get", "waits for the network")
	s.relates(f, "waits at", "@get")
}

func TestWhatHappensAfterUnlockIsNotTheHolders(t *testing.T) {
	s := newScene(t, store)
	s.Busy = 10 * ms
	peers := s.group(8)
	s.wakes(s.stops(peers, summary.Lock, "sync.(*Mutex).Lock @get", 800, 5*us, 5*ms), peers, "sync.(*Mutex).Unlock @got")
	s.stops(peers, summary.Sleep, "time.Sleep @think", 800, 5*us, 4*ms)
	if f := s.finds(report.High, "lock-contention", "@get"); len(f.Chain) != 1 {
		t.Errorf("invents a holder: %+v", f.Chain)
	}
}

func TestWaitingForALockWhileEveryPWorksCostsNothing(t *testing.T) {
	s := newScene(t, store)
	s.Busy = 2 * s.Duration
	peers := s.group(64)
	s.wakes(s.stops(peers, summary.Lock, "sync.(*Mutex).Lock @get", 200, ms, 30*ms), peers, "sync.(*Mutex).Unlock @got")
	s.isHealthy()
}

func TestSpinningForALock(t *testing.T) {
	s := newScene(t, store)
	s.burns(s.main, "sync.(*Mutex).Lock @get", 30)
	s.burns(s.main, "@think", 45)
	s.isHealthy()

	s.burns(s.main, "internal/sync.(*Mutex).lockSlow sync.(*Mutex).Lock @get", 25)
	mentions(t, s.finds(report.High, "lock-contention", "@get").Summary, "55% of the CPU")
}

const logger = `
func Lock() {
	mu.Lock() // wrapped
}
func Unlock() {
	mu.Unlock() // unwrapped
}
func log() {
	w.Lock() // first
	format := formatter
	w.Unlock()
	line := format(entry) // format
	w.Lock() // second
	out.Write(line) // write
	w.Unlock() // done
}`

func TestAWrappedLockIsFoundWhereItIsWanted(t *testing.T) {
	s := newScene(t, logger)
	s.burns(s.main, "internal/sync.(*Mutex).lockSlow sync.(*Mutex).Lock @wrapped @second", 50)
	s.burns(s.main, "@format", 50)
	s.finds(report.High, "lock-contention", "@second")
}

func TestWorkBetweenTwoSectionsIsNotTheHolders(t *testing.T) {
	s := newScene(t, logger)
	peers := s.group(8)
	s.wakes(s.stops(peers, summary.Lock, "sync.(*Mutex).Lock @wrapped @first", 800, ms, 5*ms), peers, "sync.(*Mutex).Unlock @unwrapped @done")
	s.burns(peers, "lib.Format @format", 70)
	s.burns(peers, "lib.Write @write", 30)
	s.relates(s.finds(report.Medium, "lock-contention", "@first"), "holder", "@write")
}

func TestAValueMadeOnFirstUseIsLow(t *testing.T) {
	for body, want := range map[string]report.Severity{
		"if p.info != nil {\nreturn\n}\np.info = load() // load":                               report.Low,
		"if p.info == nil {\np.info = load() // load\n}":                                       report.Low,
		"done := p.a != nil || p.b != nil\nif done {\nreturn\n}\nb := load() // load\np.b = b": report.Low,
		"if p.byKey[k] == nil {\np.byKey[k] = load() // load\n}":                               report.High,
		"e := p.byKey[k]\nif e.info != nil {\nreturn\n}\ne.info = load() // load":              report.High,
		"if p.info != nil {\np.info.Close()\n}\np.info = load() // load":                       report.High,
		"if p.batch == nil {\nreturn\n}\nsend(p.batch) // load\np.batch = nil":                 report.High,
	} {
		s := newScene(t, "func get() {\nmu.Lock() // lock\n"+body+"\nmu.Unlock() // unlock\n}")
		s.Busy = 10 * ms
		peers := s.group(8)
		s.wakes(s.stops(peers, summary.Lock, "sync.(*Mutex).Lock @lock", 80, 5*us, 90*ms), peers, "sync.(*Mutex).Unlock @unlock")
		s.stops(peers, summary.Network, "net.(*conn).Read lib.Get @load", 10, 50*us, 90*ms)
		s.finds(want, "lock-contention", "@lock")
	}
}

func TestACostlyUnlockIsPutDownToItsLock(t *testing.T) {
	s := newScene(t, store)
	s.burns(s.main, "internal/sync.(*Mutex).unlockSlow sync.(*RWMutex).Unlock @got", 40)
	s.burns(s.main, "internal/sync.(*Mutex).lockSlow sync.(*RWMutex).Lock @get", 15)
	s.burns(s.main, "@think", 45)
	mentions(t, s.finds(report.High, "lock-contention", "@get").Summary, "55% of the CPU")
}

func TestAWokenWaiterThatNoPPicksUpIsTheLocksLoss(t *testing.T) {
	waking := func(waits int) *scene {
		s := newScene(t, store)
		peers := s.group(2)
		site := s.stops(peers, summary.Lock, "sync.(*Mutex).Lock @get", waits, 100*us, 3*us)
		s.wakes(site, peers, "sync.(*Mutex).Unlock @got")
		site.WakeLatencyWithIdleP = 700 * ms
		return s
	}
	mentions(t, strings.Join(waking(7000).finds(report.Medium, "lock-contention", "@get").Evidence, "\n"), "has yet to pick it up")
	waking(100).isHealthy() // milliseconds each are the system's doing
}

func TestAValueMadeOnFirstUseIsLowWhereverOthersWait(t *testing.T) {
	s := newScene(t, "func check() {\nmu.Lock()\nif p.info == nil {\np.info = load() // load\n}\nmu.Unlock() // unlock\n}\nfunc name() {\nmu.Lock() // lock\n}")
	s.Busy = 10 * ms
	peers := s.group(8)
	s.wakes(s.stops(peers, summary.Lock, "sync.(*Mutex).Lock @lock", 80, 5*us, 90*ms), peers, "sync.(*Mutex).Unlock @unlock")
	s.stops(peers, summary.Network, "net.(*conn).Read lib.Get @load", 10, 50*us, 90*ms)
	mentions(t, s.finds(report.Low, "lock-contention", "@load").Fix, "on first use")
}
