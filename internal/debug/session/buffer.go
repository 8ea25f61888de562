package session

import (
	"slices"
	"unicode/utf8"

	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/text"
)

// bufferReach is how many characters are shown on each side of point.
const bufferReach = 4000

func bufferName(b *text.Buffer) string {
	if b == nil || !b.Live() {
		return "(killed)"
	}
	return b.Name().Str().String()
}

// viewBuffer returns nil while the current buffer is of no concern to the code.
func (r *run) viewBuffer(f vm.Frame) *Buffer {
	b := r.m.Buffer()
	if b == nil || !b.Live() || b.End() == 1 && bufferName(b) == "*scratch*" && !worksOnText(f) {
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
		Name: bufferName(b), Text: string(chars), Start: from, FirstLine: 1 + b.CountByte(0, b.Offset(from), '\n'),
		Point: b.Point(), Begin: b.Min(), End: b.Max(), Size: b.End() - 1,
	}
}

func worksOnText(f vm.Frame) bool {
	return f.Kind == vm.CodeFrame && slices.ContainsFunc(f.Code.Instructions(), func(in bytecode.Instruction) bool {
		return in.Op >= bytecode.Point && in.Op <= bytecode.EndOfLine || in.Op == bytecode.InsertN
	})
}
