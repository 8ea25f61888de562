// Package loading holds the primitives that find and load Lisp files, and those
// that fetch doc strings from them.
package loading

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{
	Name: "loading",
	Primitives: []vm.Primitive{
		vm.Def("load", 1, 5, load),
		vm.Def("get-load-suffixes", 0, 0, getLoadSuffixes),
		vm.Def("locate-file-internal", 2, 4, locateFile),
		vm.Def("eval-buffer", 0, 5, evalBuffer),
		vm.Def("eval-region", 2, 4, evalRegion),
		vm.Def("featurep", 1, 2, featurep),
		vm.Def("provide", 1, 2, provide),
		vm.Def("require", 1, 3, require),
		vm.Def("autoload", 2, 5, autoload),
		vm.Def("autoload-do-load", 1, 3, autoloadDoLoad),
		vm.Def("fetch-bytecode", 1, 1, fetchBytecode),
		vm.Def("native-comp-function-p", 1, 1, vm.Always(lisp.Nil)),
		vm.Def("subr-native-elisp-p", 1, 1, vm.Always(lisp.Nil)),
		vm.Def("documentation", 1, 2, documentation),
		vm.Def("documentation-property", 2, 3, documentationProperty),
		vm.Def("documentation-stringp", 1, 1, documentationStringp),
		vm.Def("internal-subr-documentation", 1, 1, subrDocumentation),
	},
	Start: watchRedefinitions,
}

// Form is a top-level form of a compiled file that is being loaded.
type Form struct {
	// File is the absolute name of the file, and Text all its content.
	File string
	Text []byte
	// Offset is where the form starts in Text.
	Offset int
	Value  lisp.Value
	// Depth is the number of loads around the load of this file.
	Depth int
}

// Observer stands around the evaluation of each Form. The load goes on if it
// returns nil, whatever evaluate returned.
type Observer func(form Form, evaluate func() error) error

// state is what loading keeps in each machine.
type state struct {
	observer Observer
	// The files being loaded and the features being required, innermost first.
	files, features lisp.Value
	// changes is what to undo if the innermost require or autoload fails: see noteChange.
	changes  lisp.Value
	docFiles map[string]docFile
}

var states = vm.NewState(func(*vm.Machine) *state { return &state{docFiles: map[string]docFile{}} })

// Observe sets the observer of m's loads.
func Observe(m *vm.Machine, observer Observer) { states.Of(m).observer = observer }

// mostNested is how often a load or a require may stand inside one of the same thing.
const mostNested = 3

// enter pushes item on a list of things in progress, until Unwind. It reports
// whether the item is there too often.
func enter(m *vm.Machine, list *lisp.Value, item lisp.Value, same func(lisp.Value) bool) (tooDeep bool) {
	outer, count := *list, 0
	for other := range outer.Items {
		if same(other) {
			count++
		}
	}
	m.Assign(list, lisp.Cons(item, outer))
	m.Defer(func() error {
		m.Assign(list, outer)
		return nil
	})
	return count > mostNested
}

// scoped runs body, and then undoes the bindings that it made.
func scoped(m *vm.Machine, body func() (lisp.Value, error)) (lisp.Value, error) {
	mark := m.Mark()
	v, err := body()
	return m.Unwind(mark, v, err)
}

// callIfDefined calls a function of Emacs's library that the prelude lacks.
func callIfDefined(m *vm.Machine, function lisp.Value, args ...lisp.Value) (lisp.Value, error) {
	if m.Function(function).IsNil() {
		return lisp.Nil, nil
	}
	return m.Call(function, args...)
}

func message(m *vm.Machine, format string, args ...lisp.Value) error {
	_, err := m.CallPrimitive("message", append([]lisp.Value{lisp.Str(format)}, args...)...)
	return err
}

func isMember(m *vm.Machine, item, list lisp.Value) (bool, error) {
	tail, err := m.CallPrimitive("member", item, list)
	return tail.IsTrue(), err
}
