package view

import (
	"slices"
	"unicode/utf8"

	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
)

// bufferReach is how many characters are shown on each side of point.
const bufferReach = 4000

// viewBuffer returns nil while the current buffer is of no concern to the code.
func (w Viewer) viewBuffer(f vm.Frame) *Buffer {
	b := w.M.Buffer()
	if b == nil || !b.Live() || b.End() == 1 && inspect.BufferName(b) == "*scratch*" && !worksOnText(f) {
		return nil
	}
	from, to := max(1, b.Point()-bufferReach), min(b.End(), b.Point()+bufferReach)
	chars := make([]rune, 0, to-from)
	for c := range b.Substring(from, to).Chars {
		if !utf8.ValidRune(c) || !b.Multibyte() && c >= utf8.RuneSelf {
			c = utf8.RuneError
		}
		chars = append(chars, c)
	}
	if cut := slices.Index(chars, '\n') + 1; from > 1 && from+cut <= b.Point() {
		chars, from = chars[cut:], from+cut
	}
	return &Buffer{
		Name: inspect.BufferName(b), Text: string(chars), Start: from, FirstLine: 1 + b.CountByte(0, b.Offset(from), '\n'),
		Point: b.Point(), Begin: b.Min(), End: b.Max(), Size: b.End() - 1,
	}
}

func worksOnText(f vm.Frame) bool {
	return f.Kind == vm.CodeFrame && slices.ContainsFunc(f.Code.Instructions(), func(in bytecode.Instruction) bool {
		return in.Op >= bytecode.Point && in.Op <= bytecode.EndOfLine || in.Op == bytecode.InsertN
	})
}
