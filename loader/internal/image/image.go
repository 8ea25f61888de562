package image

import (
	"strings"

	"elcdbg/vm/lisp"
)

// Image is all that a fresh Emacs holds. It never changes, so one serves any
// number of heaps.
type Image struct {
	index, records []byte
	stamp          string

	// The interned symbols, which are the first records.
	names   []string
	symbols []symbol

	roots []ref
	facts map[string]ref
}

type symbol struct {
	cells [3]ref // by lisp.Cell
	flags lisp.Flags
	bound bool
}

// Version returns the major version of the Emacs.
func (img *Image) Version() int { return img.roots[rootMajor].number() }

// Release returns its full version, such as "30.2".
func (img *Image) Release() string { return string(img.record(img.roots[rootRelease]).text) }

// Primitives returns the names of the functions that it has in C, each with the
// name of its source file, if known, less the suffix.
func (img *Image) Primitives() map[string]string {
	sources := map[string]string{}
	for i := len(img.symbols); i < img.len(); i++ {
		if kind(img.packed(i)[0]) == kindSubr {
			r := img.record(ref(2 * i))
			sources[string(r.text)] = strings.TrimSuffix(string(img.record(r.refs[3]).text), ".o")
		}
	}
	return sources
}

func (img *Image) len() int { return len(img.index)/wordSize - 1 }

func (img *Image) offset(i int) int { return int(order.Uint32(img.index[i*wordSize:])) }

func (img *Image) packed(i int) []byte { return img.records[img.offset(i):img.offset(i+1)] }

func (img *Image) record(at ref) (r record) {
	r.unpack(img.packed(at.number()))
	return r
}

// readTables unpacks what every heap needs at its start.
func (img *Image) readTables() {
	count := 0
	for kind(img.packed(count)[0]) == kindSymbol {
		count++
	}
	img.names, img.symbols = make([]string, count), make([]symbol, count)
	text := string(img.records[:img.offset(count)]) // One copy holds every name.
	var r record
	for i := range count {
		r.unpack(img.packed(i))
		end := img.offset(i + 1)
		img.names[i], img.symbols[i] = text[end-len(r.text):end], symbolOf(r.refs)
	}

	img.roots = img.record(ref(2 * (img.len() - 1))).refs
	img.facts = map[string]ref{}
	for facts := img.record(img.roots[rootFacts]).refs; len(facts) >= 2; facts = facts[2:] {
		img.facts[string(img.record(facts[0]).text)] = facts[1]
	}
}

func symbolOf(refs []ref) (s symbol) {
	for bits, i := refs[0].number(), 0; bits != 0; bits, i = bits>>1, i+1 {
		if bits&1 != 0 {
			s.flags |= flagBits[i]
		}
	}
	s.cells[lisp.FunctionCell], s.cells[lisp.PlistCell] = refs[1], refs[2]
	if s.bound = len(refs) > 3; s.bound {
		s.cells[lisp.ValueCell] = refs[3]
	}
	return s
}
