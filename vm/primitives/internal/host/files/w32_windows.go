package files

import (
	"golang.org/x/sys/windows"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/consult"
)

// These are what Emacs's library calls on Windows, when it loads and when it visits a file.
var platformPrimitives = []vm.Primitive{
	otherName("w32-long-file-name", windows.GetLongPathName),
	otherName("w32-short-file-name", windows.GetShortPathName),
	consult.Def("w32-application-type", 1, 1),
	consult.Def("w32-get-codepage-charset", 1, 1),
	consult.Def("w32-get-console-codepage", 0, 0),
	consult.Def("w32-get-console-output-codepage", 0, 0),
	consult.Def("w32-get-current-locale-id", 0, 0),
	consult.Def("w32-get-default-locale-id", 0, 1),
	consult.Def("w32-get-locale-info", 1, 2),
	consult.Def("w32-get-valid-codepages", 0, 0),
	consult.Def("w32-get-valid-locale-ids", 0, 0),
	consult.Def("w32-has-winsock", 0, 1),
	consult.Def("w32-read-registry", 3, 3),
}

// otherName defines a primitive that gives another name of a file, or nil if there is no such file.
func otherName(primitive string, convert func(name, other *uint16, room uint32) (uint32, error)) vm.Primitive {
	return vm.Def(primitive, 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		name, err := Expand(m, a[0], lisp.Nil)
		if err != nil || FS(m).Access(goName(name), 0) != nil {
			return lisp.Nil, err
		}
		other, err := vm.Take(m, primitive, goName(name), func() (string, error) {
			room := make([]uint16, windows.MAX_LONG_PATH)
			given, err := windows.UTF16PtrFromString(goName(name))
			if err == nil {
				_, err = convert(given, &room[0], uint32(len(room)))
			}
			return windows.UTF16ToString(room), err
		})
		if err != nil {
			return name, nil //nolint:nilerr // A file that is in memory has one name.
		}
		return lisp.Str(platform(m).Normal(other)), nil
	})
}
