package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"elcdbg/loader"
)

var librarySuffixes = []string{".elc", ".elc.gz", ".el", ".el.gz"}

// Resolve returns the operands with the file that FILE stands for, and says so if that is
// another: the main file of a package's folder, or the library of that name.
func (f *Flags) Resolve(cmd *cobra.Command, args []string) (_ []string, err error) {
	if len(args) == 0 {
		return nil, nil
	}
	file := ""
	switch info, missing := os.Stat(args[0]); {
	case missing == nil && info.IsDir():
		file, err = mainFileOf(args[0])
	case errors.Is(missing, os.ErrNotExist) && args[0] != "-" && !strings.ContainsAny(args[0], `/\.`):
		file, err = f.findLibrary(cmd, args[0])
	}
	if file == "" {
		return args, err
	}
	f.Notify(cmd)(args[0] + " is " + file)
	return append([]string{file}, args[1:]...), nil
}

func libraryIn(name string, folders ...string) string {
	for _, folder := range folders {
		for _, suffix := range librarySuffixes {
			if info, err := os.Stat(filepath.Join(folder, name+suffix)); err == nil && info.Mode().IsRegular() {
				return filepath.Join(folder, name+suffix)
			}
		}
	}
	return ""
}

// mainFileOf returns the library that a folder is named for, or else that all others in it are.
func mainFileOf(folder string) (string, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	places := []string{folder, filepath.Join(folder, "lisp")}
	// A version, or ".el", may follow the name.
	for name := filepath.Base(absolute); name != ""; name = name[:max(0, strings.LastIndexAny(name, "-."))] {
		if file := libraryIn(name, places...); file != "" {
			return file, nil
		}
	}
	var names []string
	for _, place := range places {
		entries, _ := os.ReadDir(place) // One that cannot be read has no library.
		for _, entry := range entries {
			if name, _, _ := strings.Cut(entry.Name(), "."); name != "" && libraryIn(name, place) != "" {
				names = append(names, name)
			}
		}
	}
	if slices.Sort(names); len(names) > 0 && strings.HasPrefix(names[len(names)-1], names[0]) {
		return libraryIn(names[0], places...), nil
	}
	return "", fmt.Errorf("%s is a folder, and has no one main file; name a file in it", folder)
}

// findLibrary looks in the folders that are given, then among the user's packages, then on
// Emacs's own load path, and last among the system's packages. It returns "" for none.
func (f *Flags) findLibrary(cmd *cobra.Command, name string) (string, error) {
	folders, err := loader.Options{LoadPath: f.LoadPath, Elpa: f.Elpa}.Folders()
	if err != nil {
		return "", err
	}
	packagesIn := func(root string) []string {
		found, _ := loader.Options{Elpa: root}.Folders() // Most of these do not exist.
		return found
	}
	home, _ := os.UserHomeDir()
	for _, root := range []string{filepath.Join(home, ".emacs.d"), filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "emacs")} {
		for _, manager := range []string{"elpa", "straight/build", "elpaca/builds"} {
			folders = append(folders, packagesIn(filepath.Join(root, manager))...)
		}
	}
	if file := libraryIn(name, folders...); file != "" {
		return file, nil
	}
	setup, err := f.Setup(cmd, nil)
	if err != nil {
		return "", err
	}
	m, err := setup.Machine(nil, nil)
	if err != nil {
		return "", err
	}
	defer m.Close()
	for folder := range m.Value(m.Intern("load-path")).Items {
		if folder.IsString() {
			folders = append(folders, folder.Str().String())
		}
	}
	return libraryIn(name, append(folders, packagesIn("/usr/share/emacs/site-lisp/elpa")...)...), nil
}
