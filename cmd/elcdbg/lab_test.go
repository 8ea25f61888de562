//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"elcdbg/internal/dev/oracle"
)

func TestLabLeavesNoEmacs(t *testing.T) {
	gauge, banner := oracle.Testdata("compiler", "gauge.el"), oracle.Testdata("compiler", "banner.el")
	const endless = `(progn (make-directory "running") (while t))`
	for _, c := range []struct {
		name string
		args []string
		// Ctrl-C comes once a file matches await, if that is set, and the file must stay.
		await string
	}{
		{"an endless program", []string{"bisect", gauge, "-e", "(while t)", "--timeout", "500ms"}, ""},
		{"a compiler that hangs", []string{"bisect", banner, "-e", "1", "--timeout", "1s", "--compile-with", oracle.Testdata("compiler", "plants", "hang.el")}, ""},
		{"Ctrl-C in bisect", []string{"bisect", gauge, "-e", endless, "--timeout", "10m"}, "running"},
		{"Ctrl-C in fuzz", []string{"fuzz", "--seed", "1", "--time", "10m", "-o", "found"}, "found/*.txt"},
	} {
		t.Run(c.name, func(t *testing.T) {
			emacsen, err := oracle.Installed()
			if err != nil || len(emacsen) == 0 {
				t.Skip("there is no Emacs")
			}
			t.Parallel()
			dir := t.TempDir()
			wrapper, pids := filepath.Join(dir, "emacs"), filepath.Join(dir, "pids")
			// A shell writes it, as a file that this process has open could be busy in a fork of it.
			script := fmt.Sprintf("#!/bin/sh\necho $$ >>'%s'\nexec '%s' \"$@\"", pids, emacsen[0].Path)
			if err := exec.Command("sh", "-c", `printf '%s\n' "$1" >"$0" && chmod +x "$0"`, wrapper, script).Run(); err != nil {
				t.Fatal(err)
			}
			cmd := exec.CommandContext(t.Context(), "elcdbg", append(c.args, "--emacs", wrapper)...)
			if cmd.Dir = dir; cmd.Start() != nil {
				t.Fatal("elcdbg did not start")
			}
			isThere := func() bool { found, _ := filepath.Glob(filepath.Join(dir, c.await)); return found != nil }
			for end := time.Now().Add(time.Minute); c.await != "" && !isThere() && time.Now().Before(end); {
				time.Sleep(20 * time.Millisecond)
			}
			if c.await != "" {
				_ = cmd.Process.Signal(os.Interrupt)
			}
			_ = cmd.Wait()
			started, _ := os.ReadFile(pids)
			if len(started) == 0 || slices.ContainsFunc(strings.Fields(string(started)), isRunning) || !isThere() {
				t.Errorf("Emacs was started as %q; one lives on, or there is no %q", started, c.await)
			}
		})
	}
}
