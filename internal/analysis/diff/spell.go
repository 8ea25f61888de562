package diff

import (
	"strconv"
	"strings"

	"elcdbg/vm/lisp"
)

// speller prints values so that two builds print alike what means the same. It
// leaves out the name of the file, the offsets of doc strings, the numbers of
// gensyms, and what one Emacs prints otherwise than another.
type speller struct {
	// heap prints the atoms. One heap serves both builds, whatever their versions.
	heap *lisp.Heap
	file string // what #$ was read as
	// code spells a code object, and returns "" for anything else.
	code func(lisp.Value) string
	// limit cuts the text after about that many bytes.
	limit int

	out     []byte
	open    map[lisp.Value]int // the containers being printed, with their depths
	done    map[lisp.Value]int
	gensyms map[lisp.Value]string
	stems   map[string]int
}

const (
	latestVersion = 30
	noLimit       = 1 << 30
	// unsharedSize is the text past which a container is printed only once:
	// shared structure can double the text at each level.
	unsharedSize = 1 << 16
	// deepest keeps data that a program has nested without end off the Go stack.
	deepest = 2 * lisp.MaxReadDepth
)

func newSpeller(heap *lisp.Heap, file string, limit int, code func(lisp.Value) string) *speller {
	return &speller{
		heap: heap, file: file, code: code, limit: limit,
		open: map[lisp.Value]int{}, done: map[lisp.Value]int{}, gensyms: map[lisp.Value]string{}, stems: map[string]int{},
	}
}

// forget starts the numbering of gensyms afresh.
func (s *speller) forget() {
	clear(s.gensyms)
	clear(s.stems)
}

func (s *speller) spell(v lisp.Value) string {
	s.out = s.out[:0]
	clear(s.done)
	s.value(v)
	return string(s.out)
}

func (s *speller) write(text string) { s.out = append(s.out, text...) }

// full reports whether the limit is reached, and then marks the cut.
func (s *speller) full() bool {
	const cut = "…"
	if len(s.out) < s.limit {
		return false
	}
	if string(s.out[max(0, len(s.out)-len(cut)):]) != cut {
		s.write(cut)
	}
	return true
}

func (s *speller) value(v lisp.Value) {
	switch v.Kind() {
	case lisp.KindFixnum:
		s.out = strconv.AppendInt(s.out, v.Int64(), 10)
	case lisp.KindCons, lisp.KindVector, lisp.KindRecord, lisp.KindFunc, lisp.KindHashTable, lisp.KindCharTable, lisp.KindSubCharTable:
		s.container(v)
	default:
		s.write(s.atom(v))
	}
}

func (s *speller) atom(v lisp.Value) string {
	switch {
	case s.isFile(v):
		return "#$"
	case v.IsTrue() && v.IsSymbol() && !s.heap.Symbol(v).Has(lisp.Interned):
		return s.gensym(v)
	case v.IsString() && v.Str().Spans() != nil:
		return s.propertized(v.Str())
	}
	return s.heap.Preview(v, s.limit)
}

func (s *speller) isFile(v lisp.Value) bool {
	return v.IsString() && string(v.Str().Bytes()) == s.file
}

// gensym tells uninterned symbols of one stem apart by the order of their first use.
func (s *speller) gensym(v lisp.Value) string {
	if s.gensyms[v] == "" {
		stem := strings.TrimRight(v.Name(), "0123456789")
		s.gensyms[v] = "#:" + stem
		if s.stems[stem]++; s.stems[stem] > 1 {
			s.gensyms[v] += strconv.Itoa(s.stems[stem])
		}
	}
	return s.gensyms[v]
}

// propertized prints a string with its properties, which may hold anything.
func (s *speller) propertized(text *lisp.String) string {
	if _, again := s.open[text.Value()]; again {
		return "#0"
	}
	s.open[text.Value()] = len(s.open)
	s.write("#(" + s.heap.Preview(lisp.NewString(text.Bytes(), text.Multibyte()).Value(), s.limit))
	for _, span := range text.Spans() {
		if !s.full() {
			s.write(" " + strconv.Itoa(span.Start) + " " + strconv.Itoa(span.End) + " ")
			s.value(span.Plist)
		}
	}
	delete(s.open, text.Value())
	return ")"
}

func (s *speller) container(v lisp.Value) {
	if text := s.code(v); text != "" {
		s.write(text)
		return
	}
	if depth, again := s.open[v]; again || len(s.open) > deepest {
		s.write("#" + strconv.Itoa(depth))
		return
	}
	if len(s.out) > unsharedSize {
		if label, again := s.done[v]; again {
			s.write("#" + strconv.Itoa(label) + "#")
			return
		}
		s.done[v] = len(s.done) + 1
	}
	s.open[v] = len(s.open)
	switch v.Kind() {
	case lisp.KindCons:
		s.list(v)
	case lisp.KindHashTable:
		s.table(v.HashTable())
	case lisp.KindVector:
		s.slots("[", v.Slots(), "]")
	case lisp.KindRecord:
		s.slots("#s(", v.Slots(), ")")
	case lisp.KindFunc:
		s.slots("#[", v.Slots(), "]")
	default:
		s.slots("#^[", v.Slots(), "]")
	}
	delete(s.open, v)
}

var symQuote = lisp.Known("quote")

func (s *speller) list(v lisp.Value) {
	if s.isFile(v.Car()) && v.Cdr().IsFixnum() {
		s.write("<doc>")
		return
	}
	if v.Car() == symQuote && v.Cdr().IsCons() && v.Cdr().Cdr().IsNil() {
		s.write("'")
		s.value(v.Nth(1))
		return
	}
	var cycle lisp.Cycle
	for separator := "("; v.IsCons(); v, separator = v.Cdr(), " " {
		if s.write(separator); s.full() {
			return
		}
		if cycle.Meets(v) {
			s.write(". #cycle)")
			return
		}
		s.value(v.Car())
	}
	if v.IsTrue() {
		s.write(" . ")
		s.value(v)
	}
	s.write(")")
}

func (s *speller) slots(opening string, slots []lisp.Value, closing string) {
	s.write(opening)
	for i, v := range slots {
		if i > 0 {
			s.write(" ")
		}
		if s.full() {
			return
		}
		s.value(v)
	}
	s.write(closing)
}

func (s *speller) table(t *lisp.HashTable) {
	s.write("#s(hash-table test ")
	s.value(t.Test())
	if t.Weakness.IsTrue() {
		s.write(" weakness ")
		s.value(t.Weakness)
	}
	s.write(" data (")
	separator := ""
	for key, value := range t.All {
		if s.write(separator); s.full() {
			return
		}
		s.value(key)
		s.write(" ")
		s.value(value)
		separator = " "
	}
	s.write("))")
}
