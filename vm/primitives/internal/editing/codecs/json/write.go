package json

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"elcdbg/vm/lisp"
)

var (
	symValuep      = lisp.Known("json-value-p")
	symUTF8p       = lisp.Known("utf-8-string-p")
	symConsp       = lisp.Known("consp")
	symOutOfMemory = lisp.Known("json-out-of-memory")
)

type writer struct {
	Options
	heap    *lisp.Heap
	jansson bool
	check   func(size int) error
	out     []byte
}

// Serialize returns v as JSON in UTF-8. Shared structure can make that far larger
// than v, so check is asked, as the text grows, whether to go on.
func Serialize(h *lisp.Heap, v lisp.Value, o Options, check func(size int) error) ([]byte, error) {
	w := writer{Options: o, heap: h, jansson: usesJansson(h), check: check}
	err := w.value(v, 0)
	return w.out, err
}

func (w *writer) put(s string) { w.out = append(w.out, s...) }

func (w *writer) value(v lisp.Value, depth int) error {
	switch {
	case v == w.Null:
		w.put("null")
	case v == w.False:
		w.put("false")
	case v == lisp.T:
		w.put("true")
	case v.IsInteger():
		if w.jansson && !v.Big().IsInt64() {
			return lisp.OutOfRange(v, lisp.Integer(math.MinInt64), lisp.Integer(math.MaxInt64))
		}
		w.out = v.Big().Append(w.out, 10)
	case v.IsFloat():
		return w.float(v)
	case v.IsString():
		return w.string(v.Str())
	case v.IsList(), v.Is(lisp.KindVector), v.Is(lisp.KindHashTable):
		return w.container(v, depth+1)
	default:
		return lisp.WrongType(symValuep, v)
	}
	return nil
}

var exponentPadding = regexp.MustCompile(`e\+?(-?)0*`)

func (w *writer) float(v lisp.Value) error {
	f := v.Float()
	finite := !math.IsInf(f, 0) && !math.IsNaN(f)
	switch {
	case !finite && w.jansson:
		return lisp.NewSignal(symOutOfMemory)
	case !finite:
		return lisp.ErrorWith("JSON does not allow Inf or NaN", v)
	case w.jansson:
		s := strconv.FormatFloat(f, 'g', 17, 64)
		if !strings.ContainsAny(s, ".e") {
			s += ".0"
		}
		w.put(exponentPadding.ReplaceAllString(s, "e$1"))
	default:
		w.put(w.heap.Prin1(v))
	}
	return nil
}

func (w *writer) string(s *lisp.String) error {
	text := s.MultibyteBytes()
	if w.jansson {
		text = []byte(s.String())
	}
	if !utf8.Valid(text) {
		if w.jansson {
			return lisp.WrongType(symUTF8p, lisp.NewString(text, false).Value())
		}
		return lisp.WrongType(symValuep, s.Value())
	}
	w.put(`"`)
	for _, b := range text {
		if b >= ' ' && b != '"' && b != '\\' {
			w.out = append(w.out, b)
		} else if i := strings.IndexByte("\"\\\b\f\n\r\t", b); i >= 0 {
			w.out = append(w.out, '\\', `"\bfnrt`[i])
		} else {
			w.out = fmt.Appendf(w.out, `\u%04X`, b)
		}
	}
	w.put(`"`)
	return w.check(len(w.out))
}

func (w *writer) container(v lisp.Value, depth int) error {
	switch {
	case w.jansson && depth > 800:
		return lisp.NewSignal(symTooDeep)
	case !w.jansson && depth > 50 && v.IsTrue():
		return lisp.Errorf("Maximum JSON serialization depth exceeded")
	}
	brackets, contents := "{}", w.pairs
	if v.Is(lisp.KindVector) {
		brackets, contents = "[]", w.items
	} else if v.Is(lisp.KindHashTable) {
		contents = w.entries
	}
	w.put(brackets[:1])
	if err := contents(v, depth); err != nil {
		return err
	}
	w.put(brackets[1:])
	return w.check(len(w.out))
}

// separate puts a comma unless a container has only just been opened.
func (w *writer) separate() {
	if last := w.out[len(w.out)-1]; last != '[' && last != '{' {
		w.put(",")
	}
}

func (w *writer) items(vector lisp.Value, depth int) error {
	for _, item := range vector.Slots() {
		w.separate()
		if err := w.value(item, depth); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) member(key *lisp.String, v lisp.Value, depth int) error {
	w.separate()
	if err := w.string(key); err != nil {
		return err
	}
	w.put(":")
	return w.value(v, depth)
}

func (w *writer) entries(table lisp.Value, depth int) error {
	seen := map[string]bool{}
	for key, v := range table.HashTable().All {
		s, err := lisp.CheckString(key)
		if err != nil {
			return err
		}
		if w.jansson {
			if seen[s.String()] {
				return lisp.WrongType(symValuep, table)
			}
			seen[s.String()] = true
		}
		if err := w.member(s, v, depth); err != nil {
			return err
		}
	}
	return nil
}

// pairs writes an alist or a plist. The first value of a key counts.
func (w *writer) pairs(list lisp.Value, depth int) error {
	var cycle lisp.Cycle
	plist, seen, tail := !list.Car().IsCons(), map[*lisp.Symbol]bool{}, list
	for ; tail.IsCons(); tail = tail.Cdr() {
		if cycle.Meets(tail) {
			return lisp.Circular(tail)
		}
		pair := tail.Car()
		key, v := pair.Car(), pair.Cdr()
		if plist {
			key, tail = pair, tail.Cdr()
			pair, v = tail, tail.Car()
		}
		if !pair.IsCons() {
			return lisp.WrongType(symConsp, pair)
		}
		symbol, err := w.heap.CheckSymbol(key)
		if err != nil {
			return err
		}
		if seen[symbol] {
			continue
		}
		seen[symbol] = true
		name := symbol.Name()
		if plist && len(name) > 1 {
			name = strings.TrimPrefix(name, ":")
		}
		if err := w.member(lisp.NewString([]byte(name), true), v, depth); err != nil {
			return err
		}
	}
	if tail.IsTrue() {
		return lisp.NotList(list)
	}
	return nil
}
