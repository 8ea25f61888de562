package commands

import (
	"bytes"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// candidate is one entry of a completion table.
type candidate struct {
	name lisp.Value   // a string
	args []lisp.Value // what a predicate is given
}

// completer matches some text against a table.
type completer struct {
	*script.Run
	text, table, predicate lisp.Value
	foldCase               bool
}

func newCompleter(r *script.Run, a []lisp.Value) (completer, bool) {
	return completer{r, a[0], a[1], a[2], r.Var("completion-ignore-case").IsTrue()}, r.IsString(a[0])
}

// programmed reports whether the table is a function.
func (c completer) programmed() bool {
	if c.table.IsCons() {
		return c.IsFunction(c.table)
	}
	return c.table.IsTrue() && c.table.HashTable() == nil && !c.table.Is(lisp.KindVector) && !c.table.Is(lisp.KindObarray)
}

// nameOf returns a string, or the name of a symbol, and nil for anything else.
func nameOf(r *script.Run, v lisp.Value) lisp.Value {
	if symbol := r.AsSymbol(v); symbol != nil {
		return symbol.NameString().Value()
	}
	if v.IsString() {
		return v
	}
	return lisp.Nil
}

// entries yields the entries of the table that start with the text.
func (c completer) entries(yield func(candidate) bool) {
	offer := func(key lisp.Value, args ...lisp.Value) bool {
		name := nameOf(c.Run, key)
		if name.IsNil() || !c.startsWithText(name) {
			return c.Going()
		}
		return yield(candidate{name, slices.Clone(args)})
	}
	switch table := c.table.HashTable(); {
	case table != nil:
		table.All(func(key, value lisp.Value) bool { return offer(key, key, value) })
	case c.table.IsList():
		c.table.Items(func(entry lisp.Value) bool {
			if entry.IsCons() {
				return offer(entry.Car(), entry)
			}
			return offer(entry, entry)
		})
	default:
		obarray, err := c.CheckObarray(c.table)
		if err != nil {
			c.Fail(err)
			return
		}
		prefix := ""
		if !c.foldCase {
			prefix = string(c.text.Str().MultibyteBytes())
		}
		for _, symbol := range c.StartingWith(obarray, prefix) {
			if !offer(symbol.Value(), symbol.Value()) {
				return
			}
		}
	}
}

func (c completer) startsWithText(name lisp.Value) bool {
	if !c.foldCase {
		return bytes.HasPrefix(name.Str().MultibyteBytes(), c.text.Str().MultibyteBytes())
	}
	return common(c.Run, name, c.text, true) == length(c.text)
}

func length(s lisp.Value) int { return s.Str().Len() }

// common returns the number of characters with which two strings both start.
func common(r *script.Run, a, b lisp.Value, foldCase bool) int {
	differsAt := r.Prim("compare-strings", a, lisp.Nil, lisp.Nil, b, lisp.Nil, lisp.Nil, lisp.Bool(foldCase))
	if !differsAt.IsFixnum() {
		return min(length(a), length(b))
	}
	return max(differsAt.Int(), -differsAt.Int()) - 1
}

// accepts applies completion-regexp-list and the predicate.
func (c completer) accepts(entry candidate) bool {
	accepted := true
	for regexp := range c.Var("completion-regexp-list").Items {
		c.Scope(func() {
			c.Let("case-fold-search", lisp.Bool(c.foldCase))
			accepted = accepted && c.Lisp("string-match-p", regexp, entry.name).IsTrue()
		})
	}
	return accepted && (c.predicate.IsNil() || c.Funcall(c.predicate, entry.args...).IsTrue())
}

func (c completer) matches() (names []lisp.Value) {
	for entry := range c.entries {
		if c.accepts(entry) {
			names = append(names, entry.name)
		}
	}
	return names
}

func tryCompletion(r *script.Run, a []lisp.Value) lisp.Value {
	c, ok := newCompleter(r, a)
	if !ok || c.programmed() {
		return r.Funcall(c.table, c.text, c.predicate, lisp.Nil)
	}
	names := c.matches()
	if len(names) == 0 {
		return lisp.Nil
	}
	best, size, unique := names[0], length(names[0]), true
	for _, name := range names[1:] {
		shared := min(size, common(r, best, name, c.foldCase))
		previous := best
		if c.foldCase && c.betterCased(name, best, shared) {
			best = name
		}
		unique = unique && size == length(name) && size == shared && common(r, previous, name, false) >= size
		size = shared
	}
	switch {
	case c.foldCase && size == length(c.text) && length(best) > size && r.Version < since.CompletionTakesCase:
		return c.text // nothing is added, so the user's case stays
	case unique && r.Same(best, c.text):
		return lisp.T
	}
	return r.Prim("substring", best, lisp.Int(0), lisp.Int(size))
}

// betterCased reports whether name should give the completion its case: one that
// is wholly completed wins, and then one that is cased like the text.
func (c completer) betterCased(name, best lisp.Value, shared int) bool {
	if whole, bestWhole := length(name) == shared, length(best) == shared; whole != bestWhole {
		return whole
	}
	typed := length(c.text)
	return common(c.Run, name, c.text, false) == typed && common(c.Run, best, c.text, false) != typed
}

func isHidden(name lisp.Value) bool { return bytes.HasPrefix(name.Str().Bytes(), []byte(" ")) }

func allCompletions(r *script.Run, a []lisp.Value) lisp.Value {
	c, ok := newCompleter(r, a)
	if !ok || c.programmed() {
		return r.Funcall(c.table, c.text, c.predicate, lisp.T)
	}
	names := c.matches()
	if a[3].IsTrue() && !isHidden(c.text) {
		names = slices.DeleteFunc(names, isHidden)
	}
	return lisp.List(names...)
}

func testCompletion(r *script.Run, a []lisp.Value) lisp.Value {
	c, ok := newCompleter(r, a)
	if !ok || c.programmed() {
		return r.Funcall(c.table, c.text, c.predicate, symLambda)
	}
	for entry := range c.entries {
		if length(entry.name) != length(c.text) {
			continue
		}
		predicate := c.predicate
		if c.predicate = lisp.Nil; !c.accepts(entry) {
			return lisp.Nil
		}
		if predicate.IsNil() {
			return lisp.T
		}
		return r.Funcall(predicate, entry.args...)
	}
	return lisp.Nil
}

func assocString(r *script.Run, a []lisp.Value) lisp.Value {
	key := script.Or(nameOf(r, a[0]), a[0])
	for entry := range a[1].Items {
		name := nameOf(r, entry)
		if entry.IsCons() {
			name = nameOf(r, entry.Car())
		}
		if name.IsTrue() && r.IsString(key) && length(name) == length(key) && common(r, name, key, a[2].IsTrue()) == length(key) {
			return entry
		}
	}
	return lisp.Nil
}

func completeBuffer(r *script.Run, a []lisp.Value) lisp.Value {
	var table lisp.ListBuilder
	for buffer := range r.Prim("buffer-list").Items {
		table.Add(lisp.Cons(r.Prim("buffer-name", buffer), buffer))
	}
	args := []lisp.Value{a[0], table.List(), a[1], lisp.Nil}
	switch a[2].Name() {
	case "nil":
		return tryCompletion(r, args)
	case "lambda":
		return testCompletion(r, args)
	case "metadata":
		return lisp.List(a[2], lisp.Cons(r.Intern("category"), r.Intern("buffer")),
			lisp.Cons(r.Intern("cycle-sort-function"), r.Intern("identity")))
	case "t":
		all := allCompletions(r, args)
		if visible := slices.DeleteFunc(r.Elements(all), isHidden); len(visible) > 0 && length(a[0]) == 0 {
			return lisp.List(visible...)
		}
		return all
	}
	return lisp.Nil
}
