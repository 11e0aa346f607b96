package lab

import (
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
)

var pinningExperiment = &experiment{
	name:     "pinning",
	question: "Does cache-bound work get faster when it is held to its CPUs?",
	claim: claim{
		text: "Pinning pays: with each worker pinned, throughput is %s that of unpinned workers.",
		of:   cell{row: "each worker pinned"}, over: cell{row: "unpinned"}, atLeast: 1.2,
	},
	advice: "Pin only where `schedscope tune --cpus` or `--numa` shows a gain for your own program.",
	variants: func(s setup) []variant {
		// Workers take half of the CPUs, so that the kernel has somewhere to move them and pinning
		// the process restricts it.
		workers := max(min(s.Procs, len(s.CPUs))/2, 1)
		for _, node := range s.Nodes {
			workers = min(workers, len(node))
		}
		chosen := s.CPUs[:min(workers, len(s.CPUs))]
		speeds := []variant{
			{name: "unpinned"}, {name: "process pinned", cpus: chosen}, {name: "each worker pinned"},
			{name: "one NUMA node"},
		}
		if len(s.Nodes) > 1 {
			speeds[3].cpus = s.Nodes[0]
		} else {
			speeds[3].skip = "It needs several NUMA nodes."
		}
		var misses []variant
		for i := range speeds {
			v, load := &speeds[i], walk{workers: workers, length: 3 * s.Length}
			if v.name == "each worker pinned" {
				load.pins = chosen
			}
			if i > 0 && len(s.CPUs) == 0 {
				v.skip = "Choosing CPUs needs Linux."
			}
			v.measure, v.run = report.Quantity{Name: "reads a second", Unit: "reads/s", HigherIsBetter: true}, load.speed
			counted := *v
			counted.name, counted.run = v.name+", counted", load.misses
			counted.measure = report.Quantity{Name: "cache misses in 1,000 reads", Unit: "misses"}
			misses = append(misses, counted)
		}
		return slices.Concat(speeds, misses)
	},
}

// walk is workers that each follow a random cycle through memory of their own.
type walk struct {
	workers int
	pins    cpuset.Set // a CPU for each worker, or none
	length  time.Duration
}

// walkBytes fits a core's own cache, which a worker leaves behind when it is moved.
const walkBytes = 256 << 10

func (w walk) speed() (reading, error) {
	before, known := host.Migrations()
	reads, err := w.run()
	got := reading{Value: reads / w.length.Seconds()}
	if after, _ := host.Migrations(); known {
		got = got.with(report.Quantity{Name: "migrations", Unit: "migrations"}, float64(max(after-before, 0)))
	}
	return got, err
}

func (w walk) misses() (reading, error) {
	count, err := host.CountCacheMisses()
	if err != nil {
		return reading{}, err
	}
	reads, err := w.run()
	if err != nil {
		return reading{}, err
	}
	misses, err := count()
	return reading{Value: 1000 * float64(misses) / reads}, err
}

// run gives the reads that all the workers make in the walk's length.
func (w walk) run() (reads float64, err error) {
	var group errgroup.Group
	rates := make([]float64, w.workers)
	for i := range rates {
		on := func(work func() error) error { return work() }
		if len(w.pins) > 0 {
			on = w.pins[i : i+1].Do
		}
		group.Go(func() error {
			return on(func() error {
				rates[i] = followCycle(w.length)
				return nil
			})
		})
	}
	err = group.Wait()
	for _, rate := range rates {
		reads += rate * w.length.Seconds()
	}
	return reads, err
}

func followCycle(length time.Duration) (readsPerSecond float64) {
	next := make([]uint32, walkBytes/4)
	order := rand.New(rand.NewPCG(1, 2)).Perm(len(next))
	for i, from := range order {
		next[from] = uint32(order[(i+1)%len(order)])
	}
	at, reads, started := uint32(0), 0, time.Now()
	for ; reads == 0 || time.Since(started) < length; reads += len(next) {
		for range next {
			at = next[at]
		}
	}
	keep(uint64(at))
	return float64(reads) / time.Since(started).Seconds()
}
