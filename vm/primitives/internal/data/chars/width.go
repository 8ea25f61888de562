package chars

import (
	"math"
	"slices"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/strings"
)

const (
	maxWidth        = 1000
	defaultTabWidth = 8
	octalWidth      = len(`\200`)
	caretWidth      = len("^A")
)

var (
	symTabWidth             = lisp.Known("tab-width")
	symCtlArrow             = lisp.Known("ctl-arrow")
	symWidthTable           = lisp.Known("char-width-table")
	symBufferDisplayTable   = lisp.Known("buffer-display-table")
	symStandardDisplayTable = lisp.Known("standard-display-table")
	symDisplayTable         = lisp.Known("display-table")
	symComposition          = lisp.Known("composition")
)

// Width returns the columns that c takes in the current buffer, whatever the
// display table says.
func Width(m *vm.Machine, c rune) int {
	switch {
	case ' ' <= c && c < unicode.MaxASCII:
		return 1
	case c > unicode.MaxASCII:
		return wideWidth(m, c)
	case c == '\n':
		return 0
	case c == '\t':
		if n := m.Value(symTabWidth); n.IsFixnum() && 0 < n.Int() && n.Int() <= maxWidth {
			return n.Int()
		}
		return defaultTabWidth
	case m.Value(symCtlArrow).IsNil():
		return octalWidth
	}
	return caretWidth
}

func wideWidth(m *vm.Machine, c rune) int {
	if t := m.Value(symWidthTable).CharTable(); t != nil {
		if n := t.Get(c); n.IsNatural() {
			return min(n.Int(), maxWidth)
		}
		return maxWidth
	}
	if lisp.IsRawByte(c) || unicode.IsControl(c) {
		return octalWidth
	}
	return ansi.StringWidth(string(c))
}

// DisplayTable returns the display table of the current buffer, or nil.
func DisplayTable(m *vm.Machine) *lisp.CharTable {
	for _, variable := range [...]lisp.Value{symBufferDisplayTable, symStandardDisplayTable} {
		if t := m.Value(variable).CharTable(); t != nil && t.Subtype() == symDisplayTable {
			return t
		}
	}
	return nil
}

// DisplayedWidth is char-width, under a display table that may be nil.
func DisplayedWidth(m *vm.Machine, display *lisp.CharTable, c rune) int {
	if display == nil || !display.Get(c).Is(lisp.KindVector) {
		return Width(m, c)
	}
	total := 0
	for _, glyph := range display.Get(c).Slots() {
		if glyph.IsCons() { // with a face
			glyph = glyph.Car()
		}
		if glyph.IsNatural() {
			total += Width(m, rune(glyph.Int()&lisp.MaxChar))
		}
	}
	return total
}

func charWidth(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := lisp.CheckChar(a[0])
	return lisp.Int(DisplayedWidth(m, DisplayTable(m), c)), err
}

func stringWidth(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	from, to, err := strings.Bounds(a[0], a[1], a[2], s.Len())
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Int(StringWidth(m, s, from, to)), nil
}

// StringWidth is string-width, for the characters between two indexes.
func StringWidth(m *vm.Machine, s *lisp.String, from, to int) int {
	display, spans, total := DisplayTable(m), s.Spans(), 0
	for i := from; i < to; i++ {
		for len(spans) > 0 && spans[0].End <= i {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].Start == i {
			if width, length := composedWidth(m, s, i, m.PlistGet(spans[0].Plist, symComposition)); length > 0 {
				total, i = total+width, i+length-1
				continue
			}
		}
		total += DisplayedWidth(m, display, s.At(i))
	}
	return total
}

// composedWidth returns the width and the length of the characters from start
// on that a composition property, ((LENGTH . COMPONENTS) . FUNCTION), joins.
func composedWidth(m *vm.Machine, s *lisp.String, start int, property lisp.Value) (width, length int) {
	count, components := property.Car().Car(), property.Car().Cdr()
	if !count.IsNatural() || start+count.Int() > s.Len() {
		return 0, 0
	}
	glyphWidth := func(c rune) int {
		if c == '\t' { // pads the glyph, and is not shown
			return 1
		}
		return Width(m, c&lisp.MaxChar)
	}
	switch {
	case components.IsNil():
		for i := range count.Int() {
			width = max(width, glyphWidth(s.At(start+i)))
		}
	case components.IsChar():
		width = glyphWidth(rune(components.Int()))
	case components.IsString():
		for c := range components.Str().Chars {
			width = max(width, glyphWidth(c))
		}
	case components.IsCons():
		width = ruledWidth(slices.Collect(components.Items), glyphWidth)
	default:
		width = ruledWidth(components.Slots(), glyphWidth)
	}
	return width, count.Int()
}

// ruledWidth lays out glyphs that alternate with rules. A rule names a point on
// what is there so far and one on the next glyph, out of twelve in three columns.
func ruledWidth(parts []lisp.Value, glyphWidth func(rune) int) int {
	const points, columns = 12, 3
	var left, right float64
	for i := 0; i < len(parts); i += 2 {
		if !parts[i].IsChar() {
			return 0
		}
		width, start := float64(glyphWidth(rune(parts[i].Int()))), 0.0
		if i > 0 && parts[i-1].IsNatural() {
			rule := parts[i-1].Int() & 0xFF
			start = left + (float64(rule/points%columns)*(right-left)-float64(rule%columns)*width)/2
		}
		left, right = min(left, start), max(right, start+width)
	}
	return int(math.Ceil(right - left))
}
