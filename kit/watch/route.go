package watch

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

// Clients choose paths, so these bound the number and length of the names made from them.
const (
	maxFoldedRoutes = 256
	maxSegments     = 8
)

// fixedSegment matches the parts of a path that look written by a programmer: a version, or a word with
// at most one digit, as in "oauth2" and "s3".
var fixedSegment = regexp.MustCompile(`^(|v\d{1,2}((alpha|beta)\d?)?|[A-Za-z._-]{1,32}(\d[A-Za-z._-]{0,16})?)$`)

// routeNames names requests. The zero value is ready for use.
type routeNames struct {
	mu     sync.Mutex
	folded map[string]bool // the names made from paths so far
}

func (n *routeNames) name(r *http.Request) string {
	method := knownMethod(r.Method)
	if r.Pattern != "" {
		afterMethod := strings.LastIndexAny(r.Pattern, " \t") + 1
		return method + " " + r.Pattern[afterMethod:]
	}
	name := method + " " + fold(r.URL.Path)
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.folded[name] && len(n.folded) == maxFoldedRoutes {
		return method + " (other)"
	}
	if n.folded == nil {
		n.folded = map[string]bool{}
	}
	n.folded[name] = true
	return name
}

func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch,
		http.MethodDelete, http.MethodConnect, http.MethodOptions, http.MethodTrace:
		return method
	}
	return "OTHER"
}

// fold replaces the variable parts of a path with "{id}".
func fold(path string) string {
	segments := strings.SplitN(cmp.Or(path, "/"), "/", maxSegments+2)
	for i, segment := range segments {
		if i > maxSegments {
			segments[i] = "..."
		} else if !fixedSegment.MatchString(segment) {
			segments[i] = "{id}"
		}
	}
	return strings.Join(segments, "/")
}
