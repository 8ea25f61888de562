package tui

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

func TestScreensOfTheWalkthrough(t *testing.T) {
	page, err := os.ReadFile("../docs/walkthrough.md")
	screens := regexp.MustCompile("(?s)keys so far: (\\w+) -->\n```text\n(.*?)\n```").FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1)
	if err != nil || len(screens) == 0 {
		t.Fatalf("no screens: %v", err)
	}
	config := session.Config{Expr: `(slug-make (list "a" "b"))`, Open: func() (*loader.Setup, error) {
		file, err := loader.OpenFile(oracle.Program(30, "slug"), nil)
		if err != nil {
			return nil, err
		}
		return loader.NewSetup(t.Context(), loader.Options{Emacs: "none", File: file, Libraries: []string{"joiner"}})
	}}
	for _, screen := range screens {
		shown := open(t, config).resize(80, 18).keys(screen[1]).text()
		if shown = regexp.MustCompile(`(?m) +$`).ReplaceAllString(shown, ""); shown != screen[2] {
			t.Errorf("after %s, the screen is\n%s", screen[1], shown)
		}
	}
}
