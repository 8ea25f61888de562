package restore

import (
	"cmp"

	"elcdbg/loader/internal/image"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var symUndoList = lisp.Known("buffer-undo-list")

// Unread returns the descriptions of the captured buffers whose text the machine has not
// read, and the names of the others.
func Unread(decoder *image.Decoder) (unread []lisp.Value, others []string) {
	names, _ := decoder.Fact("names")
	read := map[*text.Buffer]bool{} // by base buffer
	for described := range decoder.Buffers().Items {
		b, _ := lisp.As[*text.Buffer](described.Slots()[bufferObject])
		base := cmp.Or(b.Base(), b)
		if read[base] = read[base] || b.WasRead(); read[base] {
			others = append(others, names.Car().Car().Str().String())
		} else {
			unread = append(unread, described)
		}
		names = names.Cdr()
	}
	return unread, others
}

// Empty takes out the text of some buffers and, if thorough, their overlays' properties
// and their own variables.
func Empty(m *vm.Machine, n *image.Narrowing, buffers []lisp.Value, thorough bool) {
	const cdr, details = 1, 1
	for _, described := range buffers {
		d := described.Slots()
		if d[bufferText].IsString() {
			n.Blank(d[bufferText])
		}
		n.Clear(described, bufferRuns)
		for local := range d[bufferLocals].Items {
			switch {
			case local.Cdr().IsSymbol():
			case local.Car() == symUndoList:
				n.Clear(local, cdr)
			case thorough && !m.Symbol(local.Car()).Has(lisp.BuiltIn|lisp.PerBuffer):
				n.LeaveOut(local, cdr)
			}
		}
		for entry := range d[bufferOverlays].Items {
			if thorough {
				n.Clear(entry.Car(), details)
			}
		}
	}
}
