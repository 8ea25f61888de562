package files

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"elcdbg/internal/base/pathname"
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
	onName("file-name-directory", func(m *vm.Machine, name string) (string, bool) {
		folder := platform(m).Directory(name)
		return folder, folder != ""
	}),
	onName("file-name-nondirectory", always(pathname.Platform.Nondirectory)),
	onName("file-name-as-directory", always(pathname.Platform.AsDirectory)),
	onName("unhandled-file-name-directory", always(pathname.Platform.AsDirectory)),
	onName("directory-file-name", always(pathname.Platform.AsFile)),
	onName("substitute-in-file-name", func(m *vm.Machine, name string) (string, bool) {
		return afterRestart(m, substitute(m, afterRestart(m, name))), true
	}),
	vm.Def("directory-name-p", 1, 1, namePredicate(func(m *vm.Machine, name string) bool { return platform(m).IsDirectory(name) })),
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

var (
	symFirstDirectory = lisp.Known("command-line-default-directory")

	platforms = vm.NewState(func(*vm.Machine) *pathname.Platform { return new(pathname.Platform) })
)

func platform(m *vm.Machine) pathname.Platform { return *platforms.Of(m) }

// choosePlatform goes by the folder in which the run began, which a saved run brings along.
func choosePlatform(m *vm.Machine) error {
	if folder := m.Value(symFirstDirectory); folder.IsString() {
		platforms.Of(m).Drives = pathname.Of(goName(folder)).Drives || strings.HasPrefix(goName(folder), "//")
	}
	return nil
}

func always(f func(pathname.Platform, string) string) func(*vm.Machine, string) (string, bool) {
	return func(m *vm.Machine, name string) (string, bool) { return f(platform(m), name), true }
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

// These take names that have been expanded, which show their platform.
func directory(name string) string    { return pathname.Of(name).Directory(name) }
func nondirectory(name string) string { return pathname.Of(name).Nondirectory(name) }
func asDirectory(name string) string  { return pathname.Of(name).AsDirectory(name) }
func asFile(name string) string       { return pathname.Of(name).AsFile(name) }

func isAbsolute(m *vm.Machine, name string) bool { return IsAbsolute(m, expandHome(m, name)) }

// expandHome replaces ~ or ~USER at the start of a name, if there is such a user.
func expandHome(m *vm.Machine, name string) string {
	if !strings.HasPrefix(name, "~") {
		return name
	}
	first, _, _ := strings.Cut(platform(m).Normal(name), "/")
	home, ok := system.Home(m, first[1:])
	if !ok {
		return name
	}
	return platform(m).AsFile(home) + name[len(first):]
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
	result := nameLike(platform(m).Join(goName(folder), expandHome(m, s.String())), folder)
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
	case IsAbsolute(m, goName(folder)):
		return folder, nil
	case folder != current:
		return Expand(m, folder, lisp.Nil)
	}
	start, _ := vm.Constant(m, "working folder", "", os.Getwd) // if it is gone, the root serves
	return Expand(m, folder, lisp.Str(cmp.Or(filepath.ToSlash(start), "/")))
}

// afterRestart drops all that comes before a // or a /~ in a name.
func afterRestart(m *vm.Machine, name string) string {
	p := platform(m)
	name = p.Normal(name)
	for i := len(name) - 1; i > 0; i-- {
		// On Windows, two slashes at the start name a server.
		if name[i-1] == '/' && isAbsolute(m, name[i:]) && (!p.Drives || i > 1 || name[i] != '/') {
			return p.Normal(name[i:])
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

func fileNameConcat(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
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
		if s.Len() > 0 && len(joined) > 0 && !platform(m).IsDirectory(string(joined)) {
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
