package manual

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestLinksResolve(t *testing.T) {
	for _, page := range manual(t) {
		for _, link := range page.links {
			if strings.Contains(link.text, "://") {
				continue
			}
			name, anchor := page.resolve(link.text)
			if _, err := fs.Stat(repository, name); err != nil {
				t.Errorf("%s: %v", link.place, err)
			} else if anchor != "" && !slices.Contains(readPage(t, name).anchors, anchor) {
				t.Errorf("%s: %s has no heading #%s", link.place, name, anchor)
			}
		}
	}
}

func TestReadmeLinksToEveryPage(t *testing.T) {
	readme := readPage(t, "README.md")
	for _, page := range manual(t) {
		if strings.HasPrefix(page.name, "docs/") && !slices.ContainsFunc(readme.links, func(link snippet) bool {
			name, _ := readme.resolve(link.text)
			return name == page.name
		}) {
			t.Errorf("README.md has no link to %s", page.name)
		}
	}
}
