package loading

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
)

var (
	symLoadPath        = lisp.Known("load-path")
	symLoadSuffixes    = lisp.Known("load-suffixes")
	symRepSuffixes     = lisp.Known("load-file-rep-suffixes")
	symLoadPreferNewer = lisp.Known("load-prefer-newer")
	symDirOK           = lisp.Known("dir-ok")
)

// A search looks for a file under each folder of a path, with each suffix.
type search struct {
	m        *vm.Machine
	suffixes []string
	// accept, if set, replaces the test that the file is readable and no folder.
	accept func(name string) (bool, error)
	// newest takes the newest file of the first folder that has any.
	newest bool
	// failure is the most telling reason so far for which a file would not do.
	failure error
}

// find returns the absolute name of the file, or "".
func (s *search) find(file, folders lisp.Value) (string, error) {
	s.failure = syscall.ENOENT
	if name := file.Str().String(); folders.IsNil() || path.IsAbs(name) || filepath.IsAbs(name) {
		folders = lisp.List(lisp.Nil)
	}
	for folder := range folders.Items {
		base, err := s.m.CallPrimitive("expand-file-name", file, folder)
		if err != nil {
			return "", err
		}
		if found, err := s.withSuffixes(base.Str().String()); found != "" || err != nil {
			return found, err
		}
	}
	return "", nil
}

func (s *search) withSuffixes(base string) (found string, err error) {
	var best primitives.FileInfo
	for _, suffix := range s.suffixes {
		name := base + suffix
		if s.accept != nil {
			if ok, err := s.accept(name); ok || err != nil {
				return name, err
			}
			continue
		}
		info, ok := s.readable(name)
		if ok && !s.newest {
			return name, nil
		}
		if ok && (found == "" || info.Modified.After(best.Modified)) {
			found, best = name, info
		}
	}
	return found, nil
}

func (s *search) readable(name string) (primitives.FileInfo, bool) {
	info, err := primitives.StatFile(s.m, name, primitives.Readable)
	if err == nil && info.IsDir {
		err = syscall.EISDIR
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		s.failure = err
	}
	return info, err == nil
}

func locateFile(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	file, folders, predicate := a[0], a[1], a[3]
	if _, err := lisp.CheckString(file); err != nil {
		return lisp.Nil, err
	}
	suffixes, err := stringsOf(a[2])
	if err != nil {
		return lisp.Nil, err
	}
	s := search{m: m, suffixes: suffixes}
	if len(suffixes) == 0 {
		s.suffixes = []string{""}
	}
	if predicate.IsTrue() && predicate != lisp.T {
		s.accept = func(name string) (bool, error) { return satisfies(m, name, predicate) }
	}
	found, err := s.find(file, folders)
	if found == "" || err != nil {
		return lisp.Nil, err
	}
	return lisp.Str(found), nil
}

// satisfies applies a predicate of locate-file: a function, or a mode of access.
func satisfies(m *vm.Machine, name string, predicate lisp.Value) (bool, error) {
	if predicate.IsNatural() {
		info, err := primitives.StatFile(m, name, primitives.Access(predicate.Int()))
		return err == nil && !info.IsDir, nil
	}
	verdict, err := m.Call(predicate, lisp.Str(name))
	if err != nil || verdict.IsNil() || verdict == symDirOK {
		return verdict == symDirOK, err
	}
	isDir, err := m.CallPrimitive("file-directory-p", lisp.Str(name))
	return isDir.IsNil(), err
}

func stringsOf(list lisp.Value) ([]string, error) {
	var all []string
	for item := range list.Items {
		s, err := lisp.CheckString(item)
		if err != nil {
			return nil, err
		}
		all = append(all, s.String())
	}
	return all, nil
}

// loadSuffixes returns each suffix of a Lisp file with each of a compressed one.
func loadSuffixes(m *vm.Machine) (both, compressed []string, err error) {
	plain, err := stringsOf(m.Value(symLoadSuffixes))
	if err == nil {
		compressed, err = stringsOf(m.Value(symRepSuffixes))
	}
	for _, first := range plain {
		for _, second := range compressed {
			both = append(both, first+second)
		}
	}
	return both, compressed, err
}

func getLoadSuffixes(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	suffixes, _, err := loadSuffixes(m)
	var list lisp.ListBuilder
	for _, suffix := range suffixes {
		list.Add(lisp.Str(suffix))
	}
	return list.List(), err
}

// librarySearch returns the search that load makes for file.
func librarySearch(m *vm.Machine, file string, noSuffix, mustSuffix bool) (*search, error) {
	s := &search{m: m, suffixes: []string{""}, newest: m.Value(symLoadPreferNewer).IsTrue()}
	if noSuffix {
		return s, nil
	}
	suffixes, bare, err := loadSuffixes(m)
	if ext := path.Ext(file); !mustSuffix || strings.Contains(file, "/") || ext == ".el" || ext == ".elc" || isModule(file) {
		suffixes = append(suffixes, bare...)
	}
	s.suffixes = suffixes
	return s, err
}

func isModule(name string) bool {
	ext := path.Ext(name)
	return ext == ".so" || ext == ".dylib" || ext == ".dll"
}
