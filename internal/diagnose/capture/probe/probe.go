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
	schedscope_pprof "runtime/pprof"
	schedscope_trace "runtime/trace"
	schedscope_sync "sync"
	schedscope_time "time"
	_ "unsafe" // for go:linkname
)

// schedscopeHook mirrors internal/runtime/exithook.Hook.
type schedscopeHook struct {
	F            func()
	RunOnFailure bool
}

//go:linkname schedscopeAddExitHook internal/runtime/exithook.Add
func schedscopeAddExitHook(schedscopeHook)

// schedscopeProbe records for as long as the file "lease" exists in dir.
type schedscopeProbe struct {
	dir  string
	mu   schedscope_sync.Mutex
	file *schedscope_os.File // nil unless it is recording
}

// A variable's initialiser runs before every init function of the package.
var _ = schedscopeInstall()

func schedscopeInstall() *schedscopeProbe {
	p := &schedscopeProbe{dir: schedscope_os.Getenv("SCHEDSCOPE_PROBE")}
	if p.dir == "" {
		return p
	}
	// A copy of the program that it starts itself must not record too.
	_ = schedscope_os.Unsetenv("SCHEDSCOPE_PROBE")
	schedscopeAddExitHook(schedscopeHook{F: p.stop, RunOnFailure: true})
	atOnce := p.leased()
	if atOnce {
		p.start()
	}
	go func() {
		if !atOnce {
			for !p.leased() {
				schedscope_time.Sleep(10 * schedscope_time.Millisecond)
			}
			p.dump("dump-before")
			p.start()
		}
		for p.leased() {
			schedscope_time.Sleep(50 * schedscope_time.Millisecond)
		}
		// With this goroutine and the tracer gone, the runtime can see a deadlock again.
		p.stop()
		if atOnce { // there was nothing to dump before the program had started
			p.dump("dump-before")
			schedscope_time.Sleep(200 * schedscope_time.Millisecond)
		}
		p.dump("dump-after")
		p.say("dumped", "")
	}()
	return p
}

func (p *schedscopeProbe) leased() bool {
	_, err := schedscope_os.Stat(p.dir + "/lease")
	return !schedscope_os.IsNotExist(err)
}

func (p *schedscopeProbe) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	file, err := schedscope_os.Create(p.dir + "/trace")
	if err == nil {
		err = schedscope_trace.Start(file)
	}
	if err != nil {
		p.say("failure", err.Error())
		return
	}
	// Samples reach the trace without a profile being written. The usual 100
	// a second would make the shares of a one-second run too noisy.
	schedscope_runtime.SetCPUProfileRate(500)
	p.file = file
	p.say("started", "")
}

func (p *schedscopeProbe) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file == nil {
		return
	}
	// Stopping a trace writes its last events. If that adds nothing, the program has stopped ours already.
	before, _ := p.file.Seek(0, 1)
	schedscope_trace.Stop()
	if after, _ := p.file.Seek(0, 1); after == before {
		p.say("stopped-early", "")
	}
	schedscope_runtime.SetCPUProfileRate(0)
	_ = p.file.Close()
	p.file = nil
	p.say("stopped", "")
}

// dump writes all goroutines' stacks. That stops the world, so of very many it writes the profile.
func (p *schedscopeProbe) dump(name string) {
	file, err := schedscope_os.Create(p.dir + "/" + name)
	if err != nil {
		return
	}
	debug := 2
	if schedscope_runtime.NumGoroutine() > 10000 {
		debug = 1
	}
	_ = schedscope_pprof.Lookup("goroutine").WriteTo(file, debug)
	_ = file.Close()
}

func (p *schedscopeProbe) say(name, text string) {
	_ = schedscope_os.WriteFile(p.dir+"/"+name, []byte(text), 0600)
}
