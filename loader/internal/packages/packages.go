// Package packages finds the Emacs packages that are installed beside a file, in the
// layout of any of the usual package managers. It only reads names and NAME-pkg.el.
package packages

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Package is an installed package. Its names are absolute, with slashes.
type Package struct {
	Folder string
	// Autoloads is its file of those, without a suffix, or "".
	Autoloads string

	name    string
	version []int
}

// Under returns the newest version of each package in a folder. An upgrade may have left
// older ones beside it.
func Under(root string) ([]Package, error) {
	entries, err := os.ReadDir(root)
	var all []Package
	for _, entry := range entries {
		if folder := path.Join(root, entry.Name()); entry.Name()[0] != '.' && isFolder(folder) {
			all = append(all, describe(folder))
		}
	}
	return newest(all), err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// readSmall returns the text of a plain file of a modest size, or else nothing.
func readSmall(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	text, _ := os.ReadFile(name)
	return string(text)
}

func newest(all []Package) (chosen []Package) {
	index := map[string]int{}
	for _, p := range all {
		if i, seen := index[p.name]; !seen {
			index[p.name], chosen = len(chosen), append(chosen, p)
		} else if compare(p.version, chosen[i].version) > 0 {
			chosen[i] = p
		}
	}
	return chosen
}

var (
	folderName  = regexp.MustCompile(`(?s)^(.+?)(?:-([0-9][0-9.]*(?:[a-z]+[0-9.]*)?))?$`)
	description = regexp.MustCompile(`\(define-package\s+"([^"]+)"\s+"([^"]*)"`)
	versionPart = regexp.MustCompile(`[0-9]+|[a-z]+`)
)

// describe takes a package's name and version from its NAME-pkg.el, or else from its folder.
func describe(folder string) Package {
	parts := folderName.FindStringSubmatch(path.Base(folder))
	entries, _ := os.ReadDir(folder) // One that cannot be read has no autoloads either.
	var autoloads []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), "c")
		if strings.HasSuffix(name, "-autoloads.el") {
			autoloads = append(autoloads, strings.TrimSuffix(name, ".el"))
		} else if strings.HasSuffix(entry.Name(), "-pkg.el") {
			if said := description.FindStringSubmatch(readSmall(path.Join(folder, entry.Name()))); said != nil && said[1]+"-pkg.el" == entry.Name() {
				parts = said
			}
		}
	}
	p := Package{Folder: folder, name: parts[1], version: parseVersion(parts[2])}
	if len(autoloads) > 0 {
		p.Autoloads = path.Join(folder, autoloads[max(0, slices.Index(autoloads, p.name+"-autoloads"))])
	}
	return p
}

// parseVersion gives the words for a release that is yet to come as negative numbers.
func parseVersion(text string) (version []int) {
	for _, part := range versionPart.FindAllString(strings.ToLower(text), -1) {
		n, err := strconv.Atoi(part)
		if err != nil {
			n = cmp.Or(map[string]int{"pre": -1, "rc": -1, "beta": -2, "alpha": -3}[part], -4)
		}
		version = append(version, n)
	}
	return version
}

func compare(a, b []int) int {
	zeros := make([]int, len(a)+len(b))
	return slices.Compare(slices.Concat(a, zeros)[:len(zeros)], slices.Concat(b, zeros)[:len(zeros)])
}
