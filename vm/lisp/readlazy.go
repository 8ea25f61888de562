package lisp

import "bytes"

// A compiled file hides doc strings, and sometimes code, from the reader in
// blocks of the form "#@COUNT TEXT\x1f", and refers to them as (#$ . OFFSET).
const (
	lazyEnd    = 0x1F
	lazyEscape = 0x01
)

// skipHidden passes over a #@ block or a #! line, if the "#" that comes next starts one.
func (r *Reader) skipHidden() bool {
	rest := r.src[r.pos+1:]
	switch {
	case len(rest) == 0:
		return false
	case rest[0] == '!':
		r.skipPast('\n')
	case rest[0] != '@' || bytes.HasPrefix(rest, []byte("@00")):
		return false
	case r.Source == FileSource:
		r.pos += len("#@")
		n, _ := r.count()
		if n < 0 {
			n = len(r.src)
		}
		r.Seek(r.pos + n)
	default:
		r.skipPast(lazyEnd)
	}
	return true
}

// LazyText returns the bytes that (#$ . offset) stands for in a compiled file,
// and false if no block's text starts there.
func LazyText(file []byte, offset int) ([]byte, bool) {
	offset = max(offset, -offset) // a negative one marks a user option
	if offset < 1 || offset > len(file) || !opensLazyText(file[:offset]) {
		return nil, false
	}
	quoted, _, closed := bytes.Cut(file[offset:], []byte{lazyEnd})
	text := make([]byte, 0, len(quoted))
	for {
		plain, rest, found := bytes.Cut(quoted, []byte{lazyEscape})
		text = append(text, plain...)
		if !found {
			return text, closed
		}
		i := -1
		if len(rest) > 0 {
			i = bytes.IndexByte([]byte{lazyEscape, '0', '_'}, rest[0])
		}
		if i < 0 {
			return nil, false
		}
		text, quoted = append(text, []byte{lazyEscape, 0, lazyEnd}[i]), rest[1:]
	}
}

// opensLazyText reports whether the text of a block may start after before.
// Old compilers put several texts in one block.
func opensLazyText(before []byte) bool {
	counted, spaced := bytes.CutSuffix(before, []byte(" "))
	return before[len(before)-1] == lazyEnd ||
		spaced && bytes.HasSuffix(bytes.TrimRight(counted, "0123456789"), []byte("#@"))
}

// fetchCode replaces the (#$ . OFFSET) in a function's slots by its code and constants.
func (r *Reader) fetchCode(slots []Value) error {
	text, ok := LazyText(r.src, slots[FuncCode].Cdr().Int())
	if !ok {
		return invalidSyntax("lazy byte-code is not at its offset")
	}
	// The text has no blocks of its own, so reading it cannot come back here.
	inner := Reader{heap: r.heap, src: text, depth: r.depth, FileName: r.FileName, Obarray: r.Obarray}
	pair, err := inner.object()
	slots[FuncCode], slots[FuncConstants] = pair.Car(), pair.Cdr()
	return err
}

// fetchDoc returns the text that a list stands for, or else the list. Lazy code, which
// starts as a list does, is left to fetchCode.
func (r *Reader) fetchDoc(place Value) Value {
	if r.Source == FileSource && place.Car() == r.FileName && place.Cdr().IsFixnum() {
		if text, ok := LazyText(r.src, place.Cdr().Int()); ok && !bytes.HasPrefix(text, []byte(`("`)) {
			return Str(string(text))
		}
	}
	return place
}
