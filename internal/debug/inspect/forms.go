package inspect

import (
	"cmp"
	"slices"
	"strings"

	"elcdbg/internal/source/srcmap"
	"elcdbg/vm/bytecode"
)

// Forms knows which source forms each instruction of some code is in. A form that was
// compiled to no instruction of its own, as most of progn's are, is not among them.
type Forms struct {
	Instructions []bytecode.Instruction

	code   *srcmap.Code
	spans  []srcmap.Span // each after those that hold it
	around map[srcmap.Span][]srcmap.Span
}

// NewForms takes the map of some code, and its instructions.
func NewForms(code *srcmap.Code, instructions []bytecode.Instruction) *Forms {
	f := &Forms{Instructions: instructions, code: code, around: map[srcmap.Span][]srcmap.Span{}}
	for i := range instructions {
		if span := code.Span(i); span.Line > 0 {
			f.spans = append(f.spans, span)
		}
	}
	slices.SortFunc(f.spans, func(a, b srcmap.Span) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, b.EndLine-a.EndLine, b.EndColumn-a.EndColumn)
	})
	// The definition of the function is no form that it evaluates. Nor is a form of which it is
	// only a part, as a cleanup is of unwind-protect; the last return is in that.
	if f.spans = slices.Compact(f.spans); len(f.spans) > 0 && Within(f.spans[len(f.spans)-1], f.spans[0]) {
		if head := f.Head(f.spans[0]); head == "lambda" || f.spans[0].Column == 0 && strings.Contains(head, "def") ||
			code.Span(len(instructions)-1) == f.spans[0] {
			f.spans = f.spans[1:]
		}
	}
	return f
}

// Within reports whether a span lies in another.
func Within(inner, outer srcmap.Span) bool {
	return cmp.Or(inner.Line-outer.Line, inner.Column-outer.Column) >= 0 && cmp.Or(inner.EndLine-outer.EndLine, inner.EndColumn-outer.EndColumn) <= 0
}

// Around returns the forms that an instruction is in, outermost first.
func (f *Forms) Around(i int) []srcmap.Span {
	own := f.code.Span(i)
	around, known := f.around[own]
	if !known {
		around = slices.Clip(slices.DeleteFunc(slices.Clone(f.spans), func(span srcmap.Span) bool { return !Within(own, span) }))
		f.around[own] = around
	}
	return around
}

// Text returns a form as far as its first line goes.
func (f *Forms) Text(span srcmap.Span) string {
	line := []rune(f.code.Lines[span.Line-1])
	if span.EndLine > span.Line {
		return string(line[min(span.Column, len(line)):]) + " …)"
	}
	return string(line[min(span.Column, len(line)):min(span.EndColumn, len(line))])
}

// Head returns the first word of a form that is a list, else "".
func (f *Forms) Head(span srcmap.Span) string {
	rest, isList := strings.CutPrefix(f.Text(span), "(")
	if !isList {
		return ""
	}
	return rest[:strings.IndexAny(rest+" ", " \t()")]
}

// IsCompound reports whether a form has others in it to be evaluated.
func (f *Forms) IsCompound(span srcmap.Span) bool { return strings.IndexAny(f.Text(span), "(`") == 0 }

// IsConstant reports whether the value of a form can be read off it.
func (f *Forms) IsConstant(span srcmap.Span) bool {
	text := f.Text(span)
	return text == "nil" || text == "t" || strings.IndexAny(text, `"'#:?[`) == 0 || strings.Trim(text, "0123456789+-.") == ""
}

// Assigns reports whether the value of a form is the one that it stores.
func (f *Forms) Assigns(span srcmap.Span) bool {
	return slices.Contains([]string{"setq", "setf", "push", "cl-incf", "cl-decf", "incf", "decf"}, f.Head(span))
}
