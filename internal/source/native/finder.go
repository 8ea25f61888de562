package native

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Finder pairs files up. It asks Emacs and reads each folder at most once, when
// first needed, and serves several goroutines.
type Finder struct {
	host    func() (*Host, error)
	cached  func() map[string][]string // the host's .eln files in the order searched, by base
	folders []string                   // where the user says that sources are

	mutex sync.Mutex
	trees map[string]map[string][]string // by root, then by base: the stems of Lisp files
	asked bool
}

// NewFinder returns a Finder for the Emacs that emacs.Find gives for choice. It
// looks for sources in the folders first.
func NewFinder(ctx context.Context, choice string, folders []string) *Finder {
	f := &Finder{folders: folders, trees: map[string]map[string][]string{}}
	f.host = sync.OnceValues(func() (*Host, error) {
		defer func() { f.asked = true }()
		return askHost(ctx, choice)
	})
	f.cached = sync.OnceValue(f.listCaches)
	return f
}

// Host returns the user's Emacs, or nil if there is none or it did not answer.
func (f *Finder) Host() *Host {
	h, _ := f.host()
	return h
}

// Err returns why Emacs did not answer, if it was asked. Call it when all else is done.
func (f *Finder) Err() (err error) {
	if f.asked {
		_, err = f.host()
	}
	return err
}

func (f *Finder) listCaches() map[string][]string {
	files := map[string][]string{}
	h := f.Host()
	if h == nil || h.caches == nil {
		return files
	}
	for _, folder := range append(slices.Clone(h.caches), filepath.Join(h.caches[len(h.caches)-1], preloaded)) {
		entries, _ := os.ReadDir(folder) // A cache is made when it is first used.
		for _, entry := range entries {
			if name := parseName(entry.Name()); name.path != "" {
				files[name.base] = append(files[name.base], filepath.Join(folder, entry.Name()))
			}
		}
	}
	return files
}

// preloaded is the folder of the native code that Emacs starts with.
const preloaded = "preloaded"

// Twin is an .eln that was made from the source of an .elc.
type Twin struct {
	Path string
	// Ignored says why Emacs loads the .elc all the same, or is "".
	Ignored string
}

// TwinOf returns the .eln that Emacs would load in place of an .elc. Failing
// that, it returns one that Emacs passes over, or the zero Twin.
func (f *Finder) TwinOf(elc string) (twin Twin) {
	stem, isElc := strings.CutSuffix(strings.TrimSuffix(elc, ".gz"), ".elc")
	compiled, err := os.Stat(elc)
	if !isElc || err != nil {
		return twin
	}
	files := f.cached()
	name, source := trueName(stem), sourceOf(stem)
	content := sync.OnceValue(func() string { return contentHash(source) })
	for _, path := range files[strings.TrimSuffix(filepath.Base(name), ".el")] {
		n := parseName(path)
		native, err := os.Stat(path)
		if err != nil || !n.isAt(name, f.Host().lisp) {
			continue
		}
		var ignored string
		switch {
		case filepath.Base(filepath.Dir(path)) == preloaded:
			// Emacs starts with it, whatever has become of the other files.
		case source == "":
			ignored = "Emacs finds it through the source, which is missing"
		case n.content != content():
			ignored = "the source has changed since it was made"
		case strings.HasSuffix(elc, ".gz"):
			ignored = "the .elc is compressed"
		case native.ModTime().Before(compiled.ModTime()):
			ignored = "it is older than the .elc"
		}
		if ignored == "" {
			return Twin{Path: path}
		} else if twin.Path == "" || n.content == content() {
			twin = Twin{path, ignored}
		}
	}
	return twin
}
