package view

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Buffer is the part of the current buffer around point.
type Buffer struct {
	Name       string
	Text       string // whole lines, unless they are very long
	Start      int    // the position of Text's first character; each rune is one position
	FirstLine  int    // the number of Text's first line
	Point      int
	Mark       int  // 0 if it is not set
	Active     bool // the mark is
	Begin, End int  // of the accessible portion
	Size       int

	// Layers are those that touch Text: the overlays, and then the runs of text properties.
	Layers []Layer
	// Changes are what the last motion inserted, or gave other properties. An empty one is
	// a place at which text has gone.
	Changes []Range
}

// Range is the characters from one position up to another.
type Range struct{ From, To int }

// Holds reports whether the character at a position is in r.
func (r Range) Holds(position int) bool { return r.From <= position && position < r.To }

// Layer is an overlay, or a run of text with the same properties.
type Layer struct {
	Range
	Overlay    bool
	Properties []Property
}

// Property is one of a Layer's.
type Property struct{ Name, Value string }

// String spells the layer on one line.
func (l Layer) String() string {
	line := fmt.Sprintf("%s %d-%d:", map[bool]string{true: "overlay", false: "text"}[l.Overlay], l.From, l.To)
	for _, p := range l.Properties {
		line += " " + p.Name + " " + p.Value
	}
	return line
}

// LayersAt returns those of the character at a position, and the empty overlays before it.
func (b *Buffer) LayersAt(position int) (layers []Layer) {
	for _, l := range b.Layers {
		if l.Holds(position) || l.From == position {
			layers = append(layers, l)
		}
	}
	return layers
}

// bufferReach is how many characters are shown on each side of point.
const bufferReach = 4000

// viewBuffer returns nil while the current buffer is of no concern to the code.
func (w Viewer) viewBuffer(f vm.Frame, past *pastBuffer) *Buffer {
	b := w.M.Buffer()
	if b == nil || !b.Live() || b.End() == 1 && inspect.BufferName(b) == "*scratch*" && !worksOnText(f) {
		return nil
	}
	shown := shownOf(b)
	chars := charsOf(b.Substring(shown.From, shown.To).Chars, b.Multibyte())
	if cut := slices.Index(chars, '\n') + 1; shown.From > 1 && shown.From+cut <= b.Point() {
		chars, shown.From = chars[cut:], shown.From+cut
	}
	view := &Buffer{
		Name: inspect.BufferName(b), Text: string(chars), Start: shown.From, FirstLine: 1 + b.CountByte(0, b.Offset(shown.From), '\n'),
		Point: b.Point(), Begin: b.Min(), End: b.Max(), Size: b.End() - 1, Layers: w.viewLayers(b, shown),
	}
	if b.Mark().Buffer() != nil {
		view.Mark, view.Active = b.Mark().Position(), w.M.Value(symMarkActive).IsTrue()
	}
	if past != nil && past.name == view.Name {
		view.Changes = past.changes(b, shown, view.Layers)
	}
	return view
}

var symMarkActive = lisp.Known("mark-active")

func shownOf(b *text.Buffer) Range {
	return Range{max(1, b.Point()-bufferReach), min(b.End(), b.Point()+bufferReach)}
}

func charsOf(all func(yield func(rune) bool), multibyte bool) (chars []rune) {
	for c := range all {
		if !utf8.ValidRune(c) || !multibyte && c >= utf8.RuneSelf {
			c = utf8.RuneError
		}
		chars = append(chars, c)
	}
	return chars
}

func (w Viewer) viewLayers(b *text.Buffer, shown Range) (layers []Layer) {
	const mostOverlays = 2000
	overlays := slices.Clone(b.OverlaysTouching(shown.From, shown.To))
	slices.SortStableFunc(overlays, func(a, b *text.Overlay) int { return cmp.Compare(a.Start(), b.Start()) })
	for _, o := range overlays[:min(len(overlays), mostOverlays)] {
		layers = append(layers, Layer{Range{o.Start(), o.End()}, true, w.viewProperties(o.Plist)})
	}
	runs := len(layers)
	for _, span := range b.Spans(shown.From, shown.To, shown.From) {
		properties := w.viewProperties(span.Plist)
		if last := len(layers) - 1; last >= runs && layers[last].To == span.Start && slices.Equal(layers[last].Properties, properties) {
			layers[last].To = span.End
		} else if properties != nil {
			layers = append(layers, Layer{Range{span.Start, span.End}, false, properties})
		}
	}
	return layers
}

// viewProperties leaves out those that are nil, and the one that font lock puts on everything.
func (w Viewer) viewProperties(plist lisp.Value) (list []Property) {
	const most = 64
	for n := 0; plist.IsCons() && n < most; n, plist = n+1, plist.Cdr().Cdr() {
		if v := plist.Nth(1); v.IsTrue() && plist.Car().Name() != "fontified" {
			list = append(list, Property{cmp.Or(plist.Car().Name(), "?"), w.PreviewUpTo(v, 2*inspect.BriefPreview)})
		}
	}
	return list
}

func worksOnText(f vm.Frame) bool {
	return f.Kind == vm.CodeFrame && slices.ContainsFunc(f.Code.Instructions(), func(in bytecode.Instruction) bool {
		return in.Op >= bytecode.Point && in.Op <= bytecode.EndOfLine || in.Op == bytecode.InsertN
	})
}

// rememberBuffer returns nil for one that is too large to copy at each step.
func (w Viewer) rememberBuffer() *pastBuffer {
	const largest = 4 << 20
	b := w.M.Buffer()
	if b == nil || !b.Live() || b.End() > largest {
		return nil
	}
	return &pastBuffer{inspect.BufferName(b), b.Bytes(1, b.End()), shownOf(b), w.viewLayers(b, shownOf(b))}
}
