package display

import (
	"fmt"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// DeadWindow returns a deleted window with the number that a printed one has.
func DeadWindow(m *vm.Machine, printed lisp.Value) lisp.Value {
	st, number := states.Of(m), 0
	if s := printed.Str(); s != nil {
		_, _ = fmt.Sscanf(s.String(), "#<window %d", &number) // Any number will do.
	}
	st.windowsMade = max(st.windowsMade, number)
	return newWindow(number).Value()
}

// Restore gives the frame the size, windows and parameters of a captured one. Its
// argument is (SELECTED ROOT MINIBUFFER PARAMETERS); see elcdbg--window.
var Restore = def("", 1, 1, func(s screen, a []lisp.Value) lisp.Value {
	root, mini := s.revive(a[0].Nth(1), nil), s.revive(a[0].Nth(2), nil)
	selected := s.check(liveWindow, a[0].Car())
	if !s.OK() || !s.Require(mini.live(), "window-live-p", mini.Value()) {
		return lisp.Nil
	}
	s.discard(s.root)
	s.root, s.mini, s.selected, s.first = root, mini, selected, nil
	s.frame.menuLines = root.extent[vertical].edge
	s.textLines = root.extent[vertical].cells + mini.extent[vertical].cells
	s.size = [2]int{vertical: s.frame.menuLines + s.textLines, horizontal: root.extent[horizontal].cells}
	s.frame.told = [2]int{vertical: s.textLines, horizontal: s.size[horizontal]}
	s.frame.parameters = lisp.Nil
	var stored lisp.ListBuilder
	for _, entry := range s.Elements(a[0].Nth(3)) {
		switch v := entry.Cdr(); entry.Car().Name() {
		case "buffer-list", "buried-buffer-list":
			s.setFrameParameter(entry.Car(), v)
		case "name":
			if v.IsString() {
				s.frame.name = v
			}
		case "window-system":
		default:
			stored.Add(entry)
		}
	}
	s.frame.parameters = stored.List()
	return lisp.Nil
}).Body

// revive makes a dead window what it is described as.
func (s screen) revive(described lisp.Value, parent *window) *window {
	d := described.Slots()
	if !s.Require(len(d) == 7, "windowp", described) {
		return nil
	}
	w := s.check(kind{"windowp", func(w *window) bool { return !w.valid() && w.parent == nil }}, d[0])
	if w == nil {
		return nil
	}
	w.parent, w.along, w.parameters = parent, axisOf(d[2]), d[5]
	for along, e := range d[3:5] {
		edge, size := s.Fixnum(e.Car()), s.Fixnum(e.Nth(1))
		w.extent[along] = extent{edge, size, edge, size, e.Nth(2)}
	}
	if d[1].IsNil() {
		s.reviveLeaf(w, d[6])
		return w
	}
	w.combinationLimit, w.children = d[6], []*window{w} // It is valid now, so it cannot be its own child.
	var children []*window
	for _, child := range s.Elements(d[1]) {
		children = append(children, s.revive(child, w))
	}
	if w.children = nil; s.OK() {
		w.children = children
	}
	return w
}

func (s screen) reviveLeaf(w *window, d lisp.Value) {
	b, ok := lisp.As[*text.Buffer](d.Car())
	if !s.Require(ok && b.Live(), "buffer-live-p", d.Car()) {
		return
	}
	s.attach(w, b, s.Fixnum(d.Nth(1)), s.Fixnum(d.Nth(2)))
	w.hscroll, w.useTime = s.Fixnum(d.Nth(3)), s.Fixnum(d.Nth(4))
	for i, margin := range []lisp.Value{d.Nth(5).Car(), d.Nth(5).Cdr()} {
		if margin.IsNatural() {
			w.margins[i] = margin.Int()
		}
	}
	w.dedicated, w.displayTable, w.prevBuffers, w.nextBuffers = d.Nth(6), d.Nth(7), d.Nth(8), d.Nth(9)
	s.selections = max(s.selections, w.useTime)
}
