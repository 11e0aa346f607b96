package capture

import (
	"go/build"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/target"
)

func TestRoutesNeedAToolchainThatTakesAnOverlay(t *testing.T) {
	root := build.Default.GOROOT
	for want, toolchain := range map[string]target.Toolchain{
		"":              {Root: root, ModuleCache: t.TempDir()},
		"module cache":  {Root: root, ModuleCache: filepath.Dir(root)},
		"does not know": {Root: t.TempDir(), ModuleCache: t.TempDir()},
	} {
		overlay, whyNot := HTTPRoutes(toolchain)
		if !strings.Contains(whyNot, want) || (len(overlay) > 0) != (want == "") {
			t.Errorf("%+v gives %d files and %q, want %q", toolchain, len(overlay), whyNot, want)
		}
	}
}
