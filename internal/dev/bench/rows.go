//go:build unix

package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/dev/oracle"
)

//go:embed lisp
var sources embed.FS

// Emacs's own threshold makes it several times slower on work that allocates.
const roomyCollector = "(setq gc-cons-threshold (* 64 1024 1024))"

// idleBreakpoints are in reach of the work, which hits none of them.
var idleBreakpoints = strings.Fields(`
	dired find-file ffap calc org-mode butterfly tetris morse-region zone yes-or-no-p
	op:unbind-all op:interactive-p* op:save-window-excursion* op:save-current-buffer-OBSOLETE op:catch*
	op:condition-case* op:temp-output-buffer-setup* op:temp-output-buffer-show* op:forward-word op:indent-to`)

// rows makes the files that the work needs, and lists the work.
func (b *bench) rows() ([]row, error) {
	facts, err := b.prepare()
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, name := range strings.Fields(facts[0]) {
		rows = append(rows, b.inBoth("kernel "+name, "kernels.elc", "(kernel-"+name+")"))
	}
	compile := fmt.Sprintf("(bench-compile %q)", b.dash)
	return append(rows,
		b.inBoth("work compile", "bench.elc", compile),
		b.inBoth("work ERT", "bench.elc", "(bench-ert)"),
		b.inBoth("work font-lock", "bench.elc", "(bench-font-lock)"),
		row{name: "breakpoints compile", ours: b.debugging("bench.elc", compile, idleBreakpoints), peer: b.debugging("bench.elc", compile, nil)},
		row{name: "breakpoints calls", ours: b.debugging("kernels.elc", "(kernel-calls)", idleBreakpoints), peer: b.debugging("kernels.elc", "(kernel-calls)", nil)},
		row{name: "start-up", ours: b.here("run", "-e", "0"), peer: b.there("--eval", "(princ 0)")},
		row{name: "info", ours: b.here("info", facts[1]), peer: b.timedThere("bench.elc", fmt.Sprintf("(bench-read-tree %q)", facts[1])), unlike: true},
		row{name: "labels", ours: b.here("run", "labels-200000.elc", "-e", "0"), peer: b.there("--eval", roomyCollector, "-l", "./labels-200000.elc", "--eval", "(princ 0)")},
		row{name: "labels ten times", ours: b.here("run", "labels-2000000.elc", "-e", "0"), peer: b.here("run", "labels-200000.elc", "-e", "0")},
	), nil
}

// prepare fills the folder and the image cache. It returns the kernels' names and
// Emacs's Lisp folder.
func (b *bench) prepare() ([]string, error) {
	if b.dash == "" {
		found, _ := filepath.Glob("/usr/share/emacs/site-lisp/elpa-src/dash-*/dash.el")
		if len(found) == 0 {
			return nil, errors.New("no dash.el is installed: name one with -dash")
		}
		b.dash = found[0]
	}
	files, _ := fs.Sub(sources, "lisp")
	kernels, err := os.ReadFile(oracle.Testdata("programs", "kernels.el"))
	if err = errors.Join(err, os.CopyFS(b.dir, files), os.WriteFile(filepath.Join(b.dir, "kernels.el"), kernels, 0o600)); err != nil {
		return nil, err
	}
	for _, line := range [][]string{b.there("-f", "batch-byte-compile", "bench.el", "suite.el", "kernels.el"), b.here("run", "-e", "0")} {
		if _, _, err := b.once(line); err != nil {
			return nil, err
		}
	}
	_, facts, err := b.once(b.there("-l", "./bench.elc", "-l", "./kernels.elc", "-f", "bench-prepare"))
	return strings.Split(facts, "\n"), err
}

func (b *bench) here(args ...string) []string {
	return slices.Concat([]string{b.elcdbg, "--emacs", b.emacs}, args)
}

func (b *bench) there(args ...string) []string {
	return slices.Concat([]string{b.emacs, "-Q", "--batch"}, args)
}

func timing(work string) string { return "(bench-time (lambda () " + work + "))" }

func (b *bench) timedThere(file, work string) []string {
	return b.there("--eval", roomyCollector, "-l", "./bench.elc", "-f", "bench-use-byte-code", "-l", "./"+file, "--eval", timing(work))
}

func (b *bench) inBoth(name, file, work string) row {
	return row{name: name, ours: b.here("run", "-l", "./bench.elc", file, "-e", timing(work)), peer: b.timedThere(file, work)}
}

func (b *bench) debugging(file, work string, breakpoints []string) []string {
	line := b.here("-l", "./bench.elc", file, "-e", timing(work), "--batch")
	for _, spec := range breakpoints {
		if strings.HasPrefix(spec, "op:") {
			spec += " in *"
		}
		line = append(line, "-c", "break "+spec)
	}
	return append(line, "-c", "continue")
}
