package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestWalkthrough replays the console blocks of the manual's walk-through: a
// command line after "$", debugger commands after ":", and what they print.
func TestWalkthrough(t *testing.T) {
	t.Chdir("../..")
	text, err := os.ReadFile("docs/walkthrough.md")
	if err != nil {
		t.Fatal(err)
	}
	args, want := []string{"--batch", "--emacs", "none"}, ""
	blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1)
	for _, block := range blocks {
		for line := range strings.Lines(block[1]) {
			if words, ok := strings.CutPrefix(line, "$ elcdbg "); ok {
				for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(words, -1) {
					args = append(args, strings.Trim(word, "'"))
				}
			} else if command, ok := strings.CutPrefix(line, ": "); ok {
				args = append(args, "-c", command)
			} else {
				want += line
			}
		}
	}
	var got strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(&got)
	if err := root.Execute(); err != nil || want == "" || !strings.HasSuffix(got.String(), want) {
		t.Errorf("error %v; printed:\n%s\nthe manual has:\n%s", err, &got, want)
	}
}
