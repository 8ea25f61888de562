package native

import (
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/loader"
)

// Match says how an .eln stands to a source. The better come later.
type Match int

// The matches.
const (
	NotFound Match = iota
	// ByName is for an .eln whose name has no hashes, or whose source is not there to hash.
	ByName
	// Stale is a source that has changed since.
	Stale
	// Moved is the same text in another place, for which Emacs will not load the .eln.
	Moved
	// Current is the very source.
	Current
)

// Origin is what an .eln was made from.
type Origin struct {
	Match Match
	// Source and Compiled are the .el and the .elc beside it. Either may be "".
	Source, Compiled string
	// Trampoline says that it has no source: Emacs made it for an advised primitive.
	Trampoline bool
	// Base is the source's name, less ".el".
	Base string
}

// OriginOf finds the source and the .elc of an .eln, by the hashes in its name.
func (f *Finder) OriginOf(eln *loader.Native) Origin {
	name := parseName(eln.Name)
	best := Origin{Base: name.base, Trampoline: strings.HasPrefix(name.base, "subr--trampoline-")}
	if best.Trampoline || eln.Name == "-" {
		return best
	}
	lisp := f.libraryOf(eln)
	for stem := range f.stems(eln.Name, name, lisp) {
		o := Origin{Base: name.base, Source: sourceOf(stem), Compiled: firstFile(stem+".elc", stem+".elc.gz")}
		if o.Source == "" && o.Compiled == "" {
			continue
		}
		inPlace := name.isAt(trueName(stem), lisp)
		switch same := o.Source != "" && contentHash(o.Source) == name.content; {
		case name.path == "", inPlace && o.Source == "":
			o.Match = ByName
		case inPlace && same:
			o.Match = Current
		case inPlace:
			o.Match = Stale
		case same:
			o.Match = Moved
		default:
			continue
		}
		// A package's source may be in one folder, and a link to it beside the .elc in another.
		if o.rank() > best.rank() {
			best = o
		}
		if inPlace && best.Compiled != "" {
			break
		}
	}
	return best
}

// rank puts a source that is where the .eln was made before a copy of it.
func (o Origin) rank() int {
	rank := 2 * slices.Index([]Match{NotFound, Moved, ByName, Stale, Current}, o.Match)
	if o.Compiled != "" {
		rank++
	}
	return rank
}

// libraryOf returns the folder of the library of the Emacs that made an .eln, or "".
func (f *Finder) libraryOf(eln *loader.Native) string {
	if h := f.Host(); h != nil && h.ABI == eln.ABI {
		return h.lisp
	}
	// Another Emacs has PREFIX/LIB/emacs/VERSION/native-lisp and PREFIX/share/emacs/VERSION/lisp.
	for folder := range ancestors(eln.Name) {
		if lisp, err := filepath.EvalSymlinks(filepath.Join(folder, "share", "emacs", eln.Release, "lisp")); err == nil && eln.Release != "" {
			return lisp
		}
	}
	return ""
}

func ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		path, _ := filepath.Abs(path)
		for ; path != filepath.Dir(path) && yield(filepath.Dir(path)); path = filepath.Dir(path) {
		}
	}
}

// stems yields the names, less their suffix, that the source of an .eln may have,
// the cheapest to find first.
func (f *Finder) stems(eln string, name elnName, lisp string) iter.Seq[string] {
	folders, roots := []string{filepath.Dir(eln)}, []string(nil)
	if folders = append(slices.Clone(f.folders), folders...); name.path != "" {
		folders, roots = append(folders, "."), append(slices.Clone(f.folders), lisp)
		for folder := range ancestors(eln) {
			if filepath.Base(folder) == "eln-cache" {
				roots = append(roots, filepath.Dir(folder))
			}
		}
		if h := f.Host(); h != nil {
			folders = append(folders, h.loadPath...)
			roots = append(roots, h.home, filepath.Join(h.lisp, "..", "..", "site-lisp"))
		}
	}
	return func(yield func(string) bool) {
		for _, folder := range folders {
			if !yield(filepath.Join(folder, name.base)) {
				return
			}
		}
		for _, root := range roots {
			for _, stem := range f.tree(root)[name.base] {
				if !yield(stem) {
					return
				}
			}
		}
	}
}

// maxEntries bounds the search under one folder.
const maxEntries = 200_000

// tree returns the stems of the Lisp files under a folder, by their base.
func (f *Finder) tree(root string) map[string][]string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.trees[root] != nil || root == "" {
		return f.trees[root]
	}
	stems, left := map[string][]string{}, maxEntries
	// The separator makes the walk enter a root that is a link to a folder.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if left--; left < 0 {
			return filepath.SkipAll
		} else if err != nil {
			return nil //nolint:nilerr // the source may be in the next folder
		} else if entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		plain := strings.TrimSuffix(path, ".gz")
		if suffix := filepath.Ext(plain); suffix == ".el" || suffix == ".elc" {
			stem := strings.TrimSuffix(plain, suffix)
			if known := stems[filepath.Base(stem)]; len(known) == 0 || known[len(known)-1] != stem {
				stems[filepath.Base(stem)] = append(known, stem)
			}
		}
		return nil
	})
	f.trees[root] = stems
	return stems
}

// Substitute returns the .elc that stands for an .eln where code is to be run,
// with a line that tells the user so. The error says what is missing.
func (f *Finder) Substitute(eln *loader.Native) (elc, notice string, err error) {
	o := f.OriginOf(eln)
	lead := eln.Name + " is machine code, "
	switch {
	case o.Trampoline:
		return "", "", fmt.Errorf("%sand has no .elc: Emacs made it to redirect calls of an advised primitive", lead)
	case o.Match == NotFound:
		return "", "", fmt.Errorf("%sso its .elc is needed, but neither that nor the source %s.el was found; name their folder with -L DIR", lead, o.Base)
	case o.Compiled == "":
		return "", "", fmt.Errorf("%sso its .elc is needed, but there is none beside %s; give that source as FILE to have it compiled", lead, o.Source)
	}
	notice = fmt.Sprintf("%sso the byte-code in %s is used instead", lead, o.Compiled)
	switch o.Match {
	case Stale:
		notice += "; the source has changed since the .eln was made, so the two may differ"
	case ByName:
		notice += "; only the names show that they belong together"
	}
	return o.Compiled, notice, nil
}
