// Package compare evaluates an expression three ways, and says who differs: with
// a file's source in real Emacs, with its compiled code there, and with its
// compiled code on our machine.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/cli"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Command is the work of "elcdbg compare".
type Command struct {
	Flags *cli.Flags
	Expr  string
	// Before, if set, is evaluated before anything is loaded.
	Before string
	// Limit is the time that each run may take.
	Limit time.Duration
	JSON  bool
}

// trial is one comparison, with all that its runs share.
type trial struct {
	*Command
	emacs  *emacs.Emacs
	notice func(string)
	dir    string // temporary

	file   *loader.File // under the name that the user gave
	source string       // its source, or "" if there is none
	home   string       // the folder of both

	// All the runs load their file from one folder, which is home unless the
	// compiled file had to be made.
	loadSource, loadCompiled string
	folders, libraries       []string
	setup                    *loader.Setup

	redefined map[string]bool // the functions that our run has set
	confined  bool            // our run was kept from doing something
	unsteady  aspect          // what changes from one run in Emacs to the next
}

var errInterrupted = errors.New("interrupted")

// Do runs the comparison on the operand FILE and prints the report.
func (c *Command) Do(cmd *cobra.Command, args []string) error {
	if err := c.checkUsage(args[0]); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	cmd.SetContext(ctx)
	t := &trial{Command: c, notice: cli.NewConsole(cmd).Notice}
	var err error
	if t.emacs, err = emacs.Find(c.Flags.Emacs); err != nil || t.emacs == nil {
		return cmp.Or(err, errors.New("compare needs Emacs; install one, or name it with --emacs PATH"))
	}
	if t.file, err = c.Flags.OpenFile(cmd, args[0]); err != nil {
		return err
	}
	if t.dir, err = os.MkdirTemp("", "elcdbg-compare-"); err != nil {
		return err
	}
	defer os.RemoveAll(t.dir)
	if err := t.prepare(cmd); err != nil {
		return err
	}
	r, err := t.judge(ctx)
	if err != nil {
		return err
	}
	if err := r.write(cmd.OutOrStdout(), c.JSON); err != nil {
		return err
	}
	return r.status().Err()
}

func (c *Command) checkUsage(file string) error {
	switch {
	case c.Expr == "":
		return errors.New("nothing to compare; give -e EXPR")
	case file == "-":
		return errors.New("compare needs the name of a file, to find its source by")
	case c.Limit <= 0:
		return errors.New("--timeout must be more than zero")
	}
	for _, text := range []string{c.Expr, cmp.Or(c.Before, "nil")} {
		if _, err := loader.ReadExpression(lisp.NewHeap(0), text); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) prepare(cmd *cobra.Command) error {
	path, err := filepath.Abs(t.file.Name)
	if err != nil {
		return err
	}
	t.home = filepath.Dir(path)
	if t.folders, err = (loader.Options{File: t.file, LoadPath: t.Flags.LoadPath, Elpa: t.Flags.Elpa}).Folders(); err != nil {
		return err
	}
	if t.libraries = t.Flags.Libraries; t.Before != "" {
		before, err := t.library("before", t.Before)
		if err != nil {
			return err
		}
		t.libraries = append([]string{before}, t.libraries...)
	}
	t.source, t.loadSource, t.loadCompiled = compile.SourceOf(t.file.Name), compile.SourceOf(path), path
	flags := *t.Flags
	if compile.IsSource(path) {
		t.source = t.file.Name
		if t.loadCompiled, err = t.stage(t.file); err != nil {
			return err
		}
		t.loadSource = filepath.Join(filepath.Dir(t.loadCompiled), filepath.Base(path))
		flags.LoadPath = t.folders
	}
	// The recorder gives the answers, so that it can print the prompts.
	flags.Libraries, flags.Answers = t.libraries, nil
	loaded := *t.file
	loaded.Name = t.loadCompiled
	t.setup, err = flags.Setup(cmd, &loaded)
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
