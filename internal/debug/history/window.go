package history

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// The bounds of a window.
const (
	windowPoints  = 1 << 12
	windowFrames  = 1 << 17 // saved, over all its points
	windowChanges = 1 << 19 // in its journal
)

// A window is the recent past of a run. The machine can be made to show any of
// its points at once, by winding the journal and swapping in the saved stacks.
// It has every instruction from its first point to its last, which is the head.
type window struct {
	journal *lisp.Journal
	records []record
	cursor  int // the record that the machine shows
	frames  int
	epoch   int // of the breakpoints that the records' hits are for
}

type record struct {
	Point
	control *vm.Control // while the machine shows this record, the head's
	mark    int
	output  int64
}

// windowSpan is how many instructions are worth remembering at a depth of frames.
func windowSpan(depth int) int64 {
	const fewest = 16
	return int64(max(fewest, min(windowPoints/2, windowFrames/2/(depth+1))))
}

func (w *window) isOpen() bool { return w.journal != nil }

func (w *window) rewound() bool { return w.cursor < len(w.records)-1 }

// add records the head of the run.
func (w *window) add(r *run) {
	if w.journal == nil || w.epoch != r.h.epoch {
		*w = window{journal: new(lisp.Journal), epoch: r.h.epoch}
		r.M.SetJournal(w.journal)
	}
	w.records = append(w.records, record{r.head, r.M.Save(), w.journal.Mark(), r.output.shown})
	w.frames += r.head.Depth
	for len(w.records) > 1 && w.overfull() {
		w.forget(len(w.records) / 2)
	}
	w.cursor = len(w.records) - 1
}

func (w *window) overfull() bool {
	return len(w.records) > windowPoints || w.frames > windowFrames || w.journal.Mark()-w.records[0].mark > windowChanges
}

// forget drops the oldest n records.
func (w *window) forget(n int) {
	for _, old := range w.records[:n] {
		w.frames -= old.Depth
	}
	w.records = slices.Delete(w.records, 0, n)
	w.journal.Forget(w.records[0].mark)
}

// drop empties the window, which must show the head.
func (w *window) drop(m *vm.Machine) {
	if w.isOpen() {
		*w = window{}
		m.SetJournal(nil)
	}
}

// seek makes the machine show a record.
func (w *window) seek(r *run, i int) {
	if w.rewound() {
		r.M.Swap(w.records[w.cursor].control)
	}
	w.cursor = i
	w.journal.Seek(w.records[i].mark)
	r.output.shown = w.records[i].output
	if w.rewound() {
		r.M.Swap(w.records[i].control)
	}
}

func (w *window) toHead(r *run) {
	if w.rewound() {
		w.seek(r, len(w.records)-1)
	}
}

// find returns the record of a moment.
func (w *window) find(at Moment) (int, bool) {
	return slices.BinarySearchFunc(w.records, at, func(rec record, at Moment) int { return rec.compare(at) })
}

// last returns the latest point before a moment that passes a test.
func (w *window) last(before Moment, test func(*Point) bool) (Moment, bool) {
	end, _ := w.find(before)
	for i := end - 1; i >= 0; i-- {
		if p := &w.records[i].Point; test(p) {
			return p.Moment, true
		}
	}
	return Moment{}, false
}

// amend records the head again, after the user has changed it.
func (w *window) amend(r *run) {
	if last := len(w.records) - 1; last >= 0 {
		w.records[last].control, w.records[last].mark, w.records[last].output = r.M.Save(), w.journal.Mark(), r.output.shown
	}
}

// ForgetWindow empties the window, which must show the head. The next way back is a replay.
func (h *History) ForgetWindow() { h.run.window.drop(h.run.M) }
