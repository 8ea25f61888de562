package loader

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"elcdbg/vm/lisp"
)

// searchFolders is what goes before Emacs's own folders on the load path.
type searchFolders struct {
	given    []string
	file     string // the folder of the file to debug, or ""
	resolved string // the same, with symbolic links followed
	packages []string
}

func (s *Setup) findFolders() (f searchFolders, err error) {
	// Emacs takes a -L folder that does not exist, and so do we.
	for _, name := range s.options.LoadPath {
		f.given = append(f.given, s.absolute(name))
	}
	elpa := s.options.Elpa
	if s.file != "" {
		f.file = path.Dir(s.file)
		if resolved, err := filepath.EvalSymlinks(f.file); err == nil {
			f.resolved = filepath.ToSlash(resolved)
		}
		if before, _, ok := cutLast(f.file+"/", "/elpa/"); ok && elpa == "" {
			elpa = before + "/elpa"
		}
	}
	if elpa != "" {
		if f.packages, err = newestPackages(s.absolute(elpa)); err != nil {
			return f, fmt.Errorf("--elpa: %w", err)
		}
	}
	return f, nil
}

// Options returns the options that s was made with.
func (s *Setup) Options() Options { return s.options }

// Plain returns a setup whose machines have only Emacs's own folders on the load path.
func (s *Setup) Plain() *Setup {
	plain := *s
	plain.folders = searchFolders{}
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

func cutLast(s, separator string) (before, after string, found bool) {
	if i := strings.LastIndex(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):], true
	}
	return s, "", false
}

var (
	packageFolder = regexp.MustCompile(`^(.+?)(-[0-9][0-9.]*(?:[a-z]+[0-9.]*)?)?$`)
	versionNumber = regexp.MustCompile(`[0-9]+`)
)

// newestPackages returns the folder of each package under elpa. An upgrade may
// have left older versions beside it.
func newestPackages(elpa string) ([]string, error) {
	entries, err := os.ReadDir(elpa)
	if err != nil {
		return nil, err
	}
	var folders []string
	type choice struct {
		index   int
		version []int
	}
	chosen := map[string]choice{}
	for _, entry := range entries {
		folder := path.Join(elpa, entry.Name())
		parts := packageFolder.FindStringSubmatch(entry.Name())
		if info, err := os.Stat(folder); err != nil || !info.IsDir() || parts == nil || entry.Name()[0] == '.' {
			continue
		}
		name, version := parts[1], parseVersion(parts[2])
		if best, ok := chosen[name]; !ok {
			chosen[name], folders = choice{len(folders), version}, append(folders, folder)
		} else if slices.Compare(version, best.version) > 0 {
			chosen[name], folders[best.index] = choice{best.index, version}, folder
		}
	}
	return folders, nil
}

func parseVersion(text string) (version []int) {
	for _, digits := range versionNumber.FindAllString(text, -1) {
		n, _ := strconv.Atoi(digits)
		version = append(version, n)
	}
	return version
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
