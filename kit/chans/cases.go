package chans

// ReceiveIf returns ch if on is true, and otherwise nil, which select never
// chooses. So one select serves for every mix of cases:
//
//	case job := <-chans.ReceiveIf(len(pending) < limit, jobs):
//
// The call is inlined, and a case that is off makes the select cheaper.
//
// The condition is read when the select starts. To switch a case while the
// select waits, wake it through another case. With every case off and no
// default, it waits for ever.
func ReceiveIf[T any](on bool, ch <-chan T) <-chan T {
	if on {
		return ch
	}
	return nil
}

// SendIf is [ReceiveIf] for a case that sends.
//
// Go evaluates the value to send even when the case is off, so it must not be
// an expression that could panic then, such as the head of an empty slice.
func SendIf[T any](on bool, ch chan<- T) chan<- T {
	if on {
		return ch
	}
	return nil
}
