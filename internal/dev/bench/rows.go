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
		b.inBoth("work Org", "jobs.elc", "(jobs-org)"),
		b.inBoth("work keys", "jobs.elc", "(jobs-keys)"),
		b.replayed("work Magit replayed", "(jobs-magit)"),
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
	for _, line := range [][]string{b.there("-f", "batch-byte-compile", "bench.el", "suite.el", "jobs.el", "kernels.el"), b.here("run", "-e", "0")} {
		if _, _, err := b.once(line, false); err != nil {
			return nil, err
		}
	}
	_, facts, err := b.once(b.there("-l", "./bench.elc", "-l", "./kernels.elc", "-f", "bench-prepare"), false)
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

// packagesFor returns the flags that put the packages on the load path, in both engines.
func (b *bench) packagesFor(file string) (flags []string) {
	folders, _ := filepath.Glob(filepath.Join(b.elpa, "*"))
	for _, folder := range folders {
		// Emacs has later versions of these.
		if name := filepath.Base(folder); file == "jobs.elc" && !strings.HasPrefix(name, "seq-") && !strings.HasPrefix(name, "let-alist-") {
			flags = append(flags, "-L", folder)
		}
	}
	return flags
}

// replayed holds the whole of a replay against the work alone in Emacs.
func (b *bench) replayed(name, work string) row {
	r := b.inBoth(name, "jobs.elc", work)
	r.first = [][]string{b.there("-l", "./jobs.elc", "-f", "jobs-make-repository"), append(r.ours, "--allow-run", "git", "--record", "saved.elcrun")}
	r.ours, r.whole = []string{b.elcdbg, "replay", "saved.elcrun", "--batch", "-c", "continue"}, true
	return r
}

func (b *bench) inBoth(name, file, work string) row {
	packages := b.packagesFor(file)
	r := row{
		name: name, ours: append(b.here("run", "-l", "./bench.elc", file, "-e", timing(work)), packages...),
		peer: slices.Insert(b.timedThere(file, work), len(b.there()), packages...),
	}
	if b.native {
		load := fmt.Sprintf("(bench-load-native %q)", strings.TrimSuffix(file, "c"))
		r.native = b.there(append(packages, "--eval", roomyCollector, "-l", "./bench.elc", "--eval", load, "--eval", timing(work))...)
	}
	return r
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
