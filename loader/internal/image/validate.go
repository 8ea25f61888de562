package image

import (
	"fmt"
	"slices"

	"elcdbg/vm/lisp"
)

// validate holds a new image to all that the decoder takes for granted. From then
// on the checksum stands for it, so a start need check nothing.
func (img *Image) validate() error {
	last := img.len() - 1
	roots := img.record(ref(2 * last)).refs
	v := validator{Image: img, heap: lisp.NewHeap(roots[rootMajor].number())}
	// Two records of one name would be one symbol, which might be its own alias.
	for names := map[string]bool{}; v.is(ref(2*v.symbols), kindSymbol); v.symbols++ {
		name := string(v.record(ref(2 * v.symbols)).text)
		if names[name] {
			return fmt.Errorf("line %d: a second symbol of that name", v.symbols+1)
		}
		names[name] = true
	}
	if !v.soundRoots(roots) {
		return fmt.Errorf("line %d: not the roots", last+1)
	}
	var r record
	for i := range last {
		if r.unpack(img.packed(i)); !v.sound(r, i) {
			return fmt.Errorf("line %d: its parts do not fit its kind", i+1)
		}
	}
	return nil
}

type validator struct {
	*Image
	symbols int        // the number of interned ones
	heap    *lisp.Heap // for trying out read syntax
}

const (
	mostExtras       = 10      // of a char-table
	mostBuckets      = 1 << 20 // of an obarray
	mostAliasesInRow = 100
)

func (v validator) is(at ref, kinds ...kind) bool {
	return !at.isFixnum() && slices.Contains(kinds, kind(v.packed(at.number())[0]))
}

func (v validator) isString(at ref) bool { return v.is(at, kindUnibyte, kindMultibyte) }

func (v validator) isSymbol(at ref) bool { return v.is(at, kindSymbol, kindLateSymbol, kindUninterned) }

func (v validator) isNamed(at ref, names ...string) bool {
	return v.is(at, kindSymbol) && slices.Contains(names, string(v.record(at).text))
}

func (r ref) within(least, most int) bool {
	return r.isFixnum() && least <= r.number() && r.number() <= most
}

// inGroups reports whether refs divide into groups of a size, each of which is sound.
func inGroups(refs []ref, size int, sound func(group []ref) bool) bool {
	for ; len(refs) >= size && sound(refs); refs = refs[size:] {
	}
	return len(refs) == 0
}

func (v validator) soundRoots(refs []ref) bool {
	startsWithString := func(group []ref) bool { return v.isString(group[0]) }
	return refs[rootMajor].isFixnum() && v.isString(refs[rootRelease]) &&
		v.is(refs[rootWitnesses], kindVector) && inGroups(v.record(refs[rootWitnesses]).refs, 1, startsWithString) &&
		v.is(refs[rootFacts], kindVector) && inGroups(v.record(refs[rootFacts]).refs, 2, startsWithString)
}

func (v validator) sound(r record, number int) bool {
	switch r.kind {
	case kindSymbol:
		return number < v.symbols && v.soundSymbol(r, mostAliasesInRow)
	case kindUninterned:
		return len(r.refs) <= 3
	case kindUnibyte, kindMultibyte:
		end, length := 0, lisp.NewString(r.text, r.kind == kindMultibyte).Len()
		return inGroups(r.refs, 3, func(span []ref) bool {
			start := end
			end = span[1].number()
			return span[0].within(start, end-1) && span[1].within(0, length)
		})
	case kindSubr:
		return v.isString(r.refs[3]) && (r.refs[1].isFixnum() || v.isSymbol(r.refs[1]))
	case kindHashTable:
		return v.isNamed(r.refs[0], "eq", "eql", "equal") && v.isSymbol(r.refs[1]) && len(r.refs)%2 == 1
	case kindCharTable:
		return v.isSymbol(r.refs[0]) && r.refs[3].within(0, min(mostExtras, len(r.refs)-4)) &&
			inGroups(r.refs[4+r.refs[3].number():], 3, func(run []ref) bool {
				return run[0].within(0, run[1].number()) && run[1].within(0, lisp.MaxChar)
			})
	case kindObarray, kindMainObarray:
		return r.refs[0].within(-mostBuckets, mostBuckets) && r.refs[0].number() != 0 &&
			inGroups(r.refs[1:], 1, func(member []ref) bool { return v.isSymbol(member[0]) })
	case kindOpaque:
		return v.isSymbol(r.refs[0])
	case kindPrinted:
		_, err := lisp.NewReader(v.heap, r.text).Read()
		return err == nil
	}
	return r.kind != kindRoots && r.kind != kindNative
}

func (v validator) soundSymbol(r record, aliases int) bool {
	if !r.refs[0].within(0, 1<<len(flagBits)-1) {
		return false
	}
	s := symbolOf(r.refs)
	base := s.cells[lisp.ValueCell]
	return s.flags&lisp.Aliased == 0 || aliases > 0 && s.bound && v.is(base, kindSymbol) && v.soundSymbol(v.record(base), aliases-1)
}
