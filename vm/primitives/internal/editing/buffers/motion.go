package buffers

import (
	"math/big"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var motionPrimitives = []vm.Primitive{
	vm.Def("point", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) { return lisp.Int(m.Buffer().Point()), nil }),
	ofCurrent("point-min", func(b *text.Buffer) lisp.Value { return lisp.Int(b.Min()) }),
	ofCurrent("point-max", func(b *text.Buffer) lisp.Value { return lisp.Int(b.Max()) }),
	ofCurrent("bobp", func(b *text.Buffer) lisp.Value { return lisp.Bool(b.Point() == b.Min()) }),
	ofCurrent("eobp", func(b *text.Buffer) lisp.Value { return lisp.Bool(b.Point() == b.Max()) }),
	ofCurrent("bolp", func(b *text.Buffer) lisp.Value {
		return lisp.Bool(b.Point() == b.Min() || b.ByteAt(b.PointOffset()-1) == '\n')
	}),
	ofCurrent("eolp", func(b *text.Buffer) lisp.Value {
		return lisp.Bool(b.Point() == b.Max() || b.ByteAt(b.PointOffset()) == '\n')
	}),
	vm.Def("goto-char", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0].Is(lisp.KindBignum) {
			return lisp.Nil, lisp.WrongType(symIntegerOrMarker, a[0])
		}
		pos, err := Position(a[0])
		if err == nil {
			err = MovePoint(m, m.Buffer().Clip(pos))
		}
		return a[0], err
	}),
	vm.Def("forward-char", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return moveChars(m, a[0], 1) }),
	vm.Def("backward-char", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return moveChars(m, a[0], -1) }),
	vm.Def("forward-line", 0, 1, forwardLine),
	vm.Def("pos-bol", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		n, err := Count(a[0])
		return lisp.Int(LineStart(m.Buffer(), m.Buffer().Point(), n-1)), err
	}),
	vm.Def("pos-eol", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		n, err := Count(a[0])
		return lisp.Int(LineEnd(m.Buffer(), m.Buffer().Point(), n-1)), err
	}),
	vm.Def("line-number-at-pos", 0, 2, lineNumber),
}

var (
	symBeginningOfBuffer = lisp.Known("beginning-of-buffer")
	symEndOfBuffer       = lisp.Known("end-of-buffer")
)

// checkReach returns the error, if any, for going to pos in b.
func checkReach(b *text.Buffer, pos int) error {
	switch {
	case pos < b.Min():
		return lisp.NewSignal(symBeginningOfBuffer)
	case pos > b.Max():
		return lisp.NewSignal(symEndOfBuffer)
	}
	return nil
}

func moveChars(m *vm.Machine, count lisp.Value, direction int) (lisp.Value, error) {
	if count.IsTrue() {
		n, err := lisp.CheckFixnum(count)
		if err != nil {
			return lisp.Nil, err
		}
		direction *= n
	}
	b := m.Buffer()
	pos := b.Point() + direction
	if err := MovePoint(m, b.Clip(pos)); err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, checkReach(b, pos)
}

// findNewline returns the offset of the n'th newline after an offset or, if n is
// negative, before it. If there are too few, it says by how many.
func findNewline(b *text.Buffer, offset, n int) (found, missing int) {
	for ; n > 0; n-- {
		if found = b.IndexByte(offset, b.MaxOffset(), '\n'); found < 0 {
			return b.MaxOffset(), n
		}
		offset = found + 1
	}
	for ; n < 0; n++ {
		if found = b.LastIndexByte(b.MinOffset(), offset, '\n'); found < 0 {
			return b.MinOffset(), n
		}
		offset = found
	}
	return found, 0
}

func lineStartOffset(b *text.Buffer, offset, lines int) (start, missing int) {
	if lines <= 0 {
		lines--
	}
	if start, missing = findNewline(b, offset, lines); missing == 0 {
		start++
	}
	return start, missing
}

// LineStart returns the start of the line that is so many lines after that of pos.
func LineStart(b *text.Buffer, pos, lines int) int {
	offset, _ := lineStartOffset(b, b.Offset(pos), lines)
	return b.Position(offset)
}

// LineEnd returns the end of the line that is so many lines after that of pos.
func LineEnd(b *text.Buffer, pos, lines int) int {
	if lines >= 0 {
		lines++
	}
	offset, _ := findNewline(b, b.Offset(pos), lines)
	return b.Position(offset)
}

func forwardLine(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := Count(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	b := m.Buffer()
	offset, missing := lineStartOffset(b, b.PointOffset(), n)
	if missing < 0 {
		missing++
	} else if missing > 0 && offset != b.PointOffset() && b.ByteAt(offset-1) != '\n' {
		// A last line with no newline counts as passed.
		missing--
	}
	if !watchesPoint(m) {
		b.SetPointBoth(m.Heap, b.Position(offset), offset)
	} else if err := MovePoint(m, b.Position(offset)); err != nil {
		return lisp.Nil, err
	}
	if huge := a[0].Bignum(); huge != nil {
		return lisp.BigInteger(new(big.Int).Add(huge, big.NewInt(int64(missing-n)))), nil
	}
	return lisp.Int(missing), nil
}

func lineNumber(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	if _, isMarker := lisp.As[*text.Marker](a[0]); !isMarker && a[0].IsTrue() {
		if _, err := lisp.CheckFixnum(a[0]); err != nil {
			return lisp.Nil, err
		}
	}
	pos, err := PositionOr(a[0], b.Point())
	if err != nil {
		return lisp.Nil, err
	}
	low, high := 1, b.End()
	if m.Version < since.LineNumbersPastNarrowing {
		low, high = b.Min(), b.Max()
	}
	if pos < low || pos > high {
		return lisp.Nil, lisp.OutOfRange(lisp.Int(pos), lisp.Int(low), lisp.Int(high))
	}
	from := 0
	if a[1].IsNil() {
		from, pos = b.MinOffset(), b.Clip(pos)
	}
	return lisp.Int(b.CountByte(from, b.Offset(pos), '\n') + 1), nil
}
