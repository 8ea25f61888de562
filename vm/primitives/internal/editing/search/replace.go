package search

import (
	"bytes"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/data/strings"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/casing"
)

var symIntegerp = lisp.Known("integerp")

// replacement is one call of replace-match.
type replacement struct {
	match
	m          *vm.Machine
	text       *lisp.String
	literal    bool
	original   *lisp.String // nil for the buffer
	start, end int
	recase     casing.Case
}

func replaceMatch(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	r := replacement{match: states.Of(m).match, m: m, literal: a[2].IsTrue()}
	if r.text, err = lisp.CheckString(a[0]); err == nil && a[3].IsTrue() {
		r.original, err = lisp.CheckString(a[3])
	}
	if err == nil {
		err = r.locate(a[4])
	}
	if err != nil {
		return lisp.Nil, err
	}
	if a[1].IsNil() {
		r.recase = caseOf(m, r.matched())
	}
	if r.original != nil {
		return r.inString()
	}
	return lisp.Nil, r.inBuffer()
}

// locate finds the group that is to be replaced.
func (r *replacement) locate(group lisp.Value) error {
	// A search of Emacs's own has always come before the program's first.
	last, n := max(r.room, 2), 0
	switch {
	case group.IsNatural() && group.Int() <= last:
		n = group.Int()
	case group.IsFixnum() || group.Is(lisp.KindBignum):
		return lisp.OutOfRange(group, lisp.Int(0), lisp.Int(last))
	case group.IsTrue():
		return lisp.WrongType(symIntegerp, group)
	}
	var ok bool
	if r.start, r.end, ok = r.group(n); !ok {
		return lisp.ErrorWith("replace-match subexpression does not exist", group)
	}
	return r.checkRange(r.start, r.end)
}

func (r *replacement) checkRange(start, end int) error {
	low, high := r.m.Buffer().Min(), r.m.Buffer().Max()
	if r.original != nil {
		low, high = 0, r.original.Len()
	}
	if start < low || start > end || end > high {
		return lisp.OutOfRange(lisp.Int(start), lisp.Int(end))
	}
	return nil
}

func (r *replacement) matched() *lisp.String {
	if s := r.original; s != nil {
		return strings.Substring(s, r.start, r.end)
	}
	return r.m.Buffer().Substring(r.start, r.end)
}

// caseOf tells how to change the case of a replacement so that it is like old.
func caseOf(m *vm.Machine, old *lisp.String) casing.Case {
	var lower, upper, plainInitial, longWord, inWord bool
	cases, isWord := chars.CurrentCases(m), casing.WordTest(m)
	for _, c := range characters(old) {
		isUpper, isLower := cases.IsUpper(c), cases.IsLower(c)
		lower, upper = lower || isLower, upper || isUpper
		longWord = longWord || inWord && (isLower || isUpper)
		plainInitial = plainInitial || !inWord && !isUpper
		inWord = isWord(c)
	}
	switch {
	case longWord && !lower:
		return casing.Upper
	case plainInitial:
		return casing.Unchanged
	case longWord:
		return casing.Initials
	case upper:
		return casing.Upper
	}
	return casing.Unchanged
}

// expand walks the replacement text, and hands on its plain parts, as indexes,
// and the ends of the groups that it refers to.
func (r *replacement) expand(plain, group func(from, to int) error) error {
	from := 0
	for i := 0; i < r.text.Len(); i++ {
		if r.text.At(i) != '\\' {
			continue
		}
		var c rune
		if i++; i < r.text.Len() {
			c = r.text.At(i)
		}
		start, end, upTo := r.start, r.end, i-1
		switch {
		case c == '&':
		case '1' <= c && c <= '9':
			start, end, _ = r.group(int(c - '0'))
		case c == '\\':
			start, end, upTo = 0, 0, i
		case c == '?' && r.original != nil:
			continue
		default:
			return lisp.Errorf("Invalid use of `\\' in replacement text")
		}
		err := plain(from, upTo)
		if from = i + 1; err == nil && start != end {
			if err = r.checkRange(start, end); err == nil {
				err = group(start, end)
			}
		}
		if err != nil {
			return err
		}
	}
	return plain(from, r.text.Len())
}

func (r *replacement) needsExpanding() bool {
	return !r.literal && bytes.IndexByte(r.text.Bytes(), '\\') >= 0
}

func (r *replacement) inString() (_ lisp.Value, err error) {
	text := r.text.Value()
	if r.needsExpanding() {
		var parts []lisp.Value
		partOf := func(s *lisp.String) func(from, to int) error {
			return func(from, to int) error {
				parts = append(parts, strings.Substring(s, from, to).Value())
				return r.m.Reserve(to - from)
			}
		}
		if err = r.expand(partOf(r.text), partOf(r.original)); err == nil {
			text, err = strings.Concat(r.m, parts)
		}
		if err != nil {
			return lisp.Nil, err
		}
	}
	if r.recase != casing.Unchanged {
		text = casing.String(r.m, text.Str(), r.recase).Value()
	}
	before, after := strings.Substring(r.original, 0, r.start), strings.Substring(r.original, r.end, r.original.Len())
	return strings.Concat(r.m, []lisp.Value{before.Value(), text, after.Value()})
}

// expandForBuffer returns the new text in the buffer's encoding, with no properties.
func (r *replacement) expandForBuffer() (*lisp.String, error) {
	b := r.m.Buffer()
	var data []byte
	err := r.expand(func(from, to int) error {
		for i := from; i < to; i++ {
			switch c := r.text.At(i); {
			case !b.Multibyte():
				data = append(data, byte(c))
			case r.text.Multibyte():
				data = lisp.AppendChar(data, c)
			default:
				data = lisp.AppendChar(data, lisp.ByteToChar(byte(c)))
			}
		}
		return nil
	}, func(from, to int) error {
		data = append(data, b.Bytes(from, to)...)
		return r.m.Reserve(to - from)
	})
	return lisp.NewString(data, b.Multibyte()), err
}

func (r *replacement) inBuffer() (err error) {
	m, text := r.m, r.text
	if r.needsExpanding() {
		if text, err = r.expandForBuffer(); err != nil {
			return err
		}
	}
	old, end := slices.Clone(r.edges), r.start+text.Len() // the change hooks may search
	finish := func() (err error) {
		b := m.Buffer()
		if r.recase != casing.Unchanged {
			_, err = casing.Region(m, b.Clip(r.start), b.Clip(end), r.recase)
		}
		b.SetPoint(m.Heap, b.Clip(end))
		return err
	}
	err = buffers.ReplaceThen(m, r.start, r.end, text, func() error {
		if r.moveEdges(old, end); buffers.HooksFollowMatch(m) {
			return finish()
		}
		return nil
	})
	if err != nil || buffers.HooksFollowMatch(m) {
		return err
	}
	return finish()
}

// moveEdges makes the match data follow the text, now that the new part ends at end.
func (r *replacement) moveEdges(old []int, end int) {
	edges := states.Of(r.m).rewrite(r.m, r.subject, len(old))
	for i, edge := range old {
		// From Emacs 30 on, a group that starts at an empty match stays in front.
		stays := i%2 == 0 && edge == r.start && r.m.Version >= since.EmptyGroupsStay
		if edges[i] = min(edge, r.start); edge >= r.end && !stays {
			edges[i] = edge + end - r.end
		}
	}
}
