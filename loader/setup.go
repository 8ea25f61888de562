// Package loader reads compiled files, and assembles the machines that run them
// from the primitives and the library of the user's Emacs.
package loader

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/base/pathname"
	"elcdbg/loader/internal/image"
	"elcdbg/loader/internal/loading"
	"elcdbg/vm"
	"elcdbg/vm/primitives"
)

// Options says what a machine is to be like. The zero value serves.
type Options struct {
	// Emacs is the path of an Emacs, or "none". By default it is $EMACS, else the
	// one on the PATH, else none.
	Emacs string
	// Version is the major version to imitate when there is no Emacs. By default
	// it is the latest that is tested.
	Version int
	// File, if set, is the file to debug.
	File *File
	// Beside names a file that stands for File in making the load path, but is not loaded.
	Beside string
	// Capture, if set, is the Emacs to start as. It must be of the same version.
	Capture *Capture

	// LoadPath is the folders that come first on the load path.
	LoadPath []string
	// Elpa is a folder of packages. By default they are those that are installed
	// with File, by any package manager.
	Elpa string
	// Libraries are loaded before File.
	Libraries []string
	// Buffer is FILE or FILE:LINE, for the current buffer to hold.
	Buffer string
	// Keys are typed last, in the selected window. They are written as for kbd.
	Keys string
	// Answers go to the first minibuffer prompts, one each.
	Answers []string
	// AllowWrite is the folders in which files may really be changed.
	AllowWrite []string
	// AllowRun is the programs that may be started, or "all".
	AllowRun []string
	// AllowNet is where sockets may be opened: each HOST, HOST:PORT or a socket's file.
	AllowNet []string

	// Dir is the default-directory, if not the working folder.
	Dir string
	// Env lists NAME=VALUE entries that are added to the environment.
	Env []string
	// Notify, if set, is given lines for the user, such as that the library of
	// Emacs is being read for the first time.
	Notify func(line string)
}

// Setup makes machines, each of which starts just as the others did.
type Setup struct {
	options Options
	emacs   *emacs.Emacs // nil if there is none
	image   *image.Image // likewise
	prelude []byte       // that of a saved run with no image
	process process

	file     string // the absolute name of options.File
	folders  searchFolders
	writable []string
	allowed  vm.Allowed
	visit    visit
}

// primitiveTable returns the table of all the primitives.
var primitiveTable = sync.OnceValue(func() *vm.Table {
	return vm.NewTable(append(primitives.Families(), loading.Family)...)
})

// NewSetup checks the options, and gets the image of the chosen Emacs. The first
// time, that runs Emacs for a few seconds.
func NewSetup(ctx context.Context, options Options) (s *Setup, err error) {
	if s, err = locate(options); err != nil {
		return nil, err
	}
	if s.writable, err = s.existingFolders("--allow-write", options.AllowWrite); err != nil {
		return nil, err
	}
	if s.allowed, err = s.findAllowed(); err != nil {
		return nil, err
	}
	if s.visit, err = s.parseVisit(options.Buffer); err != nil {
		return nil, err
	}
	if s.emacs, err = emacs.Find(options.Emacs); err != nil || s.emacs == nil {
		return s, err
	}
	s.allowed.Emacs = s.emacs.Path
	s.image, err = s.recipe().Get(ctx, func(line string) {
		if options.Notify != nil {
			options.Notify(line)
		}
	})
	if err == nil && options.Capture != nil {
		err = options.Capture.suits(s)
	}
	return s, err
}

// locate returns a setup that knows only where its files are.
func locate(options Options) (s *Setup, err error) {
	s = &Setup{options: options}
	if s.process, err = currentProcess(options); err != nil {
		return nil, err
	}
	if options.File != nil {
		s.file = s.absolute(options.File.Name)
	}
	s.folders, err = s.findFolders()
	return s, err
}

func (s *Setup) recipe() image.Recipe {
	facts := map[string]string{}
	for _, family := range primitiveTable().Families() {
		maps.Copy(facts, family.Facts)
	}
	return image.Recipe{Emacs: s.emacs, Facts: facts, Omit: omittedVariables, Env: s.options.Env}
}

// Emacs returns the path of the Emacs whose library is used, or "" for none.
func (s *Setup) Emacs() string {
	if s.emacs == nil {
		return ""
	}
	return s.emacs.Path
}

// Release returns the version of that Emacs, such as "30.2", or "" for none.
func (s *Setup) Release() string {
	if s.image == nil {
		return ""
	}
	return s.image.Release()
}

// File returns the file to debug, or nil.
func (s *Setup) File() *File { return s.options.File }

// Given returns the folders that Options.LoadPath and Options.Elpa put on the load path.
func (s *Setup) Given() []string { return slices.Concat(s.folders.given, s.folders.packages) }

// Buffer returns the file and line that Options.Buffer names; the file is "" for none.
func (s *Setup) Buffer() (file string, line int) { return s.visit.file, s.visit.line }

// absolute returns a name as Lisp wants it: absolute, and with slashes.
func (s *Setup) absolute(name string) string {
	if platform := pathname.Of(s.process.dir); platform.Drives {
		return platform.AsFile(platform.Join(s.process.dir, name))
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(s.process.dir, name)
	}
	return filepath.Clean(name)
}

// existingFolders returns the absolute names of the folders given with a flag.
func (s *Setup) existingFolders(flag string, names []string) ([]string, error) {
	var folders []string
	for _, name := range names {
		folder := s.absolute(name)
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s: there is no folder %q", flag, name)
		}
		folders = append(folders, folder)
	}
	return folders, nil
}
