// Package json turns JSON into Lisp values and back. Emacs 30 has a parser of
// its own, and earlier versions use the Jansson library: they differ in what
// they accept and in how they complain.
package json

import (
	"math/big"
	"strconv"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
)

// ObjectType is what a JSON object becomes.
type ObjectType int

// The types of object.
const (
	HashTable ObjectType = iota
	Alist
	Plist
)

// Options say which Lisp values stand for which JSON values.
type Options struct {
	Objects     ObjectType
	Lists       bool // arrays become lists, not vectors
	Null, False lisp.Value
}

var (
	symParseError = lisp.Known("json-parse-error")
	symEndOfFile  = lisp.Known("json-end-of-file")
	symTrailing   = lisp.Known("json-trailing-content")
	symTooDeep    = lisp.Known("json-object-too-deep")
	symOutOfRange = lisp.Known("json-number-out-of-range-error")
	symEqual      = lisp.Known("equal")
)

func usesJansson(h *lisp.Heap) bool { return h.Version < since.OwnJSON }

type parser struct {
	Options
	scanner
	heap *lisp.Heap
}

// Parse reads one value from UTF-8 text, and says how many bytes it took. If
// whole is set, only blanks may follow it.
func Parse(h *lisp.Heap, text []byte, whole bool, o Options) (lisp.Value, int, error) {
	p := parser{o, scanner{text: text, jansson: usesJansson(h), noNulls: h.Version < since.JSONStringsHoldNull, source: "<callback>"}, h}
	p.version = h.Version
	if whole {
		p.source = "<string>"
	}
	v, err := p.value(p.next(), 1)
	end := p.at
	if err == nil && whole && p.next() != endOfText {
		if p.jansson {
			p.scanToken()
		}
		err = p.fail(symTrailing, "end of file expected")
	}
	return v, end, err
}

// value reads the value whose first byte, c, has just been taken.
func (p *parser) value(c, depth int) (lisp.Value, error) {
	switch {
	case p.jansson && depth > 2048:
		return lisp.Nil, p.fail(symParseError, "maximum parsing depth reached")
	case depth > 10000 && (c == '[' || c == '{'):
		return lisp.Nil, p.fail(symTooDeep, "")
	case c == '[':
		return p.array(depth)
	case c == '{':
		return p.object(depth)
	case c == '"':
		s, err := p.string()
		return lisp.NewString(s, true).Value(), err
	case c == '-' || isDigit(c):
		return p.number()
	case p.word("true"):
		return lisp.T, nil
	case p.word("false"):
		return p.False, nil
	case p.word("null"):
		return p.Null, nil
	case c == endOfText || c == ']' || c == '}' || c == ',' || c == ':':
		return lisp.Nil, p.unexpected("unexpected token")
	}
	return lisp.Nil, p.unexpected("invalid token")
}

func (p *parser) array(depth int) (lisp.Value, error) {
	var items []lisp.Value
	for c := p.next(); c != ']' || items != nil; c = p.next() {
		if c == endOfText {
			return lisp.Nil, p.unexpected("']' expected")
		}
		item, err := p.value(c, depth+1)
		if err != nil {
			return lisp.Nil, err
		}
		items = append(items, item)
		if c = p.next(); c == ']' {
			break
		} else if c != ',' {
			return lisp.Nil, p.unexpected("']' expected")
		}
	}
	if p.Lists {
		return lisp.List(items...), nil
	}
	return lisp.Vector(items...), nil
}

type member struct {
	key   []byte
	value lisp.Value
}

func (p *parser) object(depth int) (lisp.Value, error) {
	var members []member
	for c := p.next(); c != '}' || members != nil; c = p.next() {
		if c != '"' {
			return lisp.Nil, p.unexpected("string or '}' expected")
		}
		key, err := p.string()
		if err != nil {
			return lisp.Nil, err
		}
		if p.next() != ':' {
			return lisp.Nil, p.unexpected("':' expected")
		}
		value, err := p.value(p.next(), depth+1)
		if err != nil {
			return lisp.Nil, err
		}
		members = append(members, member{key, value})
		if c = p.next(); c == '}' {
			break
		} else if c != ',' {
			return lisp.Nil, p.unexpected("'}' expected")
		}
	}
	if p.Objects == HashTable {
		return p.table(members)
	}
	return p.list(members), nil
}

func (p *parser) table(members []member) (lisp.Value, error) {
	table, err := p.heap.NewHashTable(symEqual)
	if err != nil {
		return lisp.Nil, err
	}
	for _, m := range members {
		if err := p.heap.PutHash(table, lisp.NewString(m.key, true).Value(), m.value); err != nil {
			return lisp.Nil, err
		}
	}
	return table.Value(), nil
}

func (p *parser) list(members []member) lisp.Value {
	if p.jansson {
		members = lastValues(members)
	}
	var list lisp.ListBuilder
	for _, m := range members {
		if p.Objects == Alist {
			list.Add(lisp.Cons(p.heap.Intern(string(m.key)), m.value))
			continue
		}
		name := ":" + string(m.key)
		if p.jansson { // takes each byte of a keyword for a character
			name = ":"
			for _, b := range m.key {
				name += string(rune(b))
			}
		}
		list.Add(p.heap.Intern(name))
		list.Add(m.value)
	}
	return list.List()
}

// lastValues keeps the first place and the last value of a repeated key.
func lastValues(members []member) (kept []member) {
	index := map[string]int{}
	for _, m := range members {
		if i, seen := index[string(m.key)]; seen {
			kept[i] = m
		} else {
			index[string(m.key)], kept = len(kept), append(kept, m)
		}
	}
	return kept
}

func (p *parser) number() (lisp.Value, error) {
	integer, ok := p.scanNumber()
	switch {
	case !ok && p.jansson:
		return lisp.Nil, p.fail(symParseError, "invalid token")
	case !ok:
		return lisp.Nil, p.failOnNext(symParseError, "")
	}
	digits := string(p.text[p.start:p.at])
	if !integer {
		f, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return lisp.Nil, p.fail(symOutOfRange, "real number overflow")
		}
		return p.heap.Float(f), nil
	}
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return lisp.Integer(n), nil
	}
	switch {
	case !p.jansson:
		n, _ := new(big.Int).SetString(digits, 10)
		return lisp.BigInteger(n), nil
	case digits[0] == '-':
		return lisp.Nil, p.fail(symParseError, "too big negative integer")
	}
	return lisp.Nil, p.fail(symParseError, "too big integer")
}
