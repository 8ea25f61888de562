// Package sexp reads, prints and edits Lisp forms as plain trees. No form is changed
// in place, and all share one table of symbols, so any goroutine may use them.
package sexp

import (
	"iter"
	"slices"
	"sync"

	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

const latestSyntax = 30

var (
	lock sync.Mutex
	heap = sync.OnceValue(func() *lisp.Heap { return lisp.NewHeap(latestSyntax) })
)

// Read returns the one form that text must hold.
func Read(text string) (lisp.Value, error) {
	lock.Lock()
	defer lock.Unlock()
	return loader.ReadExpression(heap(), text)
}

// Must is Read for a text that is known to be a form. It gives nil for any other.
func Must(text string) lisp.Value {
	v, _ := Read(text)
	return v
}

// Symbol returns the symbol of a name.
func Symbol(name string) lisp.Value {
	lock.Lock()
	defer lock.Unlock()
	return heap().Intern(name)
}

// Call returns the form (HEAD ARGS...).
func Call(head string, args ...lisp.Value) lisp.Value {
	return lisp.Cons(Symbol(head), lisp.List(args...))
}

// Literal returns the form whose value is v.
func Literal(v lisp.Value) lisp.Value {
	if v.IsCons() || v.IsSymbol() && v.IsTrue() && v != lisp.T {
		return Call("quote", v)
	}
	return v
}

// Text prints a form on one line, such that it reads back.
func Text(v lisp.Value) string {
	lock.Lock()
	defer lock.Unlock()
	options := lisp.DefaultPrintOptions()
	options.EscapeNewlines, options.EscapeControl, options.EscapeNonASCII = true, true, true
	// Edits share parts, which needs no labels.
	options.Circle = !IsTree(v)
	options.Gensym = options.Circle
	text, _ := heap().Print(nil, v, &options) // with no Poll, only a cycle without labels fails
	return string(lisp.AppendEncoded(nil, text))
}

// IsTree reports whether a form is free of cycles, and shallow enough to print without labels.
func IsTree(v lisp.Value) bool {
	budget := 1 << 20
	var within func(v lisp.Value, depth int) bool
	within = func(v lisp.Value, depth int) bool {
		for ; v.IsCons(); v = v.Cdr() {
			if budget--; budget < 0 || depth > 190 || !within(v.Car(), depth+1) {
				return false
			}
		}
		return !v.Is(lisp.KindVector) || within(lisp.List(v.Slots()...), depth+1)
	}
	return within(v, 0)
}

// Items returns the items of a proper list, and nil for anything else.
func Items(v lisp.Value) []lisp.Value {
	items, err := lisp.AppendItems(nil, v)
	if err != nil {
		return nil
	}
	return items
}

// Head returns the name of the symbol that a list starts with, or "".
func Head(v lisp.Value) string {
	if v.IsCons() && v.Car().IsSymbol() {
		return v.Car().Name()
	}
	return ""
}

// Symbols yields the name of each symbol in a form, as often as it is there.
func Symbols(v lisp.Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[lisp.Value]bool{}
		for stack := []lisp.Value{v}; len(stack) > 0; {
			v, stack = stack[len(stack)-1], stack[:len(stack)-1]
			switch {
			case v.IsSymbol():
				if v.IsTrue() && !yield(v.Name()) {
					return
				}
			case seen[v]:
			case v.IsCons():
				seen[v], stack = true, append(stack, v.Cdr(), v.Car())
			case v.Is(lisp.KindVector):
				seen[v], stack = true, append(stack, v.Slots()...)
			}
		}
	}
}

// Path leads from a form to a part of it, by an index in each list on the way.
type Path []int

// Parts yields a tree and all that is in its proper lists, each list before its items.
func Parts(v lisp.Value) iter.Seq2[Path, lisp.Value] {
	return func(yield func(Path, lisp.Value) bool) {
		var visit func(path Path, v lisp.Value) bool
		visit = func(path Path, v lisp.Value) bool {
			if !yield(path, v) {
				return false
			}
			for i, item := range Items(v) {
				if !visit(append(slices.Clip(path), i), item) {
					return false
				}
			}
			return true
		}
		visit(nil, v)
	}
}

// At returns the part of v at a path.
func At(v lisp.Value, path Path) lisp.Value {
	for _, i := range path {
		v = v.Nth(i)
	}
	return v
}

// Splice returns v with the part at a path, which is not empty, replaced by any number of others.
func Splice(v lisp.Value, path Path, parts ...lisp.Value) lisp.Value {
	items := Items(v)
	if len(path) > 1 {
		parts = []lisp.Value{Splice(items[path[0]], path[1:], parts...)}
	}
	return lisp.List(slices.Replace(items, path[0], path[0]+1, parts...)...)
}

// Substitute returns a tree with another form in place of each use of a symbol.
func Substitute(v, symbol, form lisp.Value) lisp.Value {
	if v == symbol {
		return form
	} else if v.IsCons() {
		return lisp.Cons(Substitute(v.Car(), symbol, form), Substitute(v.Cdr(), symbol, form))
	}
	return v
}

// Difference returns the smallest forms in two trees outside which they are alike.
func Difference(a, b lisp.Value) (lisp.Value, lisp.Value) {
	x, y := Items(a), Items(b)
	if len(x) != len(y) {
		return a, b
	}
	var differing []int
	for i := range x {
		if Text(x[i]) != Text(y[i]) {
			differing = append(differing, i)
		}
	}
	if len(differing) != 1 || !x[differing[0]].IsCons() {
		return a, b
	}
	if x, y := Difference(x[differing[0]], y[differing[0]]); Head(x) != "" || Head(a) == "" {
		return x, y
	}
	return a, b
}
