//go:build !linux

package proc

func watchPeak(*Child) func(reported int64) int64 {
	return func(reported int64) int64 { return reported }
}

// Shrink matters only on Linux.
func Shrink() {}
