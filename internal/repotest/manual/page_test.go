package manual

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const root = "../../.."

var repository = os.DirFS(root)

// A page is what the checks need of one Markdown file.
type page struct {
	name    string // from the root of the repository
	text    string
	blocks  []block
	spans   []snippet // code in a sentence or a table
	links   []snippet
	anchors []string
}

type snippet struct {
	place string // FILE:LINE
	text  string
}

type block struct {
	snippet
	language string
}

func (b block) isIllustration() bool { return strings.HasPrefix(b.text, "# Illustration: ") }
func (b block) isRun() bool          { return b.language == "sh" && !b.isIllustration() }

func manual(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"README.md", "CONTRIBUTING.md", "docs/*.md", "*/README.md"} {
		names, err := fs.Glob(repository, pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, name := range names {
			pages = append(pages, readPage(t, name))
		}
	}
	return pages
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	source, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(name, bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")))
}

func parsePage(name string, source []byte) page {
	p := page{name: name, text: string(source)}
	at := func(node ast.Node, text string) snippet {
		line := 1 + bytes.Count(source[:max(node.Pos(), 0)], []byte("\n"))
		return snippet{fmt.Sprintf("%s:%d", name, line), text}
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	visit(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			p.blocks = append(p.blocks, block{at(node, string(node.Lines().Value(source))), string(node.Language(source))})
		case *ast.CodeBlock:
			p.blocks = append(p.blocks, block{at(node, string(node.Lines().Value(source))), ""})
		case *ast.CodeSpan:
			p.spans = append(p.spans, at(node, textOf(node, source)))
		case *ast.Link:
			p.links = append(p.links, at(node, string(node.Destination)))
		case *ast.Image:
			p.links = append(p.links, at(node, string(node.Destination)))
		case *ast.Heading:
			p.anchors = append(p.anchors, anchorOf(textOf(node, source)))
		}
	})
	return p
}

func visit(node ast.Node, do func(ast.Node)) {
	do(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, do)
	}
}

func textOf(node ast.Node, source []byte) string {
	var all strings.Builder
	visit(node, func(node ast.Node) {
		if text, ok := node.(*ast.Text); ok {
			all.Write(text.Value(source))
		}
	})
	return strings.ReplaceAll(all.String(), "\n", " ")
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf names a heading as GitHub does.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

// resolve gives the file and the anchor that a link on the page names.
func (p page) resolve(link string) (name, anchor string) {
	name, anchor, _ = strings.Cut(link, "#")
	if name == "" {
		return p.name, anchor
	}
	return path.Join(path.Dir(p.name), name), anchor
}
