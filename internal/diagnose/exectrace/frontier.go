package exectrace

import (
	"cmp"
	"slices"
)

// frontier is a min-heap of the threads that have events left, by the time of each one's next.
//
// Times often tie, and the heap's shape then decides the order. Its moves are therefore those of x/exp/trace's
// heap, which makes the library an exact oracle.
type frontier []frontierEntry

type frontierEntry struct {
	time   int64
	thread *thread
}

func (f *frontier) push(t *thread) {
	*f = append(*f, frontierEntry{t.time, t})
	f.up(len(*f) - 1)
}

// fix restores the order after the thread at i has advanced.
func (f frontier) fix(i int) {
	f[i].time = f[i].thread.time
	if f.up(i) == i {
		f.down(i)
	}
}

func (f *frontier) remove(i int) {
	heap := *f
	for ; i > 0; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	last := len(heap) - 1
	heap[0] = heap[last]
	*f = heap[:last]
	f.down(0)
}

// sort puts all threads in order, which is still a heap.
func (f frontier) sort() {
	slices.SortFunc(f, func(a, b frontierEntry) int { return cmp.Compare(a.time, b.time) })
}

func (f frontier) up(i int) int {
	for parent := (i - 1) / 2; i > 0 && f[parent].time > f[i].time; parent = (i - 1) / 2 {
		f[parent], f[i] = f[i], f[parent]
		i = parent
	}
	return i
}

func (f frontier) down(i int) {
	for child := 2*i + 1; child < len(f); child = 2*i + 1 {
		if child+1 < len(f) && f[child+1].time < f[child].time {
			child++
		}
		if f[child].time >= f[i].time {
			return
		}
		f[child], f[i] = f[i], f[child]
		i = child
	}
}
