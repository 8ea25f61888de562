package syntax

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// maxCachedSets bounds the sets kept for skip-chars-forward.
const maxCachedSets = 256

// charSet is the first argument of skip-chars-forward, parsed.
type charSet struct {
	ascii   [utf8.RuneSelf]bool
	sure    [256]bool // bytes that are whole characters of the set, whatever the tables
	ranges  [][2]rune // beyond ASCII
	classes regex.Class
	negated bool
}

var charSets = vm.NewState(func(*vm.Machine) *map[string]*charSet { return &map[string]*charSet{} })

func charSetOf(m *vm.Machine, spec *lisp.String) (*charSet, error) {
	cache, key := *charSets.Of(m), spec.MultibyteBytes()
	if set := cache[string(key)]; set != nil {
		return set, nil
	}
	set, err := parseCharSet(slices.Collect(lisp.NewString(key, true).Chars))
	if err == nil {
		if len(cache) >= maxCachedSets {
			clear(cache)
		}
		cache[string(key)] = set
	}
	return set, err
}

func parseCharSet(spec []rune) (*charSet, error) {
	set := new(charSet)
	if set.negated = len(spec) > 0 && spec[0] == '^'; set.negated {
		spec = spec[1:]
	}
	next := func() (c rune) {
		if spec[0] == '\\' && len(spec) > 1 {
			spec = spec[1:]
		}
		c, spec = spec[0], spec[1:]
		return c
	}
	for len(spec) > 0 && !slices.Equal(spec, []rune{'\\'}) {
		if class, length := regex.ParseClass(spec); length > 0 {
			if class == 0 {
				return nil, lisp.Errorf("Invalid ISO C character class")
			}
			set.classes, spec = set.classes|class, spec[length:]
			continue
		}
		from := next()
		to := from
		if len(spec) > 1 && spec[0] == '-' {
			spec = spec[1:]
			to = next()
		}
		for ; from <= min(to, unicode.MaxASCII); from++ {
			set.ascii[from] = true
		}
		if lisp.IsRawByte(to) && !lisp.IsRawByte(from) {
			from = lisp.ByteToChar(utf8.RuneSelf) // bytes, not all of Unicode between
		}
		if from <= to {
			set.ranges = append(set.ranges, [2]rune{from, to})
		}
	}
	for c := range set.ascii {
		set.ascii[c] = set.ascii[c] || set.classes.HasASCII(byte(c))
		set.sure[c] = set.ascii[c] != set.negated && (!set.negated || set.classes&regex.BySyntax == 0)
	}
	return set, nil
}

// has tells whether the set holds a character that takes size bytes in the buffer.
func (set *charSet) has(m *vm.Machine, c rune, size int) bool {
	if c < utf8.RuneSelf {
		return (set.ascii[c] || set.classes&regex.BySyntax != 0 && inClass(m, c, set.classes)) != set.negated
	}
	// Here, unlike in a regexp, these two classes part after Latin-1.
	found := set.classes&regex.ClassMultibyte != 0
	if c <= unicode.MaxLatin1 {
		found = set.classes&regex.ClassUnibyte != 0
	}
	found = found || set.classes != 0 && inClass(m, c, set.classes&^regex.ClassMultibyte)
	if size == 1 {
		c = lisp.ByteToChar(byte(c))
	}
	for _, r := range set.ranges {
		found = found || r[0] <= c && c <= r[1]
	}
	return found != set.negated
}

// skipArguments checks the string and the limit that all skipping takes.
func skipArguments(m *vm.Machine, a []lisp.Value, forward bool) (spec *lisp.String, limit int, err error) {
	b := m.Buffer()
	switch spec, err = lisp.CheckString(a[0]); {
	case err == nil && a[1].IsTrue():
		limit, err = buffers.Position(a[1])
	case forward:
		limit = b.Max()
	}
	return spec, b.Clip(limit), err
}

func skipChars(forward bool) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		spec, limit, err := skipArguments(m, a, forward)
		if err != nil {
			return lisp.Nil, err
		}
		set, err := charSetOf(m, spec)
		if err != nil {
			return lisp.Nil, err
		}
		b := m.Buffer()
		start, pos, offset := b.Point(), b.Point(), b.PointOffset()
		for ; forward && pos < limit; pos++ {
			if set.sure[b.ByteAt(offset)] {
				offset++
				continue
			}
			c, size := b.Decode(offset)
			if !set.has(m, c, size) {
				break
			}
			offset += size
		}
		for ; !forward && pos > limit; pos-- {
			if set.sure[b.ByteAt(offset-1)] {
				offset--
				continue
			}
			c, size := b.DecodeLast(offset)
			if !set.has(m, c, size) {
				break
			}
			offset -= size
		}
		b.SetPointBoth(m.Heap, pos, offset)
		return lisp.Int(pos - start), nil
	}
}

func skipSyntax(forward bool) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		spec, limit, err := skipArguments(m, a, forward)
		if err != nil {
			return lisp.Nil, err
		}
		var classes uint32
		for _, designator := range spec.Bytes() {
			classes |= 1 << regex.SyntaxOf(rune(designator))
		}
		if spec.Len() > 0 && spec.At(0) == '^' {
			classes = ^classes
		}
		var s scanner
		s.start(m)
		start := s.buffer.Point()
		pos := start
		for forward && pos < limit && classes>>s.at(pos).class()&1 != 0 {
			pos++
		}
		for !forward && pos > limit && classes>>s.at(pos-1).class()&1 != 0 {
			pos--
		}
		return lisp.Int(pos - start), s.moveTo(pos)
	}
}
