package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"elcdbg/internal/analysis/check"
	"elcdbg/internal/dev/oracle"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

var (
	consoleBlock = regexp.MustCompile("(?s)```console( emacs)?\n(.*?)```")
	goCommand    = regexp.MustCompile(`go \w+ \./\S+`)
)

// TestExamples runs the console blocks of the manual from the project's root. In
// their output, "…" stands for any text. A block marked "emacs" gets one.
func TestExamples(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples are for a POSIX shell")
	}
	t.Chdir("../..")
	t.Setenv("ELCDBG_CACHE", cmp.Or(os.Getenv("ELCDBG_CACHE"), t.TempDir()))
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		for _, block := range consoleBlock.FindAllStringSubmatch(readDoc(t, page), -1) {
			switch {
			case filepath.Base(page) == "walkthrough.md": // see TestWalkthrough
			case block[1] == "":
				t.Run(page, func(t *testing.T) { runExample(t, block[2], "none") })
			default:
				t.Run(page, func(t *testing.T) {
					oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) { runExample(t, block[2], emacs.Path) })
				})
			}
		}
	}
}

func runExample(t *testing.T, block, emacs string) {
	folder := "."
	for _, example := range strings.Split("\n"+block, "\n$ ")[1:] {
		line, want, _ := strings.Cut(example, "\n")
		if to, moves := strings.CutPrefix(line, "cd "); moves {
			folder = to
		} else if !strings.HasPrefix(line, "elcdbg ") {
			// Building and testing cannot be done from within a test.
			if program := goCommand.FindString(line); program == "" || !strings.Contains(readDoc(t, ".ci/run"), program) {
				t.Errorf(".ci/run does not run %q", line)
			}
		} else {
			cmd := exec.Command("sh", "-c", line)
			cmd.Dir, cmd.Env = folder, append(append(os.Environ(), oracle.Environment()...), "EMACS="+emacs)
			got, _ := cmd.Output()
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), "…", ".*")
			if cmd.ProcessState.ExitCode() > 1 || !regexp.MustCompile(`(?s)\A\s*`+pattern+`\s*\z`).Match(got) {
				t.Errorf("%s: %v; printed:\n%s\nthe manual has:\n%s", line, cmd.ProcessState, got, want)
			}
		}
	}
}

func TestEveryRuleIsInTheManual(t *testing.T) {
	manual := readDoc(t, "../../docs/check.md")
	for _, rule := range check.Rules {
		if !strings.Contains(manual, "| `"+string(rule.Name)+"` |") {
			t.Errorf("no entry for %s", rule.Name)
		}
	}
}

func TestLinks(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w/.]+)`).FindAllStringSubmatch(readDoc(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
