package survey

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/dev/oracle"
	"elcdbg/internal/source/native"
	"elcdbg/loader"
)

// census runs Info and returns a line per file: its name and its two counts.
func census(t *testing.T, paths ...string) (lines []string, stderr string, level problem.Level) {
	t.Helper()
	var out, messages bytes.Buffer
	level, err := Info(openFile, &out, &messages, native.NewFinder(t.Context(), "none", nil), paths, true)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(out.Bytes()) {
		var record map[string]any
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%v\t%v\t%v", record["file"], record["code_objects"], record["instructions"]))
	}
	return lines, messages.String(), level
}

func TestEveryBundledFileVerifiesAndCountsAsInEmacs(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		t.Parallel()
		want := strings.Split(strings.TrimSpace(emacs.Output(t, "-l", "testdata/census.el")), "\n")
		got, stderr, level := census(t, want[0])
		if want = want[1:]; level != problem.None || len(got) != len(want) || len(got) < 1000 {
			t.Fatalf("%d files, want %d; %v\n%s", len(got), len(want), level, stderr)
		}
		for _, line := range want {
			if !slices.Contains(got, line) {
				t.Errorf("Emacs finds otherwise: %s", line)
			}
		}
	})
}

func TestFolderIsSearchedPastBadFiles(t *testing.T) {
	data, err := os.ReadFile(oracle.Program(30, "definitions"))
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err = zipper.Write(data)
	dir := t.TempDir()
	if err := errors.Join(err, zipper.Close(),
		os.WriteFile(filepath.Join(dir, "a.elc"), nil, 0o600),
		os.WriteFile(filepath.Join(dir, "b é.elc"), data, 0o600),
		os.WriteFile(filepath.Join(dir, "c.elc.gz"), zipped.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "d.el"), []byte("()"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	got, stderr, level := census(t, dir)
	if level != problem.BadInput || !strings.HasSuffix(stderr, "a.elc: not an .elc file: it is empty\n") {
		t.Errorf("got %v, %q", level, stderr)
	}
	if len(got) != 2 || strings.Replace(got[0], "b é.elc", "c.elc.gz", 1) != got[1] {
		t.Errorf("got %q", got)
	}
}

func BenchmarkInfoOnBundledFiles(b *testing.B) {
	folder := oracle.Require(b, 30).Output(b, "--eval", `(princ (file-name-directory (locate-library "subr")))`)
	for b.Loop() {
		if _, err := Info(openFile, io.Discard, io.Discard, native.NewFinder(b.Context(), "none", nil), []string{folder}, true); err != nil {
			b.Fatal(err)
		}
	}
}

func openFile(path string) (*loader.File, error) { return loader.OpenFile(path, nil) }
