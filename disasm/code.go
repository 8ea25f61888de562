// Package disasm turns byte-code into listings: plain data for the screen and
// for checks, and text in several formats.
package disasm

import (
	"errors"
	"math"

	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var symByteCode = lisp.Known("byte-code")

// Code is a code object: a byte-code function, or a (byte-code STRING VECTOR
// DEPTH) form.
type Code struct {
	Object lisp.Value
	// Text is the code string. All closures of one function share it.
	Text      *lisp.String
	Constants []lisp.Value
	MaxDepth  int
	// Args is an integer descriptor, or a list of variables to bind dynamically.
	Args lisp.Value
}

// CodeOf returns the parts of v, and false if it is no code object.
func CodeOf(v lisp.Value) (Code, bool) {
	var args, text, constants, depth lisp.Value
	switch slots := v.Slots(); {
	case v.Is(lisp.KindFunc) && len(slots) > lisp.FuncDepth:
		args, text = slots[lisp.FuncArgs], slots[lisp.FuncCode]
		constants, depth = slots[lisp.FuncConstants], slots[lisp.FuncDepth]
	case v.Car() == symByteCode:
		text, constants, depth = v.Nth(1), v.Nth(2), v.Nth(3)
	}
	if !text.IsString() || !constants.Is(lisp.KindVector) {
		return Code{}, false
	}
	code := Code{Object: v, Text: text.Str(), Constants: constants.Slots(), Args: args}
	if depth.IsNatural() {
		code.MaxDepth = depth.Int()
	}
	return code, true
}

// IsForm reports whether c is a byte-code form rather than a function.
func (c Code) IsForm() bool { return c.Object.IsCons() }

// Bytes returns the bytes of the code, which must not be changed.
func (c Code) Bytes() []byte {
	if c.Text.Multibyte() {
		return lisp.AppendEncoded(nil, c.Text.Bytes())
	}
	return c.Text.Bytes()
}

// Interactive returns the interactive spec of a command, without its modes.
func (c Code) Interactive() (spec lisp.Value, isCommand bool) {
	slots := c.Object.Slots()
	if len(slots) <= lisp.FuncInteractive {
		return lisp.Nil, false
	}
	if spec = slots[lisp.FuncInteractive]; spec.Is(lisp.KindVector) && len(spec.Slots()) > 0 {
		spec = spec.Slots()[0]
	}
	return spec, true
}

// Verify decodes the code and verifies it for a major version of Emacs.
func (c Code) Verify(version int) ([]bytecode.Instruction, bytecode.Layout, *bytecode.Fault) {
	instructions, err := bytecode.Decode(c.Bytes())
	layout, fault := bytecode.Verify(&bytecode.Function{
		Instructions:  instructions,
		Version:       version,
		EntryDepth:    c.shape().slots(),
		MaxDepth:      c.MaxDepth,
		Constants:     len(c.Constants),
		IsSymbol:      func(i int) bool { return c.Constants[i].IsSymbol() },
		SwitchTargets: c.switchTargets,
	})
	if cut, ok := errors.AsType[*bytecode.Fault](err); ok && (fault == nil || fault.Kind == bytecode.NoReturn) {
		fault = cut
	}
	return instructions, layout, fault
}

func (c Code) switchTargets(index int) (targets []int, ok bool) {
	table := c.Constants[index].HashTable()
	if table == nil {
		return nil, false
	}
	for _, pc := range table.All {
		if !pc.IsNatural() || pc.Int() > math.MaxInt32 {
			return nil, false
		}
		targets = append(targets, pc.Int())
	}
	return targets, true
}
