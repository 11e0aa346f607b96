// Package tinygo reports a goroutine for each element that only does a little arithmetic.
//
// Starting and ending a goroutine takes hundreds of nanoseconds, so a plain loop
// on one core beats this on any number:
//
//	for i, v := range values {
//		wg.Go(func() { squares[i] = v * v })
//	}
//
// Write the plain loop. If there are very many elements, share them out:
//
//	par.For(len(values), func(i int) { squares[i] = values[i] * values[i] })
//
// It leaves alone a body that may block, loop or call what it can't see, a loop
// of a few iterations, and a goroutine for each core.
package tinygo
