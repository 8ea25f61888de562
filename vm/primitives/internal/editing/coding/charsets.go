package coding

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symCharsetp    = lisp.Known("charsetp")
	symCharsetList = lisp.Known("charset-list")
	symEmacs       = lisp.Known("emacs")
	symUnicode     = lisp.Known("unicode")
	symEightBit    = lisp.Known("eight-bit")

	keyDimension     = lisp.Known(":dimension")
	keyCodeSpace     = lisp.Known(":code-space")
	keyMinCode       = lisp.Known(":min-code")
	keyMaxCode       = lisp.Known(":max-code")
	keyOffset        = lisp.Known(":code-offset")
	keyMap           = lisp.Known(":map")
	keyUnifyMap      = lisp.Known(":unify-map")
	keySubset        = lisp.Known(":subset")
	keySuperset      = lisp.Known(":superset")
	keyFinalChar     = lisp.Known(":iso-final-char")
	keyMuleID        = lisp.Known(":emacs-mule-id")
	keySupplementary = lisp.Known(":supplementary-p")
)

type charsetTable struct {
	byName  map[lisp.Value]*charset
	ordered []*charset // by priority
	// preferred counts the sets at the front of ordered that come before Unicode.
	preferred int
}

var charsets = vm.NewState(func(m *vm.Machine) *charsetTable {
	t := &charsetTable{byName: map[lisp.Value]*charset{}, preferred: 1}
	for entry := range fact(m, "charsets").Items {
		s := &charset{name: property(entry.Cdr(), keyName), plist: entry.Cdr(), id: entry.Car().Int()}
		t.byName[s.name], t.ordered = s, append(t.ordered, s)
	}
	for alias := range fact(m, "charset-aliases").Items {
		t.byName[alias.Car()] = t.byName[alias.Cdr()]
	}
	for _, s := range t.ordered {
		_ = t.describe(m, s) // Emacs has checked these
		s.unifier = s.tableOf(m, property(s.plist, keyUnifyMap))
	}
	t.byName[symEmacs].maxCode = lisp.MaxChar - 128
	return t
})

func findCharset(m *vm.Machine, name lisp.Value) (*charset, error) {
	s, err := charsets.Of(m).find(m.Bare(name))
	if err != nil {
		err = cmp.Or(needsEmacs(m, "charset "+name.Name()), err)
	}
	return s, err
}

func (t *charsetTable) find(name lisp.Value) (*charset, error) {
	if s := t.byName[name]; s != nil {
		return s, nil
	}
	return nil, lisp.WrongType(symCharsetp, name)
}

// codeOf takes a code as a number, or as a cons of its two halves.
func codeOf(v lisp.Value, otherwise int) (int, error) {
	switch {
	case v.IsNil():
		return otherwise, nil
	case v.IsNatural() && v.Int() < 1<<32:
		return v.Int(), nil
	case v.Car().IsNatural() && v.Cdr().IsNatural():
		return v.Car().Int()<<16 | v.Cdr().Int(), nil
	}
	return 0, lisp.Errorf("Not an in-range integer, integral float, or cons of integers")
}

// describe fills a charset in from its property list.
func (t *charsetTable) describe(m *vm.Machine, s *charset) (err error) {
	space := property(s.plist, keyCodeSpace).Slots()
	s.dimension = min(max(property(s.plist, keyDimension).Int(), 1), 4)
	for i := range min(len(space)/2, s.dimension) {
		low, high := space[2*i], space[2*i+1]
		if !low.IsNatural() || !high.IsNatural() || low.Int() > high.Int() || high.Int() > 0xFF {
			return lisp.OutOfRange(high, low, lisp.Int(0xFF))
		}
		s.space[i].low, s.space[i].high = low.Int(), high.Int()
		s.minCode, s.maxCode = s.minCode|low.Int()<<(8*i), s.maxCode|high.Int()<<(8*i)
	}
	if s.minCode, err = codeOf(property(s.plist, keyMinCode), s.minCode); err != nil {
		return err
	}
	if s.maxCode, err = codeOf(property(s.plist, keyMaxCode), s.maxCode); err != nil {
		return err
	}
	if offset := property(s.plist, keyOffset); offset.IsTrue() {
		c, err := lisp.CheckChar(offset)
		s.offset = int(c)
		return err
	}
	if s.table = s.tableOf(m, property(s.plist, keyMap)); s.table != nil {
		return nil
	}
	return t.describeParts(s)
}

func (t *charsetTable) describeParts(s *charset) error {
	if subset := property(s.plist, keySubset); subset.IsTrue() {
		whole, err := t.find(subset.Car())
		s.parts = []charsetPart{{whole, subset.Nth(1).Int(), subset.Nth(2).Int(), subset.Nth(3).Int()}}
		return err
	}
	for item := range property(s.plist, keySuperset).Items {
		part, err := t.find(cmp.Or(item.Car(), item))
		if err != nil {
			return err
		}
		s.parts = append(s.parts, charsetPart{part, 0, 1<<32 - 1, item.Cdr().Int()})
	}
	if s.parts == nil {
		return lisp.Errorf("None of :code-offset, :map, :parents are specified")
	}
	return nil
}

// tableOf returns the table for a vector of codes and characters, or for the name
// of a map file.
func (s *charset) tableOf(m *vm.Machine, source lisp.Value) *codeTable {
	if source.IsNil() {
		return nil
	}
	pairs := slices.Clone(source.Slots())
	return &codeTable{fill: func(add func(int, rune)) {
		for pairs := pairs; len(pairs) >= 2; pairs = pairs[2:] {
			if pairs[1].IsChar() {
				add(pairs[0].Int(), rune(pairs[1].Int()))
			}
		}
		if source.IsString() {
			s.parseMap(readMap(m, source.Str().String()), add)
		}
	}}
}

func readMap(m *vm.Machine, name string) []byte {
	folder, _ := m.Fact("charset-folder")
	if folder.IsString() && filepath.IsLocal(name) {
		read := func() ([]byte, error) { return os.ReadFile(filepath.Join(folder.Str().String(), name+".map")) }
		if data, err := vm.Constant(m, "charset", name, read); err == nil {
			return data
		}
	}
	m.Abort(vm.Unsupported("charset map "+strconv.Quote(name), "it is not among the files of Emacs"))
	return nil
}

// parseMap reads lines such as "0x21-0x7E 0x0021": some codes, and the first one's character.
func (s *charset) parseMap(data []byte, add func(int, rune)) {
	for line := range bytes.Lines(data) {
		from, rest := cutHex(line)
		if len(rest) == len(line) || len(rest) == 0 {
			continue
		}
		to := from
		if rest[0] == '-' {
			to, rest = cutHex(rest[1:])
		}
		c, _ := cutHex(bytes.TrimSpace(rest))
		first, ok := s.index(from)
		if !ok {
			continue
		}
		if add(from, rune(c)); to != from {
			last, _ := s.index(to)
			for i := first + 1; i <= last; i++ {
				add(s.code(i), rune(c+i-first))
			}
		}
	}
}

// cutHex takes a number such as 0x7E off the start of a text.
func cutHex(text []byte) (n int, rest []byte) {
	rest, found := bytes.CutPrefix(text, []byte("0x"))
	for ; found && len(rest) > 0; rest = rest[1:] {
		switch c := rest[0] | 0x20; {
		case '0' <= rest[0] && rest[0] <= '9':
			n = n<<4 | int(c-'0')
		case 'a' <= c && c <= 'f':
			n = n<<4 | int(c-'a'+10)
		default:
			return n, rest
		}
	}
	return n, rest
}

// defineCharset takes all but the name from the property list, where define-charset
// repeats its other arguments.
func defineCharset(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, err := m.CheckSymbol(a[0]); err != nil {
		return lisp.Nil, err
	}
	t := charsets.Of(m)
	s := &charset{name: m.Bare(a[0]), plist: a[16], id: len(t.ordered)}
	if err := t.describe(m, s); err != nil {
		return lisp.Nil, err
	}
	old, ordered := t.byName[s.name], slices.Clone(t.ordered)
	lisp.StoreKey(m.Heap, t.byName, s.name, s)
	if at := slices.Index(ordered, old); at >= 0 {
		s.id, ordered[at] = old.id, s
		lisp.Store(m.Heap, &t.ordered, ordered)
		return lisp.Nil, nil
	}
	at := slices.IndexFunc(ordered, (*charset).supplementary)
	if at < 0 || s.supplementary() {
		at = len(ordered)
	}
	lisp.Store(m.Heap, &t.ordered, slices.Insert(ordered, at, s))
	return lisp.Nil, push(m, symCharsetList, s.name)
}

func (s *charset) supplementary() bool {
	return s.name == symEmacs || s.name == symEightBit || property(s.plist, keySupplementary).IsTrue()
}

// firstWith returns the first of the sets that has c, or nil, and c's code there.
func firstWith(sets []*charset, c rune) (*charset, int) {
	for _, s := range sets {
		if code, ok := s.encode(c); ok {
			return s, code
		}
	}
	return nil, 0
}

// of returns the charset that c is counted in.
func (t *charsetTable) of(c rune) *charset {
	sets := t.ordered
	switch {
	case c < 0x80:
		return t.byName[symASCII]
	case lisp.IsRawByte(c):
		return t.byName[symEightBit]
	case c <= unicode.MaxRune:
		sets = append(slices.Clip(sets[:t.preferred]), t.byName[symUnicode])
	}
	s, _ := firstWith(sets, c)
	return cmp.Or(s, t.byName[symEmacs])
}
