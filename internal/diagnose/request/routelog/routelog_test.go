package routelog

import (
	"bytes"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestHooksFitThisNetHTTP(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", "net", "http", "server.go"))
	if err != nil {
		t.Fatal(err)
	}
	hooked, err := HookServer(source)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := parser.ParseFile(token.NewFileSet(), "server.go", hooked, 0); err != nil {
		t.Error(err)
	}
	if newline := []byte("\n"); bytes.Count(hooked, newline) != bytes.Count(source, newline) {
		t.Error("lines have moved")
	}
}

func TestAnUnknownNetHTTPIsRefused(t *testing.T) {
	if _, err := HookServer([]byte("package http\n")); err == nil {
		t.Error("no error")
	}
}

func TestFilesLogTheCategories(t *testing.T) {
	for category, file := range map[string][]byte{Path: HTTPFile, Pattern: HTTPFile, Method: GRPCFile, Stream: GRPCFile} {
		if !bytes.Contains(file, []byte(strconv.Quote(category))) {
			t.Errorf("nothing logs %s", category)
		}
	}
}
