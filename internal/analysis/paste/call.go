package paste

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Call is text that the user wants evaluated, and that may hold pasted byte-code.
type Call struct {
	Text string
	// Paths are the files and folders in which to look for the code's origin.
	Paths []string
	// IsCondition reports whether a name is that of an error.
	IsCondition func(name string) bool
	// Ask gets from the user an argument that a frame of a backtrace does not show whole.
	Ask func(prompt string) (answer string, ok bool)
}

// Expression returns what to evaluate, and notes for the user. An expression
// stays one, with its byte-code mended, and a frame of a backtrace is called. In any
// other text, the first function is called with the arguments that a backtrace shows after it.
func (c Call) Expression() (expr string, notes []string, err error) {
	h, text := lisp.NewHeap(version), []byte(c.Text)
	if frame, size := readFrame(h, bytes.TrimSpace(text)); size > 0 && size == len(bytes.TrimSpace(text)) && frame.Function != "byte-code" {
		return frame.call(h, c.Ask)
	}
	pieces, err := Find(h, text)
	if len(pieces) == 0 {
		if _, unreadable := loader.ReadExpression(h, c.Text); err == nil && unreadable != nil {
			err = Missing(text)
		}
		return c.Text, nil, err
	}
	asTyped := c.isExpression(h, c.Text)
	if asTyped {
		// What the reader takes for a string is no code.
		pieces = slices.DeleteFunc(pieces, func(p *Piece) bool { return p.reading.quoted })
	}
	Trace(h, pieces, c.Paths)
	if mended := mend(h, c.Text, pieces, asTyped); c.isExpression(h, mended) {
		return mended, notesOf(pieces...), nil
	}
	// An error's data come before the frame that has the arguments.
	piece := pieces[0]
	if i := slices.IndexFunc(pieces, func(p *Piece) bool { return p.Args.IsTrue() && bytes.Equal(p.Bytes(), piece.Bytes()) }); i >= 0 {
		piece.Args = pieces[i].Args
	}
	expr, err = piece.call(h)
	return expr, notesOf(piece), err
}

func notesOf(pieces ...*Piece) (notes []string) {
	for _, p := range pieces {
		for _, note := range p.Notes() {
			notes = append(notes, "the pasted code: "+note)
		}
	}
	return notes
}

// isExpression tells a call from the data of an error, which also read as a list.
func (c Call) isExpression(h *lisp.Heap, text string) bool {
	form, err := loader.ReadExpression(h, text)
	if err != nil || !form.IsCons() {
		return false
	}
	// These two are functions as well, and their data are no more than a string.
	name := form.Car().Name()
	return !c.IsCondition(name) || (name == "error" || name == "user-error") && form.Cdr().Cdr().IsCons()
}

// mend prints each piece back into the text, but for those that are best left as typed.
func mend(h *lisp.Heap, text string, pieces []*Piece, asTyped bool) string {
	var mended strings.Builder
	from := 0
	for _, p := range pieces {
		untouched := len(p.reading.notes()) == 0 || p.Loss != ""
		if p.start >= from && (p.Restored || !asTyped || !untouched) {
			mended.WriteString(text[from:p.start] + h.Inspect(p.Object))
			from = p.end
		}
	}
	return mended.String() + text[from:]
}

func (p *Piece) call(h *lisp.Heap) (string, error) {
	if p.Loss != "" && !p.Restored {
		return "", fmt.Errorf("bytes were lost in pasting: %s; -L DIR looks for the original in compiled files", p.Loss)
	}
	if p.IsForm() {
		return h.Inspect(p.Object), nil
	}
	args := p.Code.Args
	if required := args.IsCons() && args.Car().Name() != "&optional" && args.Car().Name() != "&rest"; p.Args.IsNil() {
		if fewest, _ := p.Arity(); fewest > 0 || required {
			return "", fmt.Errorf("the pasted function takes %s; put the arguments right after it, as in #[...](1 2)", p.Signature(""))
		}
	}
	expr := "(funcall " + h.Inspect(p.Object)
	for arg := range p.Args.Items {
		expr += " " + quoted(h, arg)
	}
	return expr + ")", nil
}
