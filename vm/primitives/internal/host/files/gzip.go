package files

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"syscall"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files/overlay"
)

var (
	symCompressionHandler = lisp.Known("jka-compr-handler")
	symCompressionInhibit = lisp.Known("jka-compr-inhibit")

	gzipSuffix = regexp.MustCompile(`\.(?:t?gz|svgz)(?:~|\.~[^/]*~)?$`)
)

// contentHandler is Handler for reading and writing. Emacs's handler for
// compressed files would run gzip, so that work is done here instead.
func contentHandler(m *vm.Machine, name, operation lisp.Value) (handler lisp.Value, gzipped bool, err error) {
	handler, err = Handler(m, name, operation)
	if handler == symCompressionHandler && gzipSuffix.MatchString(goName(name)) {
		return lisp.Nil, m.Value(symCompressionInhibit).IsNil(), err
	}
	return handler, false, err
}

// uncompressedName is the name that decides the coding of a compressed file.
func uncompressedName(name lisp.Value) lisp.Value {
	return nameLike(gzipSuffix.ReplaceAllString(goName(name), ""), name)
}

// readGzipped is ReadFile for the data inside a file. Like Emacs, it takes a file
// that is not compressed after all as it is.
func readGzipped(f *overlay.FS, name string, start, end int64) ([]byte, error) {
	data, err := f.ReadFile(name, 0, -1)
	if err != nil {
		return nil, err
	}
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if data, err = io.ReadAll(io.LimitReader(r, overlay.MaxSize+1)); err != nil {
			return nil, err
		}
	}
	if len(data) > overlay.MaxSize {
		return nil, syscall.EFBIG
	}
	if end < 0 || end > int64(len(data)) {
		end = int64(len(data))
	}
	return data[min(start, end):end], nil
}

func compress(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a bytes.Buffer does not fail
	_ = w.Close()
	return out.Bytes()
}
