package request

import (
	"regexp"
	"strings"
)

const (
	variablePart = "{id}"
	filePart     = "{file}"
	// maxChildren is more than the names that a router has at one place in a path.
	maxChildren = 40
	maxSegments = 10
)

// pathNode is a segment in the tree of the paths that a server was asked for.
// Words such as user names look like fixed parts, and only their number shows that they vary.
type pathNode struct {
	parent   *pathNode
	segment  string
	children map[string]*pathNode
	requests int
	// overflow stands for the children past maxChildren.
	overflow *pathNode
}

// find returns the node of a path. Unless it may grow, that is a detached one if the path is new.
func (n *pathNode) find(path string, mayGrow bool) *pathNode {
	depth := 0
	for segment := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		if depth++; depth > maxSegments {
			return n.child("...", mayGrow)
		}
		n = n.child(foldSegment(segment), mayGrow)
	}
	return n
}

func (n *pathNode) child(segment string, mayGrow bool) *pathNode {
	if child := n.children[segment]; child != nil {
		return child
	}
	if len(n.children) >= maxChildren {
		if n.overflow == nil {
			n.overflow = &pathNode{parent: n, segment: variablePart}
		}
		return n.overflow
	}
	child := &pathNode{parent: n, segment: strings.Clone(segment)}
	if mayGrow {
		if n.children == nil {
			n.children = map[string]*pathNode{}
		}
		n.children[child.segment] = child
	}
	return child
}

func (n *pathNode) count() {
	for ; n != nil; n = n.parent {
		n.requests++
	}
}

// varies tells a variable part from fixed ones among which a scanner tried a few more.
func (n *pathNode) varies() bool {
	return n.overflow != nil && n.overflow.requests*10 >= n.requests
}

func (n *pathNode) String() string {
	switch {
	case n.parent == nil:
		return ""
	case n.parent.varies():
		return n.parent.String() + "/" + variablePart
	}
	return n.parent.String() + "/" + n.segment
}

// numberedWord matches the fixed parts that have digits: versions, and a few well-known words.
var numberedWord = regexp.MustCompile(
	`^(v\d{1,2}(\.\d+)?((alpha|beta)\d*)?|oauth\d|s3|ec2|ipv[46]|[23]fa|i18n|base64|k8s|sha\d+|md5)$`)

var fileName = regexp.MustCompile(`.\.(html?|css|m?js|map|png|jpe?g|gif|svg|webp|woff2?|pdf|zip|gz|mp[34])$`)

// foldSegment replaces a segment that looks like a value: a number, a UUID, a hash, an address or a file's name.
func foldSegment(segment string) string {
	switch {
	case strings.Contains(segment, ".") && fileName.MatchString(segment):
		return filePart
	case strings.ContainsAny(segment, "0123456789@%=;") && !numberedWord.MatchString(segment):
		return variablePart
	}
	return segment
}

// matchesAnything reports whether a pattern leaves the routing to the handler behind it.
func matchesAnything(pattern string) bool {
	rootWildcard := strings.Count(pattern, "/") == 1 && strings.HasSuffix(pattern, "...}")
	return !strings.Contains(pattern, "/") || strings.HasSuffix(pattern, "/") || strings.HasSuffix(pattern, "*") ||
		rootWildcard
}

// wholePattern returns a router's pattern without its method, and with the prefix that was stripped before it.
func wholePattern(pattern, path string) (string, bool) {
	if matchesAnything(pattern) {
		return "", false
	}
	if space := strings.IndexAny(pattern, " \t"); space >= 0 && space < strings.IndexByte(pattern, '/') {
		pattern = strings.TrimSpace(pattern[space:])
	}
	pattern = strings.TrimSuffix(pattern, "{$}")
	stripped := strings.Count(strings.TrimSuffix(path, "/"), "/") - strings.Count(strings.TrimSuffix(pattern, "/"), "/")
	if stripped <= 0 || pattern[0] != '/' || strings.HasSuffix(pattern, "...}") {
		return pattern, true
	}
	prefix := ""
	for _, segment := range strings.Split(path, "/")[1 : 1+stripped] {
		prefix += "/" + foldSegment(segment)
	}
	return prefix + pattern, true
}
