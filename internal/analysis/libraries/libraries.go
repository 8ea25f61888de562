// Package libraries measures how many of the libraries that come with an Emacs
// load on the machine, against that Emacs itself.
package libraries

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"elcdbg/internal/base/emacs"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// What one load may take.
const (
	stepLimit = 500_000_000
	timeLimit = time.Minute
)

// Survey says which libraries to try.
type Survey struct {
	Emacs string   // as for loader.Options
	Names []string // if empty, all
	Every int      // of those, the first and each Nth after it
}

// Outcome is how one library fared.
type Outcome struct {
	Library string `json:"library"`
	InEmacs bool   `json:"loads_in_emacs"`
	Here    bool   `json:"loads_here"`
	Cause   string `json:"cause,omitempty"` // of a failure here
}

// Run loads each library in a fresh Emacs and in a fresh machine.
func (s Survey) Run(ctx context.Context) ([]Outcome, error) {
	home, err := os.MkdirTemp("", "elcdbg-libraries-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	// Loading must not reach the user's files, nor the keyring by way of D-Bus.
	noBus := "unix:path=" + filepath.Join(home, "no-bus")
	job := emacs.Job{Dir: home, Limit: timeLimit, Env: []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + home, "DBUS_SESSION_BUS_ADDRESS=" + noBus, "DBUS_SYSTEM_BUS_ADDRESS=" + noBus,
	}}
	setup, err := loader.NewSetup(ctx, loader.Options{Emacs: s.Emacs, Dir: home, Env: job.Env})
	if err != nil {
		return nil, err
	}
	if setup.Emacs() == "" {
		return nil, errors.New("there is no Emacs to take libraries from; name one with --emacs PATH")
	}
	names, err := s.choose(setup)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			cause := loadHere(setup, name)
			outcomes[i] = Outcome{name, loadsIn(ctx, &emacs.Emacs{Path: setup.Emacs()}, job, name), cause == "", cause}
			return ctx.Err()
		})
	}
	return outcomes, group.Wait()
}

// choose returns the libraries to try, among the compiled files on Emacs's load path.
func (s Survey) choose(setup *loader.Setup) (chosen []string, err error) {
	m, err := setup.Machine(nil, nil)
	if err != nil {
		return nil, err
	}
	bundled := map[string]bool{}
	for folder := range m.Value(m.Intern("load-path")).Items {
		entries, _ := os.ReadDir(m.Princ(folder)) // Emacs lists folders that do not exist.
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), ".elc"); ok {
				bundled[name] = true
			}
		}
	}
	names := s.Names
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(bundled))
	}
	for i, name := range names {
		if !bundled[name] {
			return nil, fmt.Errorf("no library %q comes with Emacs %s", name, setup.Release())
		}
		if i%max(s.Every, 1) == 0 {
			chosen = append(chosen, name)
		}
	}
	return chosen, nil
}

func loadsIn(ctx context.Context, e *emacs.Emacs, job emacs.Job, name string) bool {
	// A library may end Emacs with no error, so success has to be said.
	const done = "\nloaded"
	job.Args = []string{"--eval", fmt.Sprintf("(progn (setq gc-cons-threshold 64000000) (load (pop argv) nil t) (princ %q))", done), name}
	out, err := e.Batch(ctx, job)
	return err == nil && strings.Contains(string(out.Stdout), done)
}

// loadHere returns why a library does not load, or "" if it does.
func loadHere(setup *loader.Setup, name string) (cause string) {
	m, err := setup.Machine(nil, nil)
	if err == nil {
		m.SetLimit(stepLimit)
		_, err = m.Run(func() (lisp.Value, error) { return m.CallPrimitive("load", lisp.Str(name), lisp.Nil, lisp.T) })
	}
	if signal, ok := errors.AsType[*lisp.Signal](err); ok {
		return "error: " + m.Preview(signal.Condition(), 100)
	} else if lacking, ok := errors.AsType[*vm.UnsupportedError](err); ok {
		return "unsupported: " + lacking.Name
	} else if err != nil {
		return err.Error()
	}
	return ""
}
