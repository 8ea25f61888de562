package printing

import (
	"slices"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/strings"
)

// A field ties a spec, by character index in the format, to where its output ends.
type field struct{ from, to, outEnd, fromByte, outByte int }

// An insertion is a string with properties, and the bytes of the output that show it.
type insertion struct {
	text       *lisp.String
	start, end int
}

func (f *formatter) noteField(format []byte, from, to int) {
	var last field
	if len(f.fields) > 0 {
		last = f.fields[len(f.fields)-1]
	}
	next := field{from: last.from + lisp.CountChars(format[last.fromByte:from]), fromByte: from, outByte: len(f.out)}
	next.to, next.outEnd = next.from+to-from, last.outEnd+lisp.CountChars(f.out[last.outByte:])
	f.fields = append(f.fields, next)
}

// moved returns where a position in the format falls in the output. All of a spec's
// output goes with its %.
func (f *formatter) moved(pos int) int {
	i, _ := slices.BinarySearchFunc(f.fields, pos, func(x field, pos int) int { return x.from - pos })
	if i == 0 {
		return pos
	}
	return f.fields[i-1].outEnd + max(0, pos-f.fields[i-1].to)
}

// withProperties gives the result the properties of the format, and over them those
// of the arguments.
func (f *formatter) withProperties(result *lisp.String) (lisp.Value, error) {
	if !f.hasProperties && f.inserts == nil {
		return result.Value(), nil
	}
	var own []lisp.Span
	for _, span := range f.args[0].Str().Spans() {
		if start, end := f.moved(span.Start), f.moved(span.End); start < end {
			own = append(own, lisp.Span{Start: start, End: end, Plist: lisp.CopiedProperties(span.Plist)})
		}
	}
	inserted := f.insertedSpans()
	if own == nil {
		return result.WithSpans(inserted).Value(), nil
	}
	v := result.WithSpans(own).Value()
	for _, span := range inserted {
		plist := lisp.CopiedProperties(span.Plist) // adding them turns them round again
		if _, err := f.m.CallPrimitive("add-text-properties", lisp.Int(span.Start), lisp.Int(span.End), plist, v); err != nil {
			return lisp.Nil, err
		}
	}
	return v, nil
}

func (f *formatter) insertedSpans() (spans []lisp.Span) {
	out := lisp.NewString(f.out, true)
	for _, in := range f.inserts {
		start, end, before := out.CharIndex(in.start), out.CharIndex(in.end), len(spans)
		spans = strings.AppendSpans(spans, in.text, 0, min(end-start, in.text.Len()), start)
		// The properties of the last character also cover the padding after it.
		if last := len(spans) - 1; last >= before && spans[last].End == start+in.text.Len() {
			spans[last].End = end
		}
	}
	return spans
}
