package packages

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A layout is a way of keeping packages. Its pattern matches the start of the name of a
// folder that is kept so, and find gets the pattern's groups.
type layout struct {
	pattern *regexp.Regexp
	find    func(groups []string) []Package
}

// layouts are tried in order.
var layouts = []layout{
	// Nix: each package has a prefix of its own, which lists those that it needs.
	{regexp.MustCompile(`^(.*/store/[0-9a-z]{32}-[^/]+)/share/emacs/site-lisp/`), func(g []string) []Package { return inStore(g[1]) }},
	// straight.el, and Doom, which has a build for each release of Emacs.
	{regexp.MustCompile(`^(.*/straight/build[^/]*)/`), func(g []string) []Package { return under(g[1]) }},
	{regexp.MustCompile(`^(.*/straight)/repos/`), func(g []string) []Package { return under(latest(g[1], "build")) }},
	{regexp.MustCompile(`^(.*/elpaca)/(?:builds|repos|sources)/`), func(g []string) []Package { return under(g[1] + "/builds") }},
	// Spacemacs has folders for the release of Emacs, and for its own branch.
	{regexp.MustCompile(`^(.*/elpa/(?:[0-9][0-9.]*/)?(?:develop|master))/`), func(g []string) []Package { return under(g[1]) }},
	{regexp.MustCompile(`^(.*/elpa/[0-9]+\.[0-9.]+)/`), func(g []string) []Package { return under(g[1]) }},
	// package.el, and Debian, which keeps the sources beside what it compiles.
	{regexp.MustCompile(`^(.*/elpa)(?:-src)?/`), func(g []string) []Package { return under(g[1]) }},
	// Guix's profiles, and Debian's older packages.
	{regexp.MustCompile(`^(.*/emacs/(?:[0-9.]+/)?site-lisp)/`), func(g []string) []Package { return inSiteLisp(g[1]) }},
}

// Beside returns the packages that are installed with the one that a folder belongs to.
func Beside(folder string) []Package {
	for _, l := range layouts {
		if groups := l.pattern.FindStringSubmatch(folder + "/"); groups != nil {
			if found := l.find(groups); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// under is Under for a folder that need not exist.
func under(root string) []Package {
	found, _ := Under(root)
	return found
}

// latest returns the folder in parent, of those with a prefix, that was changed last.
func latest(parent, prefix string) (chosen string) {
	entries, _ := os.ReadDir(parent) // With none, nothing is chosen.
	var changed time.Time
	for _, entry := range entries {
		name := path.Join(parent, entry.Name())
		if info, err := os.Stat(name); err == nil && info.IsDir() && strings.HasPrefix(entry.Name(), prefix) && info.ModTime().After(changed) {
			chosen, changed = name, info.ModTime()
		}
	}
	return chosen
}

func inSiteLisp(root string) []Package {
	if !isFolder(root) {
		return nil
	}
	found := slices.DeleteFunc(under(root), func(p Package) bool { return p.name == "elpa" || p.name == "elpa-src" })
	itself := describe(root)
	itself.name = root
	return append(newest(append(found, under(root+"/elpa")...)), itself)
}

// inStore returns the packages under a prefix, and under all that it leads to.
func inStore(first string) (found []Package) {
	for i, prefixes := 0, []string{first}; i < len(prefixes); i++ {
		found = append(found, inSiteLisp(prefixes[i]+"/share/emacs/site-lisp")...)
		for _, list := range []string{"propagated-build-inputs", "propagated-user-env-packages"} {
			for needed := range strings.FieldsSeq(readSmall(prefixes[i] + "/nix-support/" + list)) {
				if !slices.Contains(prefixes, needed) {
					prefixes = append(prefixes, needed)
				}
			}
		}
	}
	return newest(found)
}
