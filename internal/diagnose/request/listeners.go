package request

// server is one listener. For a connection that is older than the trace it is a guess, from the handler.
type server struct {
	source   Source
	listener bool
	// goID is the goroutine that accepts its connections, once an event of its own has shown it.
	goID uint64
	// root is the outermost handler, once a stack has shown it.
	root string
}

type connection struct {
	server *server // nil until something is known
}

// maxServers bounds the memory for programs that start a server for each test.
const maxServers = 64

type servers struct {
	listeners []*server
	byRoot    map[string]*server
}

func (s *servers) listen(source Source) *server {
	listener := &server{source: source, listener: true}
	if len(s.listeners) < maxServers {
		s.listeners = append(s.listeners, listener)
	}
	return listener
}

func (s *servers) noteRoot(c *connection, root string) {
	if c.server == nil {
		if s.byRoot[root] == nil {
			s.byRoot[root] = &server{source: HTTP}
		}
		c.server = s.byRoot[root]
	}
	if c.server.root == "" {
		c.server.root = root
	}
}

// resolve returns the listener that alone fits a guess, or else the guess, which may be nil.
func (s *servers) resolve(guess *server, source Source) *server {
	if guess != nil && guess.listener {
		return guess
	}
	var all, sameRoot []*server
	for _, listener := range s.listeners {
		if listener.source != source {
			continue
		}
		all = append(all, listener)
		if guess != nil && listener.root == guess.root {
			sameRoot = append(sameRoot, listener)
		}
	}
	switch {
	case len(all) == 1:
		return all[0]
	case len(sameRoot) == 1:
		return sameRoot[0]
	case guess == nil && source == HTTP && len(s.byRoot) == 1:
		// The other old connections all belong to one server.
		for _, only := range s.byRoot {
			return s.resolve(only, source)
		}
	}
	return guess
}
