package request

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MaxEndpoints bounds the number of endpoints.
const MaxEndpoints = 500

const maxNameBytes = 200

// name is all that a request has shown of its name, in order of preference.
type name struct {
	route string // logged by kit/watch, or a gRPC method
	task  string
	// path is "METHOD /path", and pattern what the innermost router matched.
	path, pattern string
	// operation is a span that otelhttp opened before any router had run.
	operation    string
	handler      *handlerCall
	handlerDepth int
}

var bareMethod = regexp.MustCompile(`^(HTTP|(HTTP )?(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT|TRACE|QUERY))$`)

// noteTask takes a task at the top of a server's request. The first that tells endpoints apart names it.
func (n *name) noteTask(text string, by opener) {
	switch {
	case by == byClient || text == middlewareTask || n.task != "":
	case by != byOtelHTTP || strings.Contains(text, "/"):
		n.task = text
	case !bareMethod.MatchString(text):
		n.operation = text
	}
}

// shorten returns a bounded copy of a log's message.
func shorten(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxNameBytes)], ""))
}

type endpointKey struct {
	server  *server
	source  Source
	naming  Naming
	text    string // the method, if there is a path
	path    *pathNode
	handler *handlerCall
}

type endpoints struct {
	all     []*Endpoint
	byKey   map[endpointKey]*Endpoint
	paths   map[*server]*pathNode
	calls   handlerCalls
	servers servers
}

func newEndpoints() endpoints {
	return endpoints{
		byKey:   map[endpointKey]*Endpoint{},
		paths:   map[*server]*pathNode{},
		calls:   handlerCalls{},
		servers: servers{byRoot: map[string]*server{}},
	}
}

// UnnamedPrefix starts the name of an endpoint that is Unnamed.
const UnnamedPrefix = "unnamed "

var plurals = map[Source]string{HTTP: "HTTP requests", GRPC: "gRPC calls", Task: "tasks"}

const otherEndpoints = "other requests"

func (e *endpoints) find(r *pending) *Endpoint {
	key := e.keyOf(r)
	endpoint := e.byKey[key]
	if endpoint == nil && e.full() {
		key = endpointKey{text: otherEndpoints}
		endpoint = e.byKey[key]
	}
	if endpoint == nil {
		endpoint = &Endpoint{
			Index: len(e.all), Name: shorten(key.text), Naming: key.naming, Source: r.source,
			server: key.server, path: key.path, handler: key.handler,
		}
		if key.path != nil {
			endpoint.method = key.text
			endpoint.Name += " " + key.path.String()
		}
		e.all = append(e.all, endpoint)
		e.byKey[key] = endpoint
	}
	return endpoint
}

// full leaves room for otherEndpoints.
func (e *endpoints) full() bool { return len(e.all) >= MaxEndpoints-1 }

func (e *endpoints) keyOf(r *pending) endpointKey {
	key := endpointKey{source: r.source}
	if r.connection != nil {
		key.server = r.connection.server
	}
	n := &r.name
	// kit/watch can't see the pattern of every router.
	_, routePath, _ := strings.Cut(n.route, " ")
	switch {
	case n.route != "" && (n.path == "" || r.source != HTTP || !matchesAnything(routePath)):
		key.naming, key.text = ByRoute, n.route
	case n.task != "" && n.route == "":
		key.naming, key.text = ByTask, n.task
	case n.path != "":
		method, path, _ := strings.Cut(n.path, " ")
		key.naming, key.text = ByRoute, method
		if pattern, ok := wholePattern(n.pattern, path); ok {
			key.text += " " + pattern
		} else {
			key.path = e.pathOf(key.server, path)
		}
	case n.operation != "":
		key.naming, key.text = ByTask, n.operation
	case n.handler != nil:
		key.naming, key.text, key.handler = ByStack, n.handler.function, n.handler
	default:
		key.text = UnnamedPrefix + plurals[r.source]
	}
	return key
}

func (e *endpoints) pathOf(on *server, path string) *pathNode {
	root := e.paths[on]
	if root == nil {
		root = &pathNode{}
		if !e.full() {
			e.paths[on] = root
		}
	}
	return root.find(path, !e.full())
}

// settle gives endpoints their final names: the same for those that are one, and different for different servers.
func (e *endpoints) settle() {
	// Two traces of one process must number its listeners alike, whichever ran first.
	slices.SortStableFunc(e.servers.listeners, func(a, b *server) int { return cmp.Compare(a.goID, b.goID) })
	serversOf := map[string][]*server{}
	for _, endpoint := range e.all {
		if endpoint.path != nil {
			endpoint.Name = endpoint.method + " " + endpoint.path.String()
		}
		if endpoint.handler != nil {
			endpoint.Name = e.calls.name(endpoint.handler)
		}
		endpoint.server = e.servers.resolve(endpoint.server, endpoint.Source)
		// A name says enough about a connection that is older than the trace.
		known := endpoint.server != nil || endpoint.Naming == Unnamed || endpoint.Source == Task
		if endpoint.used && known && !slices.Contains(serversOf[endpoint.Name], endpoint.server) {
			serversOf[endpoint.Name] = append(serversOf[endpoint.Name], endpoint.server)
		}
	}
	for _, endpoint := range e.all {
		sharing := serversOf[endpoint.Name]
		switch at := slices.Index(sharing, endpoint.server); {
		case len(sharing) < 2 || !endpoint.used:
		case endpoint.Source == Task:
			endpoint.Name += " (task)"
		case endpoint.server == nil:
			endpoint.Name += " (server unknown)"
		default:
			// Listeners keep their number from one name to the next.
			number := slices.Index(e.servers.listeners, endpoint.server) + 1
			endpoint.Name += fmt.Sprintf(" (server %d)", cmp.Or(number, len(e.servers.listeners)+at+1))
		}
	}
}
