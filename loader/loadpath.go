package loader

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/loader/internal/packages"
	"elcdbg/vm/lisp"
)

// searchFolders is what goes before Emacs's own folders on the load path.
type searchFolders struct {
	given     []string
	file      string // the folder of the file to debug, or ""
	resolved  string // the same, with symbolic links followed
	packages  []string
	autoloads []string // the packages' files of those
}

func (s *Setup) findFolders() (f searchFolders, err error) {
	// Emacs takes a -L folder that does not exist, and so do we.
	for _, name := range s.options.LoadPath {
		f.given = append(f.given, s.absolute(name))
	}
	var found []packages.Package
	if file := cmp.Or(s.file, s.options.Beside); file != "" {
		f.file = path.Dir(s.absolute(file))
		if resolved, err := filepath.EvalSymlinks(f.file); err == nil {
			f.resolved = filepath.ToSlash(resolved)
		}
		if s.options.Elpa == "" {
			if found = packages.Beside(f.file); found == nil {
				found = packages.Beside(f.resolved)
			}
		}
	}
	if s.options.Elpa != "" {
		if found, err = packages.Under(s.absolute(s.options.Elpa)); err != nil {
			return f, fmt.Errorf("--elpa: %w", err)
		}
	}
	for _, p := range found {
		if f.packages = append(f.packages, p.Folder); p.Autoloads != "" {
			f.autoloads = append(f.autoloads, p.Autoloads)
		}
	}
	return f, nil
}

// Options returns the options that s was made with.
func (s *Setup) Options() Options { return s.options }

// Plain returns a setup whose machines start as a fresh Emacs, with only its own folders on the load path.
func (s *Setup) Plain() *Setup {
	plain := *s
	plain.folders, plain.options.Capture = searchFolders{}, nil
	return &plain
}

// Folders returns the absolute names of what goes before Emacs's own folders on
// the load path. A machine leaves out File's folder if it is among Emacs's own.
func (o Options) Folders() ([]string, error) {
	s, err := locate(o)
	if err != nil {
		return nil, err
	}
	var folders []string
	for folder := range s.folders.onto(lisp.Nil).Items {
		folders = append(folders, folder.Str().String())
	}
	return folders, nil
}

// Autoloads returns the absolute names, with no suffix, of the packages' files of autoloads.
func (o Options) Autoloads() []string {
	s, err := locate(o)
	if err != nil {
		return nil // Folders says why.
	}
	return s.folders.autoloads
}

func cutLast(s, separator string) (before, after string, found bool) {
	if i := strings.LastIndex(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):], true
	}
	return s, "", false
}

// onto returns the load path, given Emacs's own.
func (f searchFolders) onto(own lisp.Value) lisp.Value {
	folders := slices.Clone(f.given)
	if f.file != "" && !isUnder(f.file, own) && !isUnder(f.resolved, own) {
		folders = append(folders, f.file)
	}
	var list lisp.ListBuilder
	for i, folder := range append(folders, f.packages...) {
		if !slices.Contains(folders[:min(i, len(folders))], folder) {
			list.Add(lisp.Str(folder))
		}
	}
	return list.End(own)
}

func isUnder(folder string, roots lisp.Value) bool {
	for root := range roots.Items {
		if root.IsString() && strings.HasPrefix(folder+"/", root.Str().String()+"/") {
			return true
		}
	}
	return false
}
