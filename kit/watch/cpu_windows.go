package watch

import "syscall"

func cpuSeconds() float64 {
	var created, exited, kernel, user syscall.Filetime
	process, err := syscall.GetCurrentProcess()
	if err != nil || syscall.GetProcessTimes(process, &created, &exited, &kernel, &user) != nil {
		return unknown
	}
	// Filetime.Nanoseconds is for dates: it subtracts an epoch.
	ticks := func(t syscall.Filetime) float64 { return float64(uint64(t.HighDateTime)<<32 | uint64(t.LowDateTime)) }
	const ticksInSecond = 1e7
	return (ticks(kernel) + ticks(user)) / ticksInSecond
}
