package check

import (
	"cmp"
	"fmt"
	"slices"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/analysis/check/shape"
	"elcdbg/vm/lisp"
)

// checkShapes reports what the compiler that built the file is known to get wrong.
func (s *scanner) checkShapes() {
	if s.outdated {
		return
	}
	for number, form := range s.outline.Forms {
		f := s.families[s.source.Owners[number-1]]
		for _, m := range shape.Find(form, s.version, compiledForm{s, f}) {
			at := place{pc: NoPC, anchor: outline.Anchor{Form: number, Symbol: m.Symbol}}
			if f != nil {
				at.in = f.root
			}
			s.report(at, compilerFault, Warning, "the compiler of Emacs %s gets this wrong: %s", cmp.Or(s.release, fmt.Sprint(s.version)), m.Message)
		}
	}
}

// compiledForm is the code of a definition or, if that is nil, of the whole file.
type compiledForm struct {
	*scanner
	family *family
}

// IsLexical implements shape.Code.
func (c compiledForm) IsLexical(name string) bool {
	return c.lexical && c.uses[name]&(binds|defines) == 0
}

func (c compiledForm) hasConstant(is func(lisp.Value) bool) bool {
	for f, r := range c.routines {
		if (c.family == nil || r.family == c.family) && slices.ContainsFunc(f.Constants, is) {
			return true
		}
	}
	return false
}

// HasConstant implements shape.Code.
func (c compiledForm) HasConstant(number lisp.Value) bool {
	return c.hasConstant(func(v lisp.Value) bool { return c.contents.Heap.Eql(v, number) })
}

// HasKey implements shape.Code.
func (c compiledForm) HasKey(key lisp.Value) bool {
	return c.hasConstant(func(v lisp.Value) bool {
		if table := v.HashTable(); table != nil && table.Test().Name() == "equal" {
			_, found, _ := c.contents.Heap.GetHash(table, key) // a string compares with anything
			return found
		}
		return false
	})
}
