// Package layout_test holds that imports run one way, as docs/architecture.md has them.
package layout_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. A package belongs to the longest
// entry that its path starts with, and may import from its own layer or a lower one.
var layers = [][]string{
	{"internal/base"},
	{"vm/lisp"},
	{"vm/bytecode"},
	{"vm/text"},
	{"vm"},
	{"vm/primitives"},
	{"disasm"},
	{"loader", "lisp"},
	{"breakpoints"},
	{"internal/source", "internal/debug/attach"},
	{"internal/debug/inspect", "internal/debug/recording"},
	{"internal/debug/view"},
	{"internal/debug/history"},
	{"internal/debug/query"},
	{"internal/debug/session"},
	{"internal/debug/command"},
	{"internal/analysis"},
	{"tui", "internal/debug/dap"},
	{"cmd"},
	{"internal/dev"},
}

func layerOf(path string) int {
	for path = strings.TrimPrefix(path, "elcdbg/"); ; path = path[:max(0, strings.LastIndex(path, "/"))] {
		if i := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, path) }); i >= 0 || path == "" {
			return i
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "elcdbg/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		if layerOf(paths[0]) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "github.com/spf13/") && !strings.HasPrefix(paths[0], "elcdbg/cmd/") {
				t.Errorf("%s imports %s, which only cmd may know", paths[0], imported)
			}
			if strings.HasPrefix(imported, "elcdbg/") && layerOf(imported) > layerOf(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
		}
	}
}
