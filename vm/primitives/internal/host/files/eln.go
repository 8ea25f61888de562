package files

import (
	"crypto/md5" //nolint:gosec // Emacs names .eln files by it.
	"fmt"
	"path"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// The machine makes no native code, but package.el asks for the names of what to delete.
var elnPrimitives = []vm.Primitive{
	script.Def("comp-el-to-eln-rel-filename", 1, 1, elnName),
	script.Def("comp-el-to-eln-filename", 1, 2, elnFile),
}

// elnName joins a source's base name, and hashes of its true name and of its content.
func elnName(r *script.Run, a []lisp.Value) lisp.Value {
	file := r.Lisp("file-truename", r.Prim("expand-file-name", a[0]))
	if r.Prim("file-exists-p", file).IsNil() {
		return r.Raise("file-missing", file)
	}
	name := goName(file)
	if !lisp.IsASCII([]byte(name)) || !strings.HasSuffix(name, ".el") ||
		r.Lisp("file-in-directory-p", file, r.Prim("expand-file-name", lisp.Str("../lisp"), r.Var("data-directory"))).IsTrue() {
		return r.Fail(vm.Unsupported("comp-el-to-eln-rel-filename", "but for a plain .el outside Emacs's library, with an ASCII name"))
	}
	content, err := FS(r.Machine).ReadFile(name, 0, -1)
	r.Fail(Error(r.Machine, "Opening source file", err, file))
	return lisp.Str(fmt.Sprintf("%s-%.4x-%.4x.eln", strings.TrimSuffix(path.Base(name), ".el"), md5.Sum([]byte(name)), md5.Sum(content))) //nolint:gosec
}

func elnFile(r *script.Run, a []lisp.Value) lisp.Value {
	name, folder := elnName(r, a), a[1]
	for candidate := range r.Var("native-comp-eln-load-path").Items {
		if folder.IsNil() && (r.Prim("file-exists-p", candidate).IsNil() || r.Prim("file-writable-p", candidate).IsTrue()) {
			folder = candidate
		}
	}
	if folder.IsNil() {
		return r.Errorf("Cannot find suitable directory for output in `native-comp-eln-load-path'.")
	}
	folder = r.Prim("expand-file-name", folder, r.Var("invocation-directory"))
	return r.Prim("expand-file-name", name, r.Prim("expand-file-name", r.Var("comp-native-version-dir"), folder))
}
