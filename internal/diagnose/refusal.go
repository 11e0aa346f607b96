package diagnose

import (
	"errors"

	"github.com/schedscope/schedscope/internal/target/detect"
)

const howToRecord = "an execution trace with `go test -trace`, runtime/trace or /debug/pprof/trace, " +
	"or name the program's package or URL and let schedscope do it"

var refusals = map[detect.Format]string{
	detect.Empty: "it is empty. Record " + howToRecord,
	detect.TraceAsText: "it is an execution trace that was saved as text, as PowerShell's > and a terminal " +
		"(docker or kubectl exec -t, ssh -t) do, and that ruins it. Save it again with curl -o, and copy the file",
	detect.TraceMixed: "it is an execution trace mixed with other output. Write the trace to a file of its own",
	detect.Profile: "it is a damaged profile, or binary data of another kind. " +
		"Save it again with curl -o, and copy the file",
	detect.Archive: "it is an archive, or packed with something other than gzip. Unpack it first",
	detect.Binary:  "it is binary, and not an execution trace. Record " + howToRecord,
	detect.HTML: "it is an HTML page, perhaps a login or an error page. Save /debug/pprof/trace?seconds=5 itself, " +
		"or name the server's URL, with --header to log in",
	detect.Report: "it is a report that schedscope saved, not a recording. `schedscope report` shows it again",
	detect.GoroutineDump: "it speaks of goroutines, but has no stack as the runtime prints it. " +
		"Save /debug/pprof/goroutine?debug=2, or what the program prints on SIGQUIT",
	detect.Benchmarks: "it is benchmark output. `schedscope compare` takes two such files, " +
		"and `schedscope diagnose --bench` traces a benchmark",
	detect.Text: "it is text with no scheduler records and no goroutine dump. " +
		"GODEBUG=schedtrace=100 makes a program print the records to standard error. " +
		"For more than that shows: record " + howToRecord,
}

// refusal says what a file that can't be diagnosed seems to be, and what to do.
func refusal(format detect.Format) error { return errors.New(refusals[format]) }
