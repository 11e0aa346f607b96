package capture

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/schedscope/schedscope/internal/sys/errno"
)

// maxErrorBody is enough of an answer to see why it is a refusal. It is never shown, as it may echo a secret.
const maxErrorBody = 256

const (
	logIn  = "Pass credentials with --header 'Authorization: Bearer TOKEN' or --header 'Cookie: ...'"
	hungUp = "it closed the connection with no answer, as a server does when its WriteTimeout is shorter than the trace. " +
		"Use a shorter --duration, or raise that timeout"
	noPprof = "Import net/http/pprof in the program, and name the port and path that serve it"
)

// refusalError is an answer that says no.
type refusalError struct{ why string }

func (e *refusalError) Error() string { return e.why }

// refusalIn returns nil for an answer that may hold what was asked for, which is "trace" or "profile".
func refusalIn(response *http.Response, start []byte, what string) error {
	status := fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode))
	says := func(words string) bool { return bytes.Contains(start, []byte(words)) }
	var why string
	switch code := response.StatusCode; {
	// A mux with only pprof.Index gives the first answer under /debug/pprof/, and the second elsewhere.
	case says("Unknown profile"), says("<title>/debug/pprof/</title>"):
		why = "it serves the index of net/http/pprof, but no " + what +
			". Register pprof.Trace and pprof.Profile beside pprof.Index"
	case code == http.StatusOK && strings.HasPrefix(http.DetectContentType(start), "text/html"):
		why = "it answered with an HTML page, probably a login page. " + logIn + ". If it needs none: " + noPprof
	case code == http.StatusOK:
		return nil
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		why = "it wants authentication (" + status + "). " + logIn
	case code/100 == 3:
		why = "it redirects (" + status + "), probably to a login page or to https. Name the final URL. " + logIn
	case code == http.StatusNotFound:
		why = "it has no /debug/pprof/" + what + " (" + status + "). " + noPprof
	case says("WriteTimeout"):
		why = "the " + what + " would outlast its WriteTimeout (" + status + "). " +
			"Use a shorter --duration, or raise that timeout"
	case says("HTTPS"):
		why = "it speaks TLS. Write the URL with https://"
	case says("already"):
		why = "a " + what + " is already being taken there (" + status + "). " +
			"Wait for that to end, or pause the profiler that takes it"
	default:
		why = "it answered " + status + ". See its log, or that of the proxy before it"
	}
	return &refusalError{why}
}

func notATrace(start []byte, readErr error) error {
	if len(start) == 0 && readErr != nil {
		return errors.New(hungUp)
	}
	return errors.New("its answer is not an execution trace. " + noPprof)
}

// unreachable drops the URL that net/http puts in its errors.
func unreachable(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	switch operation, _ := errors.AsType[*net.OpError](err); {
	case errno.IsRefused(err):
		return errors.New("the connection was refused. " +
			"Check that the program is running and serves net/http/pprof on that port; " +
			"in a container it must listen on more than localhost")
	case operation != nil && operation.Op == "dial":
		return fmt.Errorf("%w. Check the host's name and the way to it", err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errno.IsReset(err):
		return errors.New(hungUp)
	case errors.Is(err, http.ErrSchemeMismatch):
		return errors.New("it does not speak TLS. Write the URL with http://")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w. Add its authority to the system's, or save the trace with curl and name the file", err)
	}
	return err
}
