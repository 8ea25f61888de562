package lisp

import (
	"slices"
	"sort"

	"elcdbg/internal/base/since"
)

// function reads what follows "#[".
func (r *Reader) function() (Value, error) {
	slots, err := r.slots()
	if err != nil {
		return Nil, err
	}
	if r.Source == FileSource && len(slots) > FuncDepth && slots[FuncDepth].IsFixnum() &&
		slots[FuncCode].Car() == r.FileName && slots[FuncCode].Cdr().IsFixnum() {
		if err := r.fetchCode(slots); err != nil {
			return Nil, err
		}
	}
	if !r.validFunction(slots) {
		return Nil, invalidSyntax("Invalid byte-code object")
	}
	if code := slots[FuncCode].Str(); code != nil && code.multibyte {
		slots[FuncCode] = NewString(AppendEncoded(nil, code.data), false).Value()
	}
	return WithSlots(KindFunc, slots), nil
}

func (r *Reader) validFunction(slots []Value) bool {
	if len(slots) <= FuncConstants || len(slots) > FuncInteractive+1 && !r.old() ||
		!slots[FuncArgs].IsFixnum() && !slots[FuncArgs].IsList() {
		return false
	}
	code, constants := slots[FuncCode], slots[FuncConstants]
	hasDepth := len(slots) > FuncDepth && slots[FuncDepth].IsNatural()
	switch {
	case code.IsString():
		return constants.Is(KindVector) && hasDepth
	case r.heap.Version < since.FunctionObjects:
		return code.IsCons() && hasDepth
	}
	return code.IsCons() && constants.IsList()
}

// boolVector reads what follows "#&".
func (r *Reader) boolVector() (Value, error) {
	length, counted := r.count()
	if length < 0 || !counted && r.old() || !r.take('"') {
		return Nil, invalidSyntax(r.either("#&...", "#&"))
	}
	v, err := r.stringLiteral()
	if err != nil {
		return Nil, err
	}
	// Old versions wrote a byte too many when the length was a multiple of 8.
	bits := v.Str()
	if bits.multibyte || bits.Len() != (length+7)/8 && length != (bits.Len()-1)*8 {
		return Nil, invalidSyntax("#&...")
	}
	return NewBoolVector(length, bits.data).Value(), nil
}

// charTable reads what follows "#^[".
func (r *Reader) charTable() (Value, error) {
	const fewestSlots, tooFew = 68, "Invalid size char-table"
	slots, err := r.slots()
	switch {
	case err != nil:
		return Nil, err
	case len(slots) >= fewestSlots:
		return WithSlots(KindCharTable, slots), nil
	case r.old():
		return Nil, ErrorWith(tooFew)
	}
	return Nil, invalidSyntax(tooFew)
}

// subCharTable reads what follows "#^^[": a depth, a first character and the entries.
func (r *Reader) subCharTable() (Value, error) {
	entries := map[Value]int{Int(1): 16, Int(2): 32, Int(3): 128}
	noun := r.either("sub char-table", "sub-char-table")
	slots, err := r.slots()
	switch {
	case err != nil:
		return Nil, err
	case len(slots) == 0 || len(slots) == 1 && !r.old():
		return Nil, ErrorWith(r.either("Zero-sized ", "Invalid size of ") + noun)
	case entries[slots[0]] == 0:
		return Nil, ErrorWith("Invalid depth in " + noun)
	case entries[slots[0]] != len(slots)-2:
		return Nil, ErrorWith("Invalid size in " + noun)
	case !slots[1].IsChar():
		return Nil, ErrorWith("Invalid minimum character in " + noun)
	}
	return WithSlots(KindSubCharTable, slots), nil
}

// undotted reads objects up to a closing parenthesis. Emacs 28 meets any other
// ending with the complaint given.
func (r *Reader) undotted(complaint string) ([]Value, error) {
	base := len(r.items)
	closer, err := r.elements()
	if err == nil && closer != ')' {
		err = invalidSyntax(r.either(complaint, string(rune(closer))))
	}
	items := slices.Clone(r.items[base:])
	r.items = r.items[:base]
	return items, err
}

// literalWord holds the symbols that have a meaning inside #s(...).
var literalWord = struct {
	hashTable, test, size, weakness, rehashSize, rehashThreshold, purecopy, data Value
	key, value, keyOrValue, keyAndValue                                          Value
}{
	Known("hash-table"), Known("test"), Known("size"), Known("weakness"),
	Known("rehash-size"), Known("rehash-threshold"), Known("purecopy"), Known("data"),
	Known("key"), Known("value"), Known("key-or-value"), Known("key-and-value"),
}

// recordOrTable reads what follows "#s(".
func (r *Reader) recordOrTable() (Value, error) {
	var slots []Value
	var err error
	if r.old() {
		var list Value
		if list, err = r.list(); err == nil {
			slots, err = AppendItems(nil, list)
		}
	} else {
		slots, err = r.undotted("")
	}
	switch {
	case err != nil:
		return Nil, err
	case len(slots) == 0 && r.old():
		return Nil, WrongType(symWholenump, Int(-1))
	case len(slots) == 0:
		return Nil, invalidSyntax("#s")
	case slots[0] == literalWord.hashTable:
		return r.hashTable(List(slots[1:]...))
	}
	return WithSlots(KindRecord, slots), nil
}

func (r *Reader) hashTable(plist Value) (Value, error) {
	t, err := r.emptyTable(plist)
	if err != nil {
		return Nil, err
	}
	data := r.heap.PlistGet(plist, literalWord.data)
	n, err := Length(data)
	switch {
	case r.heap.Version < since.LeanHashTables && (err != nil || n%2 != 0):
		return Nil, Errorf("Hash table data is not a list of even length")
	case !data.IsList():
		return Nil, Errorf("Hash table data is not a list")
	case err != nil:
		return Nil, err
	case n%2 != 0:
		return Nil, Errorf("Hash table data length is odd")
	case r.heap.Version >= since.LeanHashTables:
		t.Size = n / 2
	}
	for ; data.IsCons() && err == nil; data = data.Cdr().Cdr() {
		err = r.heap.PutHash(t, data.Car(), data.Cdr().Car())
	}
	return t.Value(), err
}

func (r *Reader) emptyTable(plist Value) (*HashTable, error) {
	word, get := &literalWord, func(key Value) Value { return r.heap.PlistGet(plist, key) }
	test := get(word.test)
	if test.IsNil() {
		test = symEql
	}
	t, err := r.heap.NewHashTable(test)
	if err != nil {
		return nil, err
	}
	t.Pure = get(word.purecopy).IsTrue()
	switch t.Weakness = get(word.weakness); t.Weakness {
	case Nil, word.key, word.value, word.keyOrValue, word.keyAndValue:
	case T:
		t.Weakness = word.keyAndValue
	default:
		return nil, ErrorWith("Invalid hash table weakness", t.Weakness)
	}
	if r.heap.Version >= since.LeanHashTables {
		return t, nil
	}
	size, growth, threshold := get(word.size), get(word.rehashSize), get(word.rehashThreshold)
	switch {
	case size.IsTrue() && !size.IsNatural():
		return nil, ErrorWith("Invalid hash table size", size)
	case growth.IsTrue() && (!growth.IsNatural() || growth.Int() == 0) && (!growth.IsFloat() || growth.Float() <= 1):
		return nil, ErrorWith("Invalid hash table rehash size", growth)
	case threshold.IsTrue() && (!threshold.IsFloat() || threshold.Float() <= 0 || threshold.Float() > 1):
		return nil, ErrorWith("Invalid hash table rehash threshold", threshold)
	case size.IsTrue():
		t.Size = size.Int()
	}
	t.RehashSize, t.RehashThreshold = growth, threshold
	return t, nil
}

// propertizedString reads what follows "#(".
func (r *Reader) propertizedString() (Value, error) {
	const badList = "Invalid string property list"
	items, err := r.undotted(badList)
	if err != nil {
		return Nil, err
	}
	if len(items) == 0 || !items[0].IsString() {
		return Nil, invalidSyntax("#")
	}
	s := items[0].Str()
	spans := slices.Clone(s.Spans())
	for rest := items[1:]; len(rest) > 0; rest = rest[3:] {
		if len(rest) < 3 {
			return Nil, invalidSyntax(badList)
		}
		span, err := literalSpan(s, rest[0], rest[1], rest[2])
		if err != nil {
			return Nil, err
		}
		spans = overwriteSpan(spans, span)
	}
	return s.WithSpans(spans).Value(), nil
}

var symPositionp = Known("integer-or-marker-p")

func literalSpan(s *String, from, to, plist Value) (Span, error) {
	for _, bound := range []Value{from, to} {
		if !bound.IsFixnum() {
			return Span{}, WrongType(symPositionp, bound)
		}
	}
	span := Span{min(from.Int(), to.Int()), max(from.Int(), to.Int()), plist}
	if span.Start < span.End && (span.Start < 0 || span.End > s.Len()) {
		return span, OutOfRange(Int(span.Start), Int(span.End))
	}
	if !plist.IsList() {
		span.Plist = List(plist, Nil)
	}
	n, err := Length(span.Plist)
	if err == nil && n%2 != 0 {
		err = Errorf("Odd length text property list")
	}
	return span, err
}

// overwriteSpan puts span in place of whatever it overlaps.
func overwriteSpan(spans []Span, span Span) []Span {
	if span.Start == span.End {
		return spans
	}
	first := sort.Search(len(spans), func(i int) bool { return spans[i].End > span.Start })
	last := sort.Search(len(spans), func(i int) bool { return spans[i].Start >= span.End })
	var pieces []Span
	if first < last && spans[first].Start < span.Start {
		pieces = append(pieces, Span{spans[first].Start, span.Start, spans[first].Plist})
	}
	if span.Plist.IsTrue() {
		pieces = append(pieces, span)
	}
	if first < last && spans[last-1].End > span.End {
		pieces = append(pieces, Span{span.End, spans[last-1].End, spans[last-1].Plist})
	}
	return slices.Replace(spans, first, last, pieces...)
}
