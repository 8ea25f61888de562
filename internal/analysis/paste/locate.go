package paste

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/analysis/survey"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Home says where a function is defined.
type Home struct {
	// File is the compiled file to load for it, if any.
	File string
	// Present says that a machine has it from its start, and Primitive that Emacs writes it in C.
	Present, Primitive bool
}

// Locate finds the functions of some frames in a setup's machine, or else in the first
// compiled file on its load path that defines each.
func Locate(setup *loader.Setup, frames []Frame) (map[string]Home, error) {
	m, err := setup.Machine(nil, nil)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	homes, missing := map[string]Home{}, map[string]bool{}
	for _, f := range frames {
		if def := m.Function(m.Intern(f.Function)); def.IsNil() || def.Car().Name() == "autoload" {
			missing[f.Function] = true
		} else {
			homes[f.Function] = Home{Present: true, Primitive: def.Is(lisp.KindSubr)}
		}
	}
	var files []string
	for folder := range m.Value(m.Intern("load-path")).Items {
		if folder.IsString() && len(missing) > 0 {
			files = append(files, compiledIn(folder.Str().String())...)
		}
	}
	i := 0
	for names := range survey.Map(files, func(file string) []string { return definedIn(file, missing) }) {
		for _, name := range names {
			if homes[name].File == "" {
				homes[name] = Home{File: files[i]}
			}
		}
		i++
	}
	return homes, nil
}

func compiledIn(folder string) (files []string) {
	entries, _ := os.ReadDir(folder) // A load path may name folders that are gone.
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		if strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".elc") {
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				files = append(files, name)
			}
		}
	}
	return files
}

// definedIn returns the wanted functions that a file defines. Only a file with a
// likely definition is read as Lisp.
func definedIn(name string, wanted map[string]bool) (found []string) {
	file, err := loader.OpenFile(name, nil)
	if err != nil {
		return nil
	}
	likely := false
	for function := range wanted {
		likely = likely || bytes.Contains(file.Data, []byte("'"+function+" ")) || bytes.Contains(file.Data, []byte("defalias "+function+" "))
	}
	if !likely {
		return nil
	}
	for _, f := range file.Scan().Functions {
		if name := f.Symbol.Name(); f.Symbol.IsTrue() && wanted[name] && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}
