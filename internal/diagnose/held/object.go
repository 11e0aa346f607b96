package held

import "slices"

// Object stands for all the variables, fields and results that may refer to one lock, channel or function.
// Whatever is assigned to one another is merged, and a field is one Object for all values of its struct.
type Object struct {
	merged *Object
	// parts are its elements, its parameters and results, and the fields of a type that was not read.
	parts map[string]*Object
	funcs []*Func
	// method is the operation that calling it performs, for a value such as mu.Unlock.
	method *Op

	name     string
	made     []Place // by make
	declared []Place // as a local variable with a new value, or by calling a function that makes it
	ops      []*Op

	shared   bool // kept in a field or a package's variable
	escapes  bool // known to code that was not read
	listed   bool // an element of a slice, a map or a channel
	buffered bool
	timer    bool
	cancel   bool // a context's Done

	servedOutside bool
}

func (o *Object) find() *Object {
	for o.merged != nil {
		if o.merged.merged != nil {
			o.merged = o.merged.merged
		}
		o = o.merged
	}
	return o
}

const element = "element"

func (o *Object) part(name string) *Object {
	if o == nil {
		return nil
	}
	o = o.find()
	if o.parts == nil {
		o.parts = map[string]*Object{}
	}
	if o.parts[name] == nil {
		o.parts[name] = &Object{listed: name == element}
	}
	return o.parts[name].find()
}

// merge makes two objects one. Either may be nil, for a value of no interest.
func merge(a, b *Object) {
	if a == nil || b == nil {
		return
	}
	if a, b = a.find(), b.find(); a == b {
		return
	}
	b.merged = a
	if a.name == "" || b.shared && !a.shared {
		a.name = b.name
	}
	if a.method == nil {
		a.method = b.method
	}
	a.funcs, a.made, a.declared = append(a.funcs, b.funcs...), append(a.made, b.made...), append(a.declared, b.declared...)
	a.shared, a.escapes, a.buffered = a.shared || b.shared, a.escapes || b.escapes, a.buffered || b.buffered
	a.timer, a.cancel, a.listed = a.timer || b.timer, a.cancel || b.cancel, a.listed || b.listed
	for name, part := range b.parts {
		a.adopt(name, part)
	}
}

// adopt makes no new part, or merging objects that are parts of themselves would never end.
func (o *Object) adopt(name string, part *Object) {
	if o = o.find(); o.parts == nil {
		o.parts = map[string]*Object{}
	}
	if o.parts[name] == nil {
		o.parts[name] = part
	}
	merge(o.parts[name], part)
}

func (o *Object) escape() {
	if o != nil {
		o.find().escapes = true
	}
}

// spread passes on to the parts of an object that it is shared, or that it escapes.
func (o *Object) spread() {
	o = o.find()
	for name, part := range o.parts {
		part = part.find()
		shared, escapes := part.shared || o.shared && name == element, part.escapes || o.escapes
		if shared != part.shared || escapes != part.escapes {
			part.shared, part.escapes = shared, escapes
			part.spread()
		}
	}
}

// Name is that of a field, as in "Store.mu", or else of a variable.
func (o *Object) Name() string { return o.name }

// Local reports whether each call of some function has its own.
func (o *Object) Local() bool { return !o.shared }

// Foreign reports whether code that was not read may use this channel.
func (o *Object) Foreign() bool { return o.escapes || len(o.made) == 0 }

// ServedOutside reports whether code that was not read has been given a method such as its Done.
func (o *Object) ServedOutside() bool { return o.servedOutside }

// Timer reports whether the channel is a timer's or a ticker's.
func (o *Object) Timer() bool { return o.timer }

// Cancels reports whether the channel only ever says "stop": it is a context's, or is closed and never sent on.
func (o *Object) Cancels() bool {
	return o.cancel || !o.Foreign() && len(o.Ops(Send, Acquire, Release)) == 0
}

// Buffered reports whether the channel is made with a capacity.
func (o *Object) Buffered() bool { return o.buffered }

// Made lists where the channel is made.
func (o *Object) Made() []Place { return o.made }

// Ops lists its operations of some kinds.
func (o *Object) Ops(kinds ...Kind) []*Op { return ofKind(o.ops, kinds...) }

// Locker returns the lock of a Cond.
func (o *Object) Locker() *Object { return o.part("L") }

// origins are the places that bring a new one into being.
func (o *Object) origins() []Place {
	if o.shared {
		return o.made
	}
	return slices.Concat(o.made, o.declared)
}

// MadeBy reports whether each call of f has a new one.
func (o *Object) MadeBy(f *Func) bool {
	return slices.ContainsFunc(o.origins(), func(at Place) bool { return at.Func == f })
}
