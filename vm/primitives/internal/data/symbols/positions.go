package symbols

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var positions = []vm.Primitive{
	vm.Def("bare-symbol", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return bare(m, a[0]) }),
	vm.Def("remove-pos-from-symbol", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if p := a[0].Positioned(); p != nil {
			return p.Symbol, nil
		}
		return a[0], nil
	}),
	vm.Def("symbol-with-pos-pos", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if p := a[0].Positioned(); p != nil {
			return lisp.Int(p.Pos), nil
		}
		return lisp.Nil, lisp.WrongType(symPositionedp, a[0])
	}),
	vm.Def("position-symbol", 2, 2, positionSymbol),
}

var (
	symSymbolp            = lisp.Known("symbolp")
	symPositionedp        = lisp.Known("symbol-with-pos-p")
	symFixnumOrPositioned = lisp.Known("fixnum-or-symbol-with-pos-p")
)

func bare(m *vm.Machine, v lisp.Value) (lisp.Value, error) {
	if p := v.Positioned(); p != nil {
		return p.Symbol, nil
	}
	if !v.IsSymbol() && m.Version < since.BareSymbolNamesBoth {
		return lisp.Nil, lisp.WrongType(symPositionedp, v)
	} else if !v.IsSymbol() {
		return lisp.Nil, lisp.WrongType(lisp.List(symSymbolp, symPositionedp), v)
	}
	return v, nil
}

func positionSymbol(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	symbol, err := bare(m, a[0])
	switch p := a[1].Positioned(); {
	case err != nil:
		return lisp.Nil, err
	case p != nil:
		return lisp.WithPosition(symbol, p.Pos), nil
	case a[1].IsFixnum():
		return lisp.WithPosition(symbol, a[1].Int()), nil
	}
	return lisp.Nil, lisp.WrongType(symFixnumOrPositioned, a[1])
}
