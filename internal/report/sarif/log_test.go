package sarif

import "testing"

func TestPathsAreRelativeToTheRepository(t *testing.T) {
	for _, c := range []struct {
		root, file string
		want       artifact
	}{
		{"/src/app", "/src/app/cmd/a b#.go", artifact{"cmd/a%20b%23.go", rootID}},
		{"/src/app", "/src/app/a:b.go", artifact{"./a:b.go", rootID}},
		{`C:\app`, "C:/app/main.go", artifact{"main.go", rootID}},
		{"/src/app", "/src/app2/main.go", artifact{URI: "file:///src/app2/main.go"}},
		{"", `D:\lib\lib.go`, artifact{URI: "file:///D:/lib/lib.go"}},
		{"/src/app", "example.com/lib@v1.0.0/lib.go", artifact{URI: "example.com/lib@v1.0.0/lib.go"}},
	} {
		if got := newRun("", c.root).artifact(c.file); got != c.want {
			t.Errorf("%s in %s is %+v, want %+v", c.file, c.root, got, c.want)
		}
	}
}

func TestANameIsNoLink(t *testing.T) {
	for text, want := range map[string]string{
		`F[T](x) {0}`: `F\[T\](x) {{0}}`, `batch[:n] in C:\app`: `batch[:n] in C:\app`,
	} {
		if got := plain(text).Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
