package files

import (
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var folderPrimitives = []vm.Primitive{
	onFile("directory-files", 1, 5, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return listFolder(m, a[0], a[1], a[2], a[4], func(shown, _ lisp.Value) (lisp.Value, error) { return shown, nil })
	}),
	onFile("directory-files-and-attributes", 1, 6, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return listFolder(m, a[0], a[1], a[2], a[5], func(shown, full lisp.Value) (lisp.Value, error) {
			list, err := attributes(m, full, a[4])
			return lisp.Cons(shown, list), err
		})
	}),
	vm.Def("file-name-completion", 2, 3, completing(lisp.Known("file-name-completion"), bestCompletion)),
	vm.Def("file-name-all-completions", 2, 2, completing(lisp.Known("file-name-all-completions"), allCompletions)),
}

var (
	symIgnoreCase        = lisp.Known("completion-ignore-case")
	symRegexpList        = lisp.Known("completion-regexp-list")
	symIgnoredExtensions = lisp.Known("completion-ignored-extensions")
)

func readFolder(m *vm.Machine, folder lisp.Value) ([]string, error) {
	names, err := FS(m).ReadDir(goName(folder))
	if err != nil {
		return nil, Error(m, "Opening directory", err, folder)
	}
	names = append(names, ".", "..")
	slices.Sort(names)
	return names, m.Spend(len(names))
}

// listFolder sorts even where Emacs need not, so that a run does not depend on the disk's order.
func listFolder(m *vm.Machine, folder, full, regexp, count lisp.Value, item func(shown, full lisp.Value) (lisp.Value, error)) (lisp.Value, error) {
	if _, err := lisp.CheckNatural(count); count.IsTrue() && err != nil {
		return lisp.Nil, err
	}
	names, err := readFolder(m, folder)
	if err != nil {
		return lisp.Nil, err
	}
	var items []lisp.Value
	for _, name := range names {
		if count == lisp.Int(len(items)) {
			break
		}
		shown, path := lisp.Str(name), nameLike(asDirectory(goName(folder))+name, folder)
		if regexp.IsTrue() {
			if at, err := match(m, regexp, shown, false); err != nil {
				return lisp.Nil, err
			} else if at < 0 {
				continue
			}
		}
		if full.IsTrue() {
			shown = path
		}
		v, err := item(shown, path)
		if err != nil {
			return lisp.Nil, err
		}
		items = append(items, v)
	}
	return lisp.List(items...), nil
}

// completing defines a primitive that chooses among the names in a folder that
// start with a prefix. The names of folders end in a slash.
func completing(operation lisp.Value, choose func(m *vm.Machine, a []lisp.Value, names []string) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
		a = slices.Clone(a)
		if a[1], err = Expand(m, a[1], lisp.Nil); err != nil {
			return lisp.Nil, err
		}
		if v, done, err := delegate(m, operation, a, a[1], a[0]); done {
			return v, err
		}
		names, err := readFolder(m, a[1])
		if err != nil {
			return lisp.Nil, err
		}
		var candidates []string
		for _, name := range names {
			if ok, err := completes(m, goName(a[0]), name); err != nil {
				return lisp.Nil, err
			} else if !ok {
				continue
			}
			if isFolder(FS(m), asDirectory(goName(a[1]))+name) {
				name += "/"
			}
			candidates = append(candidates, name)
		}
		return choose(m, a, candidates)
	}
}

func completes(m *vm.Machine, prefix, name string) (bool, error) {
	fold := m.Value(symIgnoreCase).IsTrue()
	if !strings.HasPrefix(name, prefix) && (!fold || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix))) {
		return false, nil
	}
	for regexp := range m.Value(symRegexpList).Items {
		if at, err := match(m, regexp, lisp.Str(name), fold); at < 0 {
			return false, err
		}
	}
	return true, nil
}

func allCompletions(_ *vm.Machine, _ []lisp.Value, names []string) (lisp.Value, error) {
	var list lisp.ListBuilder
	for _, name := range names {
		list.Add(lisp.Str(name))
	}
	return list.List(), nil
}

// bestCompletion passes over ignored names unless there are no others.
func bestCompletion(m *vm.Machine, a []lisp.Value, names []string) (lisp.Value, error) {
	prefix := goName(a[0])
	wanted := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		for extension := range m.Value(symIgnoredExtensions).Items {
			if extension.IsString() && strings.HasSuffix(name, goName(extension)) && len(asFile(name)) > len(prefix) {
				return true
			}
		}
		return name == "./" || name == "../"
	})
	if len(wanted) > 0 {
		names = wanted
	}
	list, _ := allCompletions(m, a, names)
	return m.With(func() (lisp.Value, error) {
		return m.CallPrimitive("try-completion", a[0], list, a[2])
	}, symDefaultDirectory, a[1], symRegexpList, lisp.Nil)
}
