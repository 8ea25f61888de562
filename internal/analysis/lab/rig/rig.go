// Package rig drives the user's own byte compiler, in an Emacs that stays running.
// It can stop the compiler after any stage, and allow it only so many rewrites. A
// second Emacs runs the result, so that neither a patch of the compiler nor wrong
// code gets into the other.
package rig

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/snippet"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

//go:embed *.el
var sources embed.FS

// ErrInterrupted is the error of a rig whose context has ended.
var ErrInterrupted = errors.New("interrupted")

// Options says how to set up a rig.
type Options struct {
	// Build names the Emacs, and what it loads.
	Build compile.Options
	// File, if set, is the source whose folder and packages go on the load path.
	File string
	// Limit is the time that a build or a run may take.
	Limit time.Duration
	// Confine keeps the code from starting programs, and from changing files other
	// than temporary ones. It guards against accidents, not against malice.
	Confine bool
}

// Rig is a pair of Emacsen, for one goroutine. After a failure of its own, which Err
// returns, its methods do nothing.
type Rig struct {
	Options
	// Folders are what goes before Emacs's own on the load path.
	Folders []string

	ctx              context.Context
	dir              string
	compiler, runner server
	focus            *Form
	runnerUsed       bool
	serial           int
	err              error
}

// New starts a rig. Close it.
func New(ctx context.Context, options Options) (*Rig, error) {
	found, err := emacs.Find(options.Build.Emacs)
	if found == nil {
		return nil, cmp.Or(err, errors.New("this drives the compiler of your Emacs; install one, or name it with --emacs PATH"))
	}
	search := loader.Options{LoadPath: options.Build.LoadPath, Elpa: options.Build.Elpa}
	if options.File != "" {
		search.File = &loader.File{Name: options.File}
	}
	folders, err := search.Folders()
	if err != nil {
		return nil, err
	}
	r := &Rig{Options: options, Folders: folders, ctx: ctx}
	if r.dir, err = os.MkdirTemp("", "elcdbg-lab-"); err != nil {
		return nil, err
	}
	home, _ := filepath.Abs(filepath.Dir(options.File))
	path := fmt.Sprintf("(elcdbg-lab-prepare %s (%s) (%s)", snippet.Names(filepath.ToSlash(home)), snippet.Names(folders...), snippet.Names(search.Autoloads()...))
	libraries := "(" + snippet.Names(options.Build.Libraries...) + "))"
	err = errors.Join(
		r.launch(&r.compiler, found, path+"("+snippet.Names(options.Build.CompileWith...)+")"+libraries, "build.el", "gates.el", "stages.el"),
		r.launch(&r.runner, found, path+libraries, "run.el"))
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Rig) launch(s *server, found *emacs.Emacs, prepare string, files ...string) error {
	var program []byte
	for _, name := range append([]string{"serve.el"}, files...) {
		source, _ := sources.ReadFile(name) // it is embedded
		program = append(program, source...)
	}
	program = fmt.Appendf(program, "(defalias 'elcdbg-lab--furnish %s)(defalias 'elcdbg-lab--plainly %s)(defalias 'elcdbg-lab--describe %s)",
		snippet.Furnish, snippet.Plainly, snippet.Describe)
	*s = server{emacs: found, script: filepath.Join(r.dir, files[0]), opening: []string{prepare}, heap: lisp.NewHeap(0)}
	if r.Confine {
		s.opening = append(s.opening, "(elcdbg-lab-confine"+snippet.Names(filepath.ToSlash(r.dir))+")")
	}
	if err := os.WriteFile(s.script, program, 0o600); err != nil {
		return err
	}
	return s.start(r.ctx)
}

// Close ends both Emacsen, and removes their files.
func (r *Rig) Close() {
	r.compiler.stop()
	r.runner.stop()
	_ = os.RemoveAll(r.dir)
}

// Err returns what has put the rig out of action, if anything.
func (r *Rig) Err() error {
	if r.ctx.Err() != nil {
		return ErrInterrupted
	}
	return r.err
}

// Context returns the context that the rig lives in.
func (r *Rig) Context() context.Context { return r.ctx }

// ask returns an error only if the request is at fault: a *mishap or a refusal.
func (r *Rig) ask(s *server, limit time.Duration, format string, args ...any) (answer, error) {
	if r.Err() != nil {
		return answer{}, nil
	}
	a, err := s.ask(r.ctx, fmt.Sprintf(format, args...), limit)
	switch err.(type) { //nolint:errorlint // they come bare
	case nil, *mishap, refusal:
		return a, err
	}
	r.err = err
	return answer{}, nil
}

// Release returns the version of the Emacs, and whether it can compile to machine code.
func (r *Rig) Release() (release string, native bool) {
	if r.compiler.facts.plist.IsNil() {
		_, _ = r.askCompiler("(ignore)")
	}
	return r.compiler.facts.text(":release"), r.compiler.facts.get(":native").IsTrue()
}

// Save writes a file in the rig's own folder, under a name that no other has had.
func (r *Rig) Save(suffix string, data []byte) string {
	path := r.newName(suffix)
	r.err = cmp.Or(r.err, os.WriteFile(path, data, 0o600))
	return path
}

func (r *Rig) newName(suffix string) string {
	r.serial++
	return filepath.Join(r.dir, fmt.Sprint("program-", r.serial, suffix))
}

var stringEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(s string) string { return `"` + stringEscapes.Replace(s) + `"` }

func flag(on bool) string {
	if on {
		return "t"
	}
	return "nil"
}
