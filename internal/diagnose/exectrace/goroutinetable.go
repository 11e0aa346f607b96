package exectrace

// goroutine is what ordering needs to know of a live goroutine.
type goroutine struct {
	id    uint64
	seq   uint64
	next  Slot // in its bucket, or in the free list
	state State
}

// goroutineTable gives live goroutines their slots. It is a chained hash table, because half of all events
// look a goroutine up, and IDs that are close in number should be close in memory.
type goroutineTable struct {
	slots   []goroutine // the first stands for none
	buckets []Slot
	bits    uint8
	free    Slot
}

func newGoroutineTable() goroutineTable {
	const bits = 10
	return goroutineTable{slots: make([]goroutine, 1), buckets: make([]Slot, 1<<bits), bits: bits}
}

// bucket mixes the high bits in, or IDs that are a power of two apart would share one chain.
func (t *goroutineTable) bucket(id uint64) *Slot {
	high := id >> (t.bits & 63) * 0x9e3779b97f4a7c15 >> 32
	return &t.buckets[(id+high)&uint64(len(t.buckets)-1)]
}

// find returns NoSlot if there is no such goroutine.
func (t *goroutineTable) find(id uint64) Slot {
	slot := *t.bucket(id)
	for slot != NoSlot && t.slots[slot].id != id {
		slot = t.slots[slot].next
	}
	return slot
}

func (t *goroutineTable) add(id uint64, state State, seq uint64) Slot {
	slot := t.free
	if slot != NoSlot {
		t.free = t.slots[slot].next
	} else {
		if len(t.slots) > len(t.buckets) {
			t.grow()
		}
		slot = Slot(len(t.slots))
		t.slots = append(t.slots, goroutine{})
	}
	bucket := t.bucket(id)
	t.slots[slot] = goroutine{id: id, seq: seq, next: *bucket, state: state}
	*bucket = slot
	return slot
}

func (t *goroutineTable) remove(slot Slot) {
	g := &t.slots[slot]
	link := t.bucket(g.id)
	for *link != slot {
		link = &t.slots[*link].next
	}
	*link = g.next
	g.next, g.state = t.free, NotExist
	t.free = slot
}

// grow doubles the buckets. No slot may be free.
func (t *goroutineTable) grow() {
	t.bits++
	t.buckets = make([]Slot, 1<<t.bits)
	for slot := 1; slot < len(t.slots); slot++ {
		bucket := t.bucket(t.slots[slot].id)
		t.slots[slot].next, *bucket = *bucket, Slot(slot)
	}
}
