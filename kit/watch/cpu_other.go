//go:build !unix && !windows

package watch

func cpuSeconds() float64 { return unknown }
