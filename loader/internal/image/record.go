// Package image captures all that a fresh Emacs holds, keeps it in a cache, and
// lends it to a heap piece by piece as the pieces are touched.
package image

import (
	"encoding/binary"

	"elcdbg/vm/lisp"
)

// A kind says what a record stands for. The comments list its references and,
// after the semicolon, its text. writer.el uses the same letters.
type kind byte

const (
	kindSymbol      kind = 'S' // flags function plist [value, or base of an alias]; name
	kindLateSymbol  kind = 'y' // ; name (it was not interned at start)
	kindUninterned  kind = 'u' // function plist [value]; name
	kindCons        kind = 'c' // car cdr
	kindUnibyte     kind = 's' // {start end plist}; bytes
	kindMultibyte   kind = 'm' // {start end plist}; characters
	kindVector      kind = 'v' // {slot}
	kindRecord      kind = 'r' // {slot}
	kindFunc        kind = 'f' // {slot}
	kindSubr        kind = 'P' // min max interactive object-file; name
	kindHashTable   kind = 'h' // test weakness size {key value}
	kindCharTable   kind = 'C' // subtype parent default count {extra} {from to value}
	kindObarray     kind = 'o' // buckets {symbol}; negated unless it is a vector
	kindMainObarray kind = 'O' // buckets
	kindPrinted     kind = 'p' // ; read syntax
	kindOpaque      kind = 'x' // type [details]; name
	kindNative      kind = 'N' // min max interactive unit doc; name (only in a capture as it is written)
	kindRoots       kind = 'R' // see below
)

// fixedRefs is how many references a record of each kind has at least.
var fixedRefs = map[kind]int{
	kindSymbol: 3, kindLateSymbol: 0, kindUninterned: 2, kindCons: 2, kindUnibyte: 0,
	kindMultibyte: 0, kindVector: 0, kindRecord: 1, kindFunc: 3, kindSubr: 4,
	kindHashTable: 3, kindCharTable: 4, kindObarray: 1, kindMainObarray: 1,
	kindPrinted: 0, kindOpaque: 1, kindNative: 5, kindRoots: rootCount,
}

// The references of the last record. The late symbols follow them.
const (
	rootMajor     = iota // emacs-major-version
	rootRelease          // emacs-version
	rootBuffers          // see Buffer
	rootWitnesses        // a vector of file names
	rootFacts            // a vector of names and values
	rootCount
)

// flagBits gives the meaning of each bit, lowest first, of a symbol's flags.
var flagBits = [...]lisp.Flags{
	lisp.Special, lisp.Aliased, lisp.Constant, lisp.AutoLocal, lisp.AlwaysLocal | lisp.PerBuffer | lisp.AutoLocal,
	lisp.IntegerOnly, lisp.BooleanOnly, lisp.Watched, lisp.BuiltIn, lisp.PerBuffer,
}

// A ref is 2N+1 for the fixnum N, and 2N for record number N.
type ref int64

func (r ref) isFixnum() bool { return r&1 != 0 }

// number returns the fixnum, or the number of the record.
func (r ref) number() int { return int(r >> 1) }

// A record describes one object.
type record struct {
	kind kind
	refs []ref
	text []byte
}

// appendTo packs r as its kind, the count of references, each of them, and the text.
func (r record) appendTo(data []byte) []byte {
	data = binary.AppendUvarint(append(data, byte(r.kind)), uint64(len(r.refs)))
	for _, ref := range r.refs {
		data = binary.AppendVarint(data, int64(ref))
	}
	return append(data, r.text...)
}

// unpack is the inverse of appendTo. It reuses the room of r.refs.
func (r *record) unpack(data []byte) {
	count, size := binary.Uvarint(data[1:])
	r.kind, r.refs, data = kind(data[0]), r.refs[:0], data[1+size:]
	for range count {
		n, size := binary.Varint(data)
		r.refs, data = append(r.refs, ref(n)), data[size:]
	}
	r.text = data
}
