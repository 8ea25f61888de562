package syntax

import (
	"math"
	"sort"
	"unicode/utf8"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// Context answers a regexp's questions about the characters of a string, or of
// the accessible part of the current buffer. It is all of regex.Context but Poll.
type Context struct {
	classifier // whose stretch is in offsets
	m          *vm.Machine
	subject    *lisp.String // nil for the buffer
	origin     int          // the offset in the buffer at which the search began, or -1
	pending    int          // the position whose syntax was last found not to be known yet
}

// InString prepares for a search in a string.
func (x *Context) InString(m *vm.Machine, subject *lisp.String) {
	x.m, x.subject, x.table, x.to = m, subject, nil, 0
}

// InBuffer prepares for a search of the current buffer from an offset.
func (x *Context) InBuffer(m *vm.Machine, origin int) {
	x.InString(m, nil)
	x.origin = origin
}

// CatchUp has Lisp compute the syntax for which SyntaxAt answered regex.SyntaxPending.
func (x *Context) CatchUp() error {
	x.InBuffer(x.m, -1)
	return propertize(x.m, x.pending)
}

// SyntaxAt returns the class of c, which is at an offset of the subject.
func (x *Context) SyntaxAt(c rune, offset int) regex.Syntax {
	if (offset < x.from || offset >= x.to) && !x.findStretch(offset) {
		return regex.SyntaxPending
	}
	return x.classify(c).class()
}

func (x *Context) findStretch(offset int) bool {
	m := x.m
	if x.table == nil {
		x.classifier = classifier{table: currentTable(m)}
		if m.Value(symLookUpProperties).IsNil() {
			x.to = math.MaxInt
			return true
		}
	}
	if s := x.subject; s != nil {
		span := stringSpan(s, s.CharIndex(offset))
		x.enter(m, s.ByteIndex(span.Start), s.ByteIndex(span.End), span.Plist)
		return true
	}
	b := m.Buffer()
	pos, done := b.Position(b.MinOffset()+offset), propertized(m)
	if done <= pos {
		if done = x.trustedEnd(); done <= pos {
			x.pending = pos
			return false
		}
	}
	// Ends that are near cost less to convert to offsets.
	const reach = 200
	span := b.SpanAt(pos)
	from, to := max(span.Start, pos-reach), min(span.End, done, pos+reach)
	x.enter(m, b.Offset(from)-b.MinOffset(), b.Offset(to)-b.MinOffset(), span.Plist)
	return true
}

// trustedEnd returns the position before which a search takes the properties as
// they are. Emacs brings them up to date only when a search leaves the stretch
// in which it began, and it looks only a few runs ahead for the end of that.
func (x *Context) trustedEnd() int {
	const lookAhead = 10
	b := x.m.Buffer()
	if x.origin < 0 {
		return 0
	}
	span := b.SpanAt(min(b.Position(x.origin), b.End()-1))
	property := buffers.Property(x.m, span.Plist, symSyntaxTable)
	for i := 0; i <= lookAhead && span.End < b.End(); i++ {
		next := b.SpanAt(span.End)
		if buffers.Property(x.m, next.Plist, symSyntaxTable) != property {
			break
		}
		span = next
	}
	return span.End
}

// stringSpan returns the span, or the gap between spans, that holds character i.
func stringSpan(s *lisp.String, i int) lisp.Span {
	spans := s.Spans()
	next := sort.Search(len(spans), func(n int) bool { return spans[n].End > i })
	switch {
	case next == len(spans):
		return lisp.Span{Start: i, End: s.Len()}
	case spans[next].Start > i:
		return lisp.Span{Start: i, End: spans[next].Start}
	}
	return spans[next]
}

// InClass tells whether c is in one of the classes.
func (x *Context) InClass(c rune, classes regex.Class) bool { return inClass(x.m, c, classes) }

// HasCategory tells whether c has a category.
func (x *Context) HasCategory(c, category rune) bool { return chars.HasCategory(x.m, c, category) }

// SplitsWords tells whether a word ends between two word constituents.
func (x *Context) SplitsWords(before, after rune) bool { return chars.SplitsWords(x.m, before, after) }

// inClass decides all classes for characters beyond ASCII, and within it those
// that go by syntax. Text properties have no say.
func inClass(m *vm.Machine, c rune, classes regex.Class) bool {
	var has regex.Class
	if classes&(regex.BySyntax|regex.ClassPunct) != 0 {
		switch class, _ := Of(m, c); class {
		case regex.Word:
			has = regex.ClassWord
		case regex.Whitespace:
			has = regex.ClassSpace | regex.ClassPunct
		default:
			has = regex.ClassPunct
		}
	}
	if c < utf8.RuneSelf {
		return classes&has&regex.BySyntax != 0
	}
	has |= regex.ClassNonASCII | regex.ClassMultibyte
	if classes&chars.ByUnicode != 0 {
		has |= chars.UnicodeClasses(m, c)
	}
	if classes&(regex.ClassUpper|regex.ClassLower) != 0 {
		if cases := chars.CurrentCases(m); cases.IsUpper(c) {
			has |= regex.ClassUpper
		} else if cases.IsLower(c) {
			has |= regex.ClassLower
		}
	}
	return classes&has != 0
}
