//go:build unix

package emacs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	dir := t.TempDir()
	onPath, other := filepath.Join(dir, "emacs"), filepath.Join(dir, "émacs 30")
	for _, path := range []string{onPath, other} {
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ choice, variable, path, want, wantErr string }{
		{path: dir, want: onPath},
		{path: t.TempDir()},
		{variable: other, path: dir, want: other},
		{variable: "t", path: dir, want: onPath},
		{variable: "25.3 (term:0.96)", path: dir, want: onPath},
		{variable: None, path: dir},
		{choice: None, variable: other, path: dir},
		{choice: "emacs", variable: other, path: dir, want: onPath},
		{choice: "absent", path: dir, wantErr: `--emacs names "absent"`},
		{variable: dir, path: dir, wantErr: "$EMACS names"},
	} {
		t.Setenv("EMACS", c.variable)
		t.Setenv("PATH", c.path)
		found, err := Find(c.choice)
		got := ""
		if found != nil {
			got = found.Path
		}
		if got != c.want || (err != nil) != (c.wantErr != "") || err != nil && !strings.Contains(err.Error(), c.wantErr) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
