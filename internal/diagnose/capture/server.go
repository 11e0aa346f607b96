package capture

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// Server is a running program that serves net/http/pprof.
type Server struct {
	base   url.URL // the directory of its profiles
	header http.Header

	// grace is how long past the duration it may take to finish, and maxBytes the most that it may send.
	grace    time.Duration
	maxBytes int64
}

// profilesPath matches the directory of the profiles, or one of them. A gateway's part of the path may say pprof too.
var profilesPath = regexp.MustCompile(`^(.*/pprof)(/\w*)?$`)

// NewServer takes the server's address, with or without the path of its profiles, and headers as "Name: value".
// Neither appears in an error, since both can hold secrets.
func NewServer(address string, headers []string) (*Server, error) {
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" {
		return nil, errors.New("the URL is not valid. Write it as http://host:6060, with any special characters in a " +
			"password escaped")
	}
	base.Path = cmp.Or(base.Path, "/") // or what is joined to it would be relative
	profiles := base.JoinPath("debug", "pprof")
	if found := profilesPath.FindStringSubmatch(base.EscapedPath()); found != nil {
		base.Path, base.RawPath = "/", ""
		profiles = base.JoinPath(found[1])
	}
	s := &Server{base: *profiles, header: http.Header{}, grace: 30 * time.Second, maxBytes: 8e9}
	for _, header := range headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok || name == "" || strings.ContainsAny(name, " \t") || strings.ContainsAny(header, "\r\n\x00") {
			return nil, errors.New("--header takes 'Name: value' on one line, as in --header 'Authorization: Bearer TOKEN'")
		}
		s.header.Add(name, strings.TrimSpace(value))
	}
	return s, nil
}

// String leaves out all that can hold a secret: the user, the query, and a gateway's part of the path.
func (s *Server) String() string { return s.base.Scheme + "://" + s.base.Host }

// Fetched is a trace from a server.
type Fetched struct {
	Path     string
	Dumps    []string // the goroutine dumps from before and after the trace, which may not exist
	CutShort bool     // for a reason that Notes give
	Notes    []string
}

// Fetch records the server for a time. If ctx is cancelled, the file has what had arrived.
func (s *Server) Fetch(ctx context.Context, duration time.Duration, scratch string) (fetched Fetched, err error) {
	file, err := os.Create(filepath.Join(scratch, traceFile))
	if err != nil {
		return Fetched{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	fetched.Dumps = dumpPaths(scratch)
	dumpErr := s.saveDump(ctx, fetched.Dumps[0])
	timed, cancel := context.WithTimeout(ctx, duration+s.grace)
	defer cancel()

	// Samples reach the trace only while a profile is being taken. It answers when it
	// is over, and reads anything but a whole number of seconds as 30.
	profiled := make(chan error, 1)
	go func() { profiled <- s.get(timed, "profile", forSeconds(math.Ceil(duration.Seconds())), io.Discard) }()
	err = s.get(timed, "trace", forSeconds(duration.Seconds()), file)
	late := timed.Err() != nil
	cancel()
	if refusal, ok := errors.AsType[*refusalError](<-profiled); ok {
		fetched.Notes = append(fetched.Notes, "The server gave no CPU profile: "+refusal.Error()+".")
	}
	switch {
	case ctx.Err() != nil:
		fetched.Notes = append(fetched.Notes, "The recording was interrupted.")
	case err != nil && late:
		return Fetched{}, fmt.Errorf("%s: it had not finished %v after the trace should have ended. "+
			"Check that the URL is of net/http/pprof, and that no proxy holds the answer back", s, s.grace)
	case errors.Is(err, errBrokeOff):
		fetched.Notes = append(fetched.Notes, "The connection broke before the trace was complete. "+
			"A proxy's time limit or the server's WriteTimeout does that.")
	case err != nil:
		return Fetched{}, fmt.Errorf("%s: %w", s, err)
	}
	if ctx.Err() == nil && dumpErr == nil {
		dumpErr = s.saveDump(ctx, fetched.Dumps[1])
	}
	if ctx.Err() == nil && err == nil && dumpErr != nil {
		fetched.Notes = append(fetched.Notes, "The server gave no goroutine dump, so the root of a hang may be missed.")
	}
	fetched.Path = file.Name()
	fetched.CutShort = ctx.Err() != nil || err != nil
	return fetched, nil
}

var errBrokeOff = errors.New("the answer broke off")

func forSeconds(seconds float64) url.Values {
	return url.Values{"seconds": {strconv.FormatFloat(seconds, 'f', -1, 64)}}
}

func (s *Server) get(ctx context.Context, name string, parameters url.Values, to io.Writer) error {
	address := s.base.JoinPath(name)
	query := address.Query()
	query.Del("seconds") // the user's URL may be that of a trace
	maps.Copy(query, parameters)
	address.RawQuery = query.Encode()
	request := (&http.Request{Method: http.MethodGet, URL: address, Header: s.header, Host: s.header.Get("Host")}).Clone(ctx)
	// A redirect is never followed: it would lead to a login page, and could take the headers with it.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	body := bufio.NewReader(response.Body)
	start, err := body.Peek(maxErrorBody)
	if refusal := refusalIn(response, start, name); refusal != nil {
		return refusal
	}
	if len(start) == 0 || name == "trace" && !detect.IsTrace(start) {
		return notATrace(start, err)
	}
	written, err := io.Copy(to, io.LimitReader(body, s.maxBytes+1))
	switch {
	case written > s.maxBytes:
		return fmt.Errorf("it sent more than the limit of %s. Use a shorter --duration", units.Bytes(float64(s.maxBytes)))
	case err != nil && !errors.As(err, new(*os.PathError)):
		return errBrokeOff
	}
	return err
}
