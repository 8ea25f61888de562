package lisp

import "elcdbg/internal/base/since"

// sharp reads what follows a number sign.
func (r *Reader) sharp() (Value, error) {
	start := r.pos - 1
	if n, ok := r.count(); ok {
		return r.numbered(start, n)
	}
	switch c := r.next(); c {
	case '\'':
		return r.prefixed(symFunction)
	case '$':
		return r.FileName, nil
	case '#':
		return r.intern(nil), nil
	case ':', '_':
		return r.prefixedSymbol(c == '_')
	case 'x', 'X':
		return r.radixInteger(16)
	case 'o', 'O':
		return r.radixInteger(8)
	case 'b', 'B':
		return r.radixInteger(2)
	case '&':
		return r.boolVector()
	case '@': // skipHidden leaves only #@00, which ends the input
		r.pos = len(r.src)
		return Nil, nil
	case '[', '(', 's', '^':
		return r.structure(start, c)
	}
	return Nil, r.badSharp(start)
}

// structure reads an object of several parts, after # and c.
func (r *Reader) structure(start int, c rune) (Value, error) {
	if hook := r.OnSymbol; hook != nil && !r.old() {
		r.OnSymbol = nil
		defer func() { r.OnSymbol = hook }()
	}
	switch {
	case c == '[':
		return r.function()
	case c == '(':
		return r.propertizedString()
	case c == 's' && r.take('('):
		return r.recordOrTable()
	case c == '^' && r.take('['):
		return r.charTable()
	case c == '^' && r.take('^'):
		if r.take('[') {
			return r.subCharTable()
		}
		if r.heap.Version >= since.ReaderSources && r.peek() != endOfInput {
			return Nil, invalidSyntax("#^^" + string(r.next()))
		}
		return Nil, invalidSyntax("#^^")
	case c == '^' && r.terse(), c == 's' && r.terse() && !r.old():
		return Nil, invalidSyntax("#" + string(c))
	}
	r.next()
	return Nil, r.badSharp(start)
}

// badSharp complains of the text from the number sign at start.
func (r *Reader) badSharp(start int) error {
	if r.terse() {
		return invalidSyntax("#")
	}
	return invalidSyntax(string(r.src[start:r.pos]))
}

// count reads decimal digits. It gives -1, at once, if they pass the fixnums.
func (r *Reader) count() (n int, found bool) {
	for r.pos < len(r.src) && r.src[r.pos]-'0' <= 9 {
		digit := int(r.src[r.pos] - '0')
		r.pos++
		if n > (MaxFixnum-digit)/10 {
			return -1, true
		}
		n, found = n*10+digit, true
	}
	return n, found
}

// numbered reads what follows #N.
func (r *Reader) numbered(start, n int) (Value, error) {
	if n < 0 {
		return Nil, r.badSharp(start)
	}
	switch c := r.next(); {
	case c == 'r' || c == 'R':
		return r.radixInteger(n)
	case r.NoLabels:
	case c == '=':
		return r.labelled(n)
	case c == '#':
		if l, ok := r.labels.get(n); ok {
			return r.resolve(n, l), nil
		}
	}
	return Nil, r.badSharp(start)
}
