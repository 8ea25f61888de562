package files

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/system"
)

var namePrimitives = []vm.Primitive{
	vm.Def("find-file-name-handler", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return Handler(m, a[0], a[1])
	}),
	vm.Def("expand-file-name", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return Expand(m, a[0], a[1])
	}),
	onName("file-name-directory", func(_ *vm.Machine, name string) (string, bool) {
		return directory(name), strings.Contains(name, "/")
	}),
	onName("file-name-nondirectory", always(nondirectory)),
	onName("file-name-as-directory", always(asDirectory)),
	onName("unhandled-file-name-directory", always(asDirectory)),
	onName("directory-file-name", always(asFile)),
	onName("substitute-in-file-name", func(m *vm.Machine, name string) (string, bool) {
		return afterRestart(m, substitute(m, afterRestart(m, name))), true
	}),
	vm.Def("directory-name-p", 1, 1, namePredicate(func(_ *vm.Machine, name string) bool {
		return strings.HasSuffix(name, "/")
	})),
	vm.Def("file-name-absolute-p", 1, 1, namePredicate(isAbsolute)),
	vm.Def("file-name-concat", 1, lisp.Many, fileNameConcat),
	vm.Def("make-temp-name", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return makeTempFile(m, []lisp.Value{a[0], lisp.Int(0), lisp.Str(""), lisp.Nil})
	}),
	vm.Def("car-less-than-car", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		for _, list := range a {
			if !list.IsList() {
				return lisp.Nil, lisp.NotList(list)
			}
		}
		return m.CallPrimitive("<", a[0].Car(), a[1].Car())
	}),
}

var (
	symDefaultDirectory = lisp.Known("default-directory")
	symExpandFileName   = lisp.Known("expand-file-name")
	symFilenamep        = lisp.Known("filenamep")
)

func always(f func(string) string) func(*vm.Machine, string) (string, bool) {
	return func(_ *vm.Machine, name string) (string, bool) { return f(name), true }
}

func namePredicate(test func(m *vm.Machine, name string) bool) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := lisp.CheckString(a[0])
		return lisp.Bool(err == nil && test(m, s.String())), err
	}
}

// nameLike returns a name that was made from some strings. It is multibyte if one
// of them is, unless an earlier one holds bytes that are not ASCII.
func nameLike(name string, sources ...lisp.Value) lisp.Value {
	for _, source := range sources {
		switch s := source.Str(); {
		case s == nil:
		case s.Multibyte():
			return lisp.NewString(lisp.AppendDecoded(nil, []byte(name)), true).Value()
		case !lisp.IsASCII(s.Bytes()):
			return lisp.NewString([]byte(name), false).Value()
		}
	}
	return lisp.Str(name)
}

func directory(name string) string    { return name[:strings.LastIndexByte(name, '/')+1] }
func nondirectory(name string) string { return name[len(directory(name)):] }

func asDirectory(name string) string {
	return strings.TrimSuffix(cmp.Or(name, "."), "/") + "/"
}

func asFile(name string) string {
	if name == "" || name == "//" {
		return name
	}
	return cmp.Or(strings.TrimRight(name, "/"), "/")
}

func isRooted(name string) bool { return strings.HasPrefix(name, "/") || filepath.IsAbs(name) }

func isAbsolute(m *vm.Machine, name string) bool { return isRooted(expandHome(m, name)) }

// expandHome replaces ~ or ~USER at the start of a name, if there is such a user.
func expandHome(m *vm.Machine, name string) string {
	if !strings.HasPrefix(name, "~") {
		return name
	}
	first, _, _ := strings.Cut(name, "/")
	home, ok := system.Home(m, first[1:])
	if !ok {
		return name
	}
	return asFile(filepath.ToSlash(home)) + name[len(first):]
}

// Expand is expand-file-name.
func Expand(m *vm.Machine, name, folder lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(name)
	if err != nil {
		return lisp.Nil, err
	}
	if strings.Contains(s.String(), "\x00") {
		return lisp.Nil, lisp.WrongType(symFilenamep, name)
	}
	if v, done, err := delegateExpansion(m, name, folder, name); done {
		return v, err
	}
	if folder, err = baseFolder(m, folder); err != nil {
		return lisp.Nil, err
	}
	if v, done, err := delegateExpansion(m, name, folder, folder); done {
		return v, err
	}
	full := expandHome(m, s.String())
	if base := goName(folder); full == "" {
		full = asFile(base)
	} else if !isRooted(full) {
		full = asDirectory(base) + full
	}
	result := nameLike(canonical(full), folder)
	if !lisp.IsASCII(s.Bytes()) {
		result = nameLike(goName(result), name)
	}
	if goName(result) != s.String() { // else its handler has been looked for
		if v, done, err := delegateExpansion(m, result, folder, result); done {
			return v, err
		}
	}
	return result, nil
}

func delegateExpansion(m *vm.Machine, name, folder, owner lisp.Value) (lisp.Value, bool, error) {
	v, done, err := delegate(m, symExpandFileName, []lisp.Value{name, folder}, owner)
	if done && err == nil && !v.IsString() {
		err = lisp.Errorf("Invalid handler in `file-name-handler-alist'")
	}
	return v, done, err
}

// baseFolder returns the absolute folder that a relative name starts from.
func baseFolder(m *vm.Machine, folder lisp.Value) (lisp.Value, error) {
	current := m.Value(symDefaultDirectory)
	if folder.IsNil() {
		folder = current
	}
	switch {
	case !folder.IsString():
		return lisp.Str("/"), nil
	case isRooted(goName(folder)):
		return folder, nil
	case folder != current:
		return Expand(m, folder, lisp.Nil)
	}
	start, _ := vm.Constant(m, "working folder", "", os.Getwd) // if it is gone, the root serves
	return Expand(m, folder, lisp.Str(cmp.Or(filepath.ToSlash(start), "/")))
}

// canonical takes dots and doubled slashes out of an absolute name. Two slashes or
// ".." at the very start stay, for they mean something on some systems.
func canonical(name string) string {
	volume := filepath.VolumeName(name)
	name = filepath.ToSlash(name[len(volume):])
	var parts []string
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		parts = []string{""}
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == ".." && len(parts) > 0 {
			parts = parts[:len(parts)-1]
		} else if part != "" && part != "." {
			parts = append(parts, part)
		}
	}
	if strings.HasSuffix(name, "/") && len(parts) > 0 {
		parts = append(parts, "")
	}
	return volume + "/" + strings.Join(parts, "/")
}

// afterRestart drops all that comes before a // or a /~ in a name.
func afterRestart(m *vm.Machine, name string) string {
	for i := len(name) - 1; i > 0; i-- {
		if name[i-1] == '/' && isAbsolute(m, name[i:]) {
			return name[i:]
		}
	}
	return name
}

var variableReference = regexp.MustCompile(`\$(?:[\pL\pN_]+|\{[^{}]+\}|\$)`)

func substitute(m *vm.Machine, name string) string {
	return variableReference.ReplaceAllStringFunc(name, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if value, ok := system.Getenv(m, strings.Trim(reference, "${}")); ok {
			return value
		}
		return reference
	})
}

func fileNameConcat(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var joined []byte
	multibyte := false
	for _, part := range a {
		if part.IsNil() {
			continue
		}
		s, err := lisp.CheckString(part)
		if err != nil {
			return lisp.Nil, err
		}
		if s.Len() > 0 && len(joined) > 0 && joined[len(joined)-1] != '/' {
			joined = append(joined, '/')
		}
		joined, multibyte = append(joined, s.MultibyteBytes()...), multibyte || s.Multibyte()
	}
	if !multibyte {
		joined = lisp.AppendEncoded(nil, joined)
	}
	return lisp.NewString(joined, multibyte).Value(), nil
}

func randomLetters() (string, error) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	letters := make([]byte, 6)
	for i := range letters {
		letters[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(letters), nil
}
