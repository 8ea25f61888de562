// Package codecs holds the primitives for hashes, base64, zlib, JSON and libxml.
package codecs

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
)

// Family is the primitives for hashes, base64, zlib and JSON.
var Family = vm.Family{
	Name:  "codecs",
	Facts: libraryFacts,
	Primitives: slices.Concat(hashPrimitives, base64Primitives, jsonPrimitives, libraryPrimitives, []vm.Primitive{
		vm.Def("zlib-available-p", 0, 0, func(*vm.Machine, []lisp.Value) (lisp.Value, error) { return lisp.T, nil }),
		vm.Def("zlib-decompress-region", 2, 3, decompressRegion),
	}),
}

// maxInflated bounds what a few compressed bytes may grow to.
const maxInflated = 256 << 20

func decompressRegion(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	from, to, err := buffers.Region(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if m.Buffer().Multibyte() {
		return lisp.Nil, lisp.Errorf("This function can be called only in unibyte buffers")
	}
	source := bytes.NewReader(m.Buffer().Bytes(from, to))
	data, damage := inflate(source)
	result := lisp.T
	switch {
	case len(data) > maxInflated:
		return lisp.Nil, vm.Unsupported("zlib-decompress-region", "more than 256 MiB of data")
	case damage != nil && a[2].IsNil():
		return lisp.Nil, nil
	case damage != nil:
		result = lisp.Int(source.Len())
	}
	return result, buffers.Replace(m, from, to, lisp.NewString(data, false))
}

// inflate returns as much as it could decompress.
func inflate(source *bytes.Reader) ([]byte, error) {
	first, err := source.ReadByte()
	if err != nil {
		return nil, err
	}
	_ = source.UnreadByte() // one has just been read
	var r io.Reader
	if first == 0x1F {
		var member *gzip.Reader
		if member, err = gzip.NewReader(source); err == nil {
			member.Multistream(false)
		}
		r = member
	} else {
		r, err = zlib.NewReader(source)
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxInflated+1))
}
