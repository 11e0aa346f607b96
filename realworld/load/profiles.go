package load

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
)

// record starts Go's own profilers and tracer. Its result stops them, and completes their files in dir.
func record(dir string) (stop func()) {
	var files []*os.File
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(dir, name))
		Must(err)
		files = append(files, file)
		return file
	}
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)
	Must(pprof.StartCPUProfile(create("cpu.pprof")))
	Must(trace.Start(create("run.trace")))
	return func() {
		trace.Stop()
		pprof.StopCPUProfile()
		for _, name := range []string{"allocs", "block", "goroutine", "mutex"} {
			Must(pprof.Lookup(name).WriteTo(create(name+".pprof"), 0))
		}
		for _, file := range files {
			Must(file.Close())
		}
	}
}
