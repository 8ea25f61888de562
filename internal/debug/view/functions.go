package view

import (
	"slices"
	"strings"

	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Function is an entry in the list of a package's functions.
type Function struct {
	Name      string
	Signature string
	Kind      string // such as "function", "macro", "lambda" or "autoload"
	Callable  bool   // it can be called by this name
	Command   bool   // and interactively
	Spelling  string // of that name in Lisp, with any escapes
	Call      string // if set, the text that calls it with the arguments of a backtrace
}

// Functions lists the code objects of the file, in its order, then those that have been
// loaded from the rest of its package, and then the package's autoloads.
func (w Viewer) Functions() (list []Function) {
	listed := map[string]bool{}
	for _, f := range slices.Concat(w.FileFunctions(), w.PackageFunctions()) {
		if !listed[f.Name] {
			callable := (f.Kind == loader.Defun || f.Kind == loader.Macro) && f.Name == f.Symbol.Name()
			list = append(list, Function{
				Name: f.Name, Signature: f.Signature(f.Doc()), Kind: string(f.Kind), Spelling: w.M.Prin1(f.Symbol),
				Callable: callable, Command: callable && len(f.Object.Slots()) > lisp.FuncInteractive,
			})
		}
		listed[f.Name] = true
	}
	autoloads := w.PackageAutoloads()
	slices.SortFunc(autoloads, func(a, b lisp.Value) int { return strings.Compare(a.Name(), b.Name()) })
	for _, symbol := range autoloads {
		if !listed[symbol.Name()] {
			list = append(list, Function{
				Name: symbol.Name(), Signature: "(&rest …)", Kind: "autoload", Spelling: w.M.Prin1(symbol),
				Callable: true, Command: w.M.Function(symbol).Nth(3).IsTrue(),
			})
		}
	}
	return list
}
