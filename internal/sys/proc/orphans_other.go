//go:build !linux

package proc

// Only Linux lets a process adopt its orphans, so elsewhere there are none to find.

func adoptOrphans(func())   {}
func childProcesses() []int { return nil }
func inOurSession(int) bool { return false }
func reap(int) bool         { return false }
func killOrphan(int) bool   { return false }
