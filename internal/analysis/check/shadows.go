package check

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/loader"
)

// notePackages adds the folders of the packages that are installed with a unit.
func (w *world) notePackages(options loader.Options, u *unit) {
	// Asked about a folder below, the loader names the unit's own only if that is a package's.
	below := filepath.Join(filepath.Dir(u.key), "-")
	options.File, options.Beside, options.LoadPath = nil, filepath.Join(below, "-"), nil
	folders, _ := options.Folders() // it was asked just before
	for _, folder := range folders {
		if folder = filepath.Clean(folder); folder != below && !w.isBundled(u.library) && !slices.Contains(w.packages, folder) {
			w.packages = append(w.packages, folder)
		}
	}
}

// copiesOf returns the files of a library's name on the load path, in its order. The
// unit's own folder counts as on it, unless it is beside packages and is none of theirs.
func (j *judge) copiesOf(name string) []string {
	if j.attached {
		return j.copiesIn(name, j.first)
	}
	own := []string{filepath.Dir(j.key)}
	if len(j.packages) > 0 || j.isBundled(j.library) {
		own = nil
	}
	return j.copiesIn(name, slices.Concat(j.first, own, j.packages, j.bundled))
}

func (w *world) copiesIn(name string, folders []string) (files []string) {
	for _, folder := range folders {
		if file := w.list(folder)[name]; file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// checkShadows reports the unit, and each library that it requires, if that hides another copy.
func (j *judge) checkShadows() {
	if copies := j.copiesOf(j.name); len(copies) > 1 && keyOf(copies[0]) == j.key {
		j.checkCopies(place{}, copies)
	}
	for _, x := range j.hard {
		if copies := j.copiesOf(x.name); len(copies) > 1 && j.units[j.libraries[keyOf(copies[0])]] == nil && !j.features[x.name] {
			j.checkCopies(x.place(outline.Named, 0), copies)
		}
	}
}

func (j *judge) checkCopies(at place, copies []string) {
	for _, hidden := range copies[1:] {
		if how, severity := j.compareCopies(copies[0], hidden); how != "" {
			j.report(at, shadowed, severity, "%s hides %s, %s. %s", shortName(copies[0]), shortName(hidden), how, unshadowCure(hidden)).because(keyOf(hidden))
			return
		}
	}
}

// compareCopies says how a hidden copy of a library differs from the first. That is ""
// if hiding it is harmless, as it is when a package brings a part of Emacs up to date.
func (w *world) compareCopies(first, hidden string) (how string, _ Severity) {
	a, b := textOfLibrary(first), textOfLibrary(hidden)
	if bytes.Equal(a, b) {
		return "", ""
	}
	w.readAll([]string{first})
	w.read([]string{hidden})
	mine, theirs := w.libraries[keyOf(first)], w.libraries[keyOf(hidden)]
	parts := w.viewOf(mine).loaded // a library may be a front for others
	shared := slices.ContainsFunc(theirs.offers, func(d *definition) bool {
		return slices.ContainsFunc(w.functions[d.name], func(other *definition) bool { return other.library != theirs && parts[other.library] })
	})
	switch old, newer := versionIn(a), versionIn(b); {
	case strings.HasSuffix(mine.name, "-autoloads"): // those are loaded by their full names
		return "", ""
	case !shared && len(theirs.offers) > 0:
		return "which is another library of that name", Warning.unless(!w.isBundled(theirs) && !w.isRequired(theirs.name))
	case old != "" && newer != "" && compareVersions(old, newer) < 0:
		return fmt.Sprintf("which is newer: version %s against %s", newer, old), Warning
	case old != "" && newer != "" && (old != newer || w.isBundled(theirs)):
		return "", ""
	case w.isBundled(theirs):
		return "which is a part of Emacs, and may be newer", Hint
	case writtenAt(hidden).After(writtenAt(first)):
		return "which is newer", Warning
	}
	return "which is not the same", Hint
}

// isRequired reports whether a file that is checked loads a library of some name.
func (w *world) isRequired(name string) bool {
	for l := range w.units {
		if slices.Contains(l.requires, name) {
			return true
		}
	}
	return false
}

func textOfLibrary(file string) []byte {
	if source := sourceOf(file); source != "" {
		file = source
	}
	if !isRegular(file) {
		return nil
	}
	text, _ := loader.ReadFile(file) // one that cannot be read has no version
	return text
}

var versionHeader = regexp.MustCompile(`(?m)^;+ *Version: *([0-9]+(?:\.[0-9]+)*)`)

func versionIn(source []byte) string {
	if match := versionHeader.FindSubmatch(source[:min(len(source), 4000)]); match != nil {
		return string(match[1])
	}
	return ""
}

func compareVersions(a, b string) int {
	numbers := func(version string) (list []int) {
		for part := range strings.SplitSeq(version+".0.0.0", ".") {
			n, _ := strconv.Atoi(part)
			list = append(list, n)
		}
		return list[:4]
	}
	return slices.Compare(numbers(a), numbers(b))
}

// shortName spells a file under the working folder from there.
func shortName(file string) string {
	if folder, err := os.Getwd(); err == nil {
		return strings.TrimPrefix(file, folder+string(filepath.Separator))
	}
	return file
}

func unshadowCure(hidden string) string {
	return fmt.Sprintf("Delete or rename the first, or put %s before it on the load path.", shortName(filepath.Dir(hidden)))
}

// hiderOf returns the library that the unit loads in the place of l, which may be nil, if there is one.
func (j *judge) hiderOf(l *library) *library {
	if l == nil {
		return nil
	}
	copies := j.copiesOf(l.name)
	if slices.IndexFunc(copies, func(file string) bool { return keyOf(file) == l.key }) > 0 {
		if first := j.libraries[keyOf(copies[0])]; j.reached[first] || j.compiling[first] {
			return first
		}
	}
	return nil
}

// hiddenBy returns a copy that l, which may be nil, hides, and whose definition of a name would suit.
func (j *judge) hiddenBy(l *library, suits func(*definition) bool, name string) *library {
	if l == nil {
		return nil
	}
	j.read(j.copiesOf(l.name))
	for _, d := range j.functions[name] {
		if j.hiderOf(d.library) == l && suits(d) {
			return d.library
		}
	}
	return nil
}

func (j *judge) aboutHider(hider, hidden *library) string {
	return fmt.Sprintf("%s hides %s, which has it as it is used here. %s", shortName(hider.file), shortName(hidden.file), unshadowCure(hidden.file))
}
