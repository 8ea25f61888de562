package listing

import (
	"errors"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

// sourceOf returns the map of a function. Both are nil if no source was asked for.
func (w *writer) sourceOf(f *loader.Function) (*srcmap.Code, error) {
	if w.source == nil {
		return nil, nil
	}
	code, err := w.source.For(w.Heap, f)
	if errors.Is(err, srcmap.ErrStale) {
		err = w.source.Stale(w.File)
	}
	return code, err
}

// sourceLine writes the line of an instruction, if that of the one before is another.
func (w *writer) sourceLine(code *srcmap.Code, i int) {
	if code == nil {
		return
	}
	if line := code.Span(i).Line; line > 0 && (i == 0 || code.Span(i-1).Line != line) {
		w.printf("  ;; %d: %s\n", line, safetext.Expanded(strings.TrimSpace(code.Lines[line-1]), 0))
	}
}
