package files

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Access lists that say no more than a file's mode are supported. An Emacs that was
// built without them, or without SELinux, gives nil.
var aclPrimitives = []vm.Primitive{
	onFile("file-acl", 1, 1, fileACL),
	onFile("set-file-acl", 2, 2, setFileACL),
	onFile("file-selinux-context", 1, 1, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.List(lisp.Nil, lisp.Nil, lisp.Nil, lisp.Nil), withoutSELinux(m, "file-selinux-context")
	}),
	onFile("set-file-selinux-context", 2, 2, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, withoutSELinux(m, "set-file-selinux-context")
	}),
}

var symFeatures = lisp.Known("system-configuration-features")

func builtWith(m *vm.Machine, feature string) bool {
	features := m.Value(symFeatures)
	return features.IsString() && slices.Contains(strings.Fields(goName(features)), feature)
}

// withoutSELinux fails if Emacs would have contexts to tell of.
func withoutSELinux(m *vm.Machine, name string) error {
	if !builtWith(m, "LIBSELINUX") {
		return nil
	}
	if _, err := vm.Constant(m, "selinux", "", func() ([]byte, error) { return os.ReadFile("/sys/fs/selinux/enforce") }); err == nil {
		return vm.Unsupported(name, "")
	}
	return nil
}

func fileACL(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if !builtWith(m, "ACL") {
		return lisp.Nil, nil
	}
	info, ok, err := statIfThere(m, a[0], true)
	if !ok {
		return lisp.Nil, err
	}
	switch extended, possible := FS(m).HasACL(goName(a[0])); {
	case extended:
		return lisp.Nil, vm.Unsupported("file-acl", "an access list that says more than the mode")
	case !possible:
		return lisp.Nil, nil
	}
	letters := info.Mode.Perm().String()
	return lisp.Str(fmt.Sprintf("user::%s\ngroup::%s\nother::%s\n", letters[1:4], letters[4:7], letters[7:])), nil
}

var plainACL = regexp.MustCompile(`^user::([r-][w-][x-])\ngroup::([r-][w-][x-])\nother::([r-][w-][x-])\n?$`)

func setFileACL(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if !builtWith(m, "ACL") || !a[1].IsString() || !strings.Contains(goName(a[1]), ":") {
		return lisp.Nil, nil
	}
	parts := plainACL.FindStringSubmatch(goName(a[1]))
	if parts == nil {
		return lisp.Nil, vm.Unsupported("set-file-acl", "an access list that says more than a mode")
	}
	var mode fs.FileMode
	for _, letter := range strings.Join(parts[1:], "") {
		if mode <<= 1; letter != '-' {
			mode |= 1
		}
	}
	info, err := FS(m).Stat(goName(a[0]), true)
	if err == nil && info.Mode.Perm() != mode {
		err = FS(m).Chmod(goName(a[0]), true, modeOf(modeBits(info.Mode)&^0o777)|mode)
	}
	return lisp.T, Error(m, "Setting ACL", err, a[0])
}
