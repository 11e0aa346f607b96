package proc

import "os"

// systemUsage is empty because Windows reports only times for a process that has ended.
func systemUsage(*os.ProcessState) Usage { return Usage{} }
