package display

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/interaction/script"
	"elcdbg/vm/text"
)

type primitive = vm.Primitive

// The size of batch Emacs's frame.
const (
	initialColumns = 80
	initialLines   = 25
)

// state is the frame and all that is in it.
type state struct {
	frame                *frame
	terminal             *terminal
	root, mini, selected *window
	first                *window // the window that the frame was made with
	windowsMade          int
	selections           int
	size                 [2]int // of the frame, with its menu bar
	textLines            int
	lastStarts           map[*text.Buffer]int // where a buffer's last window started
	lastListed           lisp.Value           // see frameOrBufferChanged
	scratch              *text.Buffer
	faces                lisp.Value // the frame's table of faces, once it is needed
}

var states = vm.NewState(func(m *vm.Machine) *state {
	lines, columns, told := initialLines, initialColumns, initialLines
	if m.Version < since.FullBatchFrame {
		lines, columns, told = 10, 10, 9
	}
	st := &state{
		frame: newFrame(told, columns), terminal: newTerminal(), root: newWindow(1), mini: newWindow(2),
		windowsMade: 2, selections: 1, lastStarts: map[*text.Buffer]int{},
	}
	st.size, st.textLines = [2]int{lines, columns}, lines
	st.selected, st.first, st.root.useTime = st.root, st.root, 1
	place := func(e *extent, edge, size int) { e.pixelEdge, e.edge, e.pixels, e.cells = edge, edge, size, size }
	place(&st.root.extent[vertical], 0, lines-1)
	place(&st.mini.extent[vertical], lines-1, 1)
	place(&st.root.extent[horizontal], 0, columns)
	place(&st.mini.extent[horizontal], 0, columns)
	return st
})

func start(m *vm.Machine) error {
	states.Of(m).scratch = m.Buffer()
	return nil
}

// screen is one call of a primitive of this family.
type screen struct {
	*script.Run
	*state
}

// def defines a primitive that finds each live window showing a live buffer.
func def(name string, least, most int, body func(s screen, a []lisp.Value) lisp.Value) primitive {
	return script.Def(name, least, most, func(r *script.Run, a []lisp.Value) lisp.Value {
		s := screen{r, states.Of(r.Machine)}
		if s.mini.buffer == nil {
			s.open()
		}
		s.replaceKilled(s.root)
		s.replaceKilled(s.mini)
		if !s.OK() {
			return lisp.Nil
		}
		return body(s, a)
	})
}

// open gives the first two windows their buffers, and the frame its parameters.
func (s screen) open() {
	s.attach(s.root, s.scratch, 1, 1)
	s.attach(s.mini, s.namedBuffer(" *Minibuf-0*"), 1, 1)
	s.Assign(&s.frame.buffers, lisp.List(s.scratch.Value()))
	parameters, _ := s.Fact("frame-parameters")
	s.Assign(&s.frame.parameters, parameters)
	parameters, _ = s.Fact("terminal-parameters")
	s.Assign(&s.terminal.parameters, parameters)
}

func (s screen) namedBuffer(name string) *text.Buffer {
	b, err := buffers.GetCreate(s.Machine, name)
	if s.Fail(err); b == nil {
		return s.Buffer()
	}
	return b
}

// attach makes a window show a buffer, with no more ado.
func (s screen) attach(w *window, b *text.Buffer, start, point int) {
	set(s, &w.buffer, b)
	if b.Live() {
		w.start.Set(s.Heap, b, b.Clip(start))
		w.point.Set(s.Heap, b, b.Clip(point))
		w.oldPoint.Set(s.Heap, b, b.Clip(point))
	}
}

// replaceKilled finds other buffers for the windows whose buffers have been killed.
func (s screen) replaceKilled(w *window) {
	for _, child := range w.children {
		s.replaceKilled(child)
	}
	if w.live() && !w.buffer.Live() {
		b := s.spareBuffer()
		s.Assign(&w.dedicated, lisp.Nil)
		s.attach(w, b, 1, b.Point())
	}
}

// listedBuffers returns the buffers whose names do not start with a space.
func listedBuffers(s screen) (listed []*text.Buffer) {
	for _, b := range buffers.All(s.Machine) {
		if name := b.Name().Str(); name.Len() > 0 && name.At(0) != ' ' {
			listed = append(listed, b)
		}
	}
	return listed
}

// spareBuffer returns a buffer for a window that has none.
func (s screen) spareBuffer() *text.Buffer {
	if listed := listedBuffers(s); len(listed) > 0 {
		return listed[0]
	}
	return s.namedBuffer("*scratch*")
}
