// Package compare evaluates an expression three ways, and says who differs: with
// a file's source in real Emacs, with its compiled code there, and with its
// compiled code on our machine.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Job is a comparison.
type Job struct {
	// Run says how to load; its File is the one to compare, under the name that the user gave.
	Run   loader.Options
	Build compile.Options
	// Steps and LoadSteps limit our own run, as Machine.SetLimit does.
	Steps, LoadSteps int64
	Notice           func(text string)

	Expr string
	// Before, if set, is evaluated before anything is loaded.
	Before string
	// Limit is the time that each run may take.
	Limit time.Duration
	JSON  bool
}

// trial is one comparison, with all that its runs share.
type trial struct {
	*Job
	emacs *emacs.Emacs
	dir   string // temporary

	file   *loader.File // under the name that the user gave
	source string       // its source, or "" if there is none
	home   string       // the folder of both

	// All the runs load their file from one folder, which is home unless the
	// compiled file had to be made.
	loadSource, loadCompiled string
	folders, libraries       []string
	setup                    *loader.Setup

	redefined map[string]bool       // the functions that our run has set
	index     *loader.Index         // of the file, as our run has loaded it
	ran       map[*lisp.String]bool // the code that our run has entered
	confined  bool                  // our run was kept from doing something
	unsteady  aspect                // what changes from one run in Emacs to the next
}

var errInterrupted = errors.New("interrupted")

// Do runs the comparison and prints the report.
func (j *Job) Do(ctx context.Context, out io.Writer) (level problem.Level, err error) {
	t := &trial{Job: j, file: j.Run.File}
	if t.emacs, err = FindEmacs(j.Run.Emacs); err != nil {
		return level, err
	}
	if t.dir, err = os.MkdirTemp("", "elcdbg-compare-"); err != nil {
		return level, err
	}
	defer os.RemoveAll(t.dir)
	if err := t.prepare(ctx); err != nil {
		return level, err
	}
	r, err := t.judge(ctx)
	if err != nil {
		return level, err
	}
	return r.level(), r.write(out, j.JSON)
}

// FindEmacs is emacs.Find, but having none is an error.
func FindEmacs(choice string) (*emacs.Emacs, error) {
	found, err := emacs.Find(choice)
	if found == nil {
		return nil, cmp.Or(err, errors.New("compare needs Emacs; install one, or name it with --emacs PATH"))
	}
	return found, nil
}

func (t *trial) prepare(ctx context.Context) error {
	path, err := filepath.Abs(t.file.Name)
	if err != nil {
		return err
	}
	t.home = filepath.Dir(path)
	if t.folders, err = t.Run.Folders(); err != nil {
		return err
	}
	if t.libraries = t.Run.Libraries; t.Before != "" {
		before, err := t.library("before", t.Before)
		if err != nil {
			return err
		}
		t.libraries = append([]string{before}, t.libraries...)
	}
	t.source, t.loadSource, t.loadCompiled = compile.SourceOf(t.file.Name), compile.SourceOf(path), path
	options := t.Run
	if compile.IsSource(path) {
		t.source = t.file.Name
		if t.loadCompiled, err = t.stage(t.file); err != nil {
			return err
		}
		t.loadSource = filepath.Join(filepath.Dir(t.loadCompiled), filepath.Base(path))
		options.LoadPath = t.folders
	}
	// The recorder gives the answers, so that it can print the prompts.
	options.Libraries, options.Answers = t.libraries, nil
	loaded := *t.file
	loaded.Name = t.loadCompiled
	options.File = &loaded
	t.setup, err = loader.NewSetup(ctx, options)
	return err
}

// library writes a form to a file that can be loaded, and returns its name.
func (t *trial) library(name, form string) (string, error) {
	path := filepath.Join(t.dir, name+".el")
	return path, os.WriteFile(path, fmt.Appendf(nil, ";; -*- lexical-binding: t; coding: utf-8 -*-\n%s\n", form), 0o600)
}

// stage writes a fresh build to a folder that looks like the source's own, for a
// file that finds its data through load-file-name. It returns the build's name.
func (t *trial) stage(build *loader.File) (string, error) {
	dir, err := os.MkdirTemp(t.dir, "build-")
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(t.home)
	if err != nil {
		return "", err
	}
	name := strings.TrimSuffix(filepath.Base(t.source), ".gz") + "c"
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), name) {
			if err := os.Symlink(filepath.Join(t.home, entry.Name()), filepath.Join(dir, entry.Name())); err != nil {
				return "", err
			}
		}
	}
	path := filepath.Join(dir, name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) // never through a link
	if err != nil {
		return "", err
	}
	_, err = file.Write(build.Data)
	return path, errors.Join(err, file.Close())
}
