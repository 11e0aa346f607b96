// Package probe is the file that capture adds to a user's main package, with
// its package clause changed. Nothing imports it.
//
// It is compiled at the user's language version, so it uses no recent
// features. It shares their package's scope, so every name has a prefix and
// it calls no builtin that they may have redefined.
package probe

import (
	schedscope_os "os"
	schedscope_runtime "runtime"
	schedscope_trace "runtime/trace"
	schedscope_sync "sync"
	schedscope_time "time"
	_ "unsafe" // for go:linkname
)

// schedscope_hook mirrors internal/runtime/exithook.Hook.
type schedscope_hook struct {
	F            func()
	RunOnFailure bool
}

//go:linkname schedscope_addExitHook internal/runtime/exithook.Add
func schedscope_addExitHook(schedscope_hook)

// A variable's initialiser runs before every init function of the package.
var _ = schedscope_start()

// schedscope_start records for as long as the file "lease" exists in the directory that the environment names.
func schedscope_start() (done struct{}) {
	dir := schedscope_os.Getenv("SCHEDSCOPE_PROBE")
	if dir == "" {
		return
	}
	// A copy of the program that it starts itself must not record too.
	_ = schedscope_os.Unsetenv("SCHEDSCOPE_PROBE")

	file, err := schedscope_os.Create(dir + "/trace")
	if err == nil {
		err = schedscope_trace.Start(file)
	}
	if err != nil {
		_ = schedscope_os.WriteFile(dir+"/failure", []byte(err.Error()), 0600)
		return
	}
	// Samples reach the trace without a profile being written. The usual 100
	// a second would make the shares of a one-second run too noisy.
	schedscope_runtime.SetCPUProfileRate(500)

	var once schedscope_sync.Once
	stop := func() {
		once.Do(func() {
			schedscope_trace.Stop()
			schedscope_runtime.SetCPUProfileRate(0)
			_ = file.Close()
			_ = schedscope_os.WriteFile(dir+"/stopped", nil, 0600)
		})
	}
	schedscope_addExitHook(schedscope_hook{F: stop, RunOnFailure: true})
	go func() {
		for {
			schedscope_time.Sleep(50 * schedscope_time.Millisecond)
			if _, err := schedscope_os.Stat(dir + "/lease"); schedscope_os.IsNotExist(err) {
				// With this goroutine and the tracer gone, the runtime can see a deadlock again.
				stop()
				return
			}
		}
	}()
	return
}
