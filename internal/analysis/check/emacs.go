package check

import (
	"regexp"
	"strings"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// fresh answers for a newly started Emacs. Its machine runs nothing.
type fresh struct {
	m *vm.Machine
	// release is "" without an Emacs. The machine then knows the primitives and
	// little else, so that a name which it lacks proves nothing.
	release   string
	functions map[string]*definition
	prefixes  map[string]bool
}

func newFresh(setup *loader.Setup) (*fresh, error) {
	m, err := setup.Plain().Machine(nil, nil)
	return &fresh{m: m, release: setup.Release(), functions: map[string]*definition{}}, err
}

func (e *fresh) cell(name string, cell lisp.Cell) lisp.Value {
	if symbol := e.m.Obarray().Find([]byte(name)); symbol != nil {
		return e.m.Cell(symbol, cell)
	}
	return lisp.Nil
}

// function returns the definition of a name, or nil.
func (e *fresh) function(name string) *definition {
	d, known := e.functions[name]
	if known {
		return d
	}
	if v := e.cell(name, lisp.FunctionCell); v.IsTrue() {
		d = &definition{name: name, behavior: signatureOf(v)}
		switch head := v.Car().Name(); {
		case v.IsSymbol():
			d.kind, d.target = isAlias, v.Name()
		case head == "macro" || v.Subr() != nil && v.Subr().Max == lisp.Unevalled:
			d.kind, d.special = isMacro, head != "macro"
		case head == "autoload" && v.Nth(1).IsString():
			d.kind, d.target = isAutoload, v.Nth(1).Str().String()
			if typ := v.Nth(4); typ == lisp.T || typ.Name() == "macro" {
				d.kind = isMacroAutoload
			}
		}
	}
	e.functions[name] = d
	return d
}

// hasPrefix reports whether the name of a function that is loaded starts with a word.
func (e *fresh) hasPrefix(word string) bool {
	if e.prefixes == nil {
		e.prefixes = map[string]bool{}
		for _, name := range e.names(lisp.FunctionCell) {
			if prefix := prefixOf(name); !e.prefixes[prefix] && e.cell(name, lisp.FunctionCell).Car().Name() != "autoload" {
				e.prefixes[prefix] = true
			}
		}
	}
	return e.prefixes[word]
}

// variable reports whether a variable has a value, and whether it is special.
func (e *fresh) variable(name string) (bound, special bool) {
	symbol := e.m.Obarray().Find([]byte(name))
	if symbol == nil {
		return false, false
	}
	special = symbol.Has(lisp.Special)
	return special || symbol.Has(lisp.Indirect) || *symbol.Raw(lisp.ValueCell) != lisp.Unbound, special
}

// strings returns the names or strings in the list that a variable holds.
func (e *fresh) strings(variable string) (list []string) {
	for item := range e.cell(variable, lisp.ValueCell).Items {
		if item.IsString() {
			list = append(list, item.Str().String())
		} else {
			list = append(list, item.Name())
		}
	}
	return list
}

// names lists the symbols that have something in a cell.
func (e *fresh) names(cell lisp.Cell) (list []string) {
	for _, symbol := range e.m.Obarray().Symbols() {
		if v := *symbol.Raw(cell); v != lisp.Unbound && (cell == lisp.ValueCell || v.IsTrue()) {
			list = append(list, symbol.Name())
		}
	}
	return list
}

var optionalPart = regexp.MustCompile(`^(x|w32|ns|mac|pgtk|haiku|android|msdos|xwidget|image|imagemagick|font|fontset|fringe|scroll-bar|tool-bar|lcms|inotify|kqueue|gfile)-|-(fontset|fringe|scroll-bar)(-|$)`)

// isOfOtherBuilds reports whether a name is like those that Emacs has only on some system, or if it is built with some library.
func isOfOtherBuilds(name string) bool {
	return optionalPart.MatchString(name) && !strings.HasPrefix(name, "font-lock-")
}
