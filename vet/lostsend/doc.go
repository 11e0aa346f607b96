// Package lostsend reports a goroutine's send that its only receiver may not wait for.
//
// When the select takes its other case, nobody receives from the unbuffered
// channel again. The goroutine blocks for ever, with all that it refers to.
//
//	result := make(chan int)
//	go func() { result <- compute() }()
//	select {
//	case v := <-result:
//		return v, nil
//	case <-ctx.Done():
//		return 0, ctx.Err()
//	}
//
// With room for the value, the goroutine ends either way:
//
//	result := make(chan int, 1)
//
// It leaves alone a channel that is buffered, received from elsewhere or passed
// on, a send that can give up, and a case that only the sender can make ready
// or that ends the program.
package lostsend
