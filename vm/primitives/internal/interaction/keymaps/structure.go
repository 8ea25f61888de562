package keymaps

import (
	"slices"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// A keymap is a list that starts with the symbol keymap. Its elements are bindings
// (EVENT . ITEM), vectors and char-tables of items, other keymaps and a prompt.
// A tail that is itself a keymap is the parent.

// maxDepth bounds the nesting of keymaps within keymaps.
const maxDepth = 100

func isKeymapList(r *script.Run, v lisp.Value) bool { return r.Eq(v.Car(), symKeymap) }

// isAutoloadKeymap reports whether a function cell holds a keymap yet to be loaded.
func isAutoloadKeymap(def lisp.Value) bool {
	return def.Car() == symAutoload && def.Nth(4) == symKeymap
}

// loaded returns the keymap that v is or names, or nil.
func loaded(r *script.Run, v lisp.Value) lisp.Value {
	if v.IsTrue() && r.AsSymbol(v) != nil {
		v = r.Take(r.Indirect(v))
	}
	if isKeymapList(r, v) {
		return v
	}
	return lisp.Nil
}

// Of returns the keymap that v is or names, loading it if need be, or nil.
func Of(r *script.Run, v lisp.Value) lisp.Value {
	if v.IsTrue() && r.AsSymbol(v) != nil {
		if def := r.Take(r.Indirect(v)); isAutoloadKeymap(def) && r.OK() {
			r.Fail(r.Autoload(def, v, lisp.Nil))
		}
	}
	return loaded(r, v)
}

// required is Of for a value that must be a keymap.
func required(r *script.Run, v lisp.Value) lisp.Value {
	keymap := Of(r, v)
	r.Require(keymap.IsTrue(), "keymapp", v)
	return keymap
}

func isKeymap(r *script.Run, v lisp.Value) bool {
	return loaded(r, v).IsTrue() || r.AsSymbol(v) != nil && isAutoloadKeymap(r.Take(r.Indirect(v)))
}

func keymapp(r *script.Run, a []lisp.Value) lisp.Value { return lisp.Bool(isKeymap(r, a[0])) }

func newTable() *lisp.CharTable { return lisp.NewCharTable(symKeymap, 0, lisp.Nil) }

func makeKeymap(r *script.Run, a []lisp.Value) lisp.Value {
	return lisp.Cons(symKeymap, lisp.Cons(newTable().Value(), makeSparseKeymap(r, a).Cdr()))
}

func makeSparseKeymap(_ *script.Run, a []lisp.Value) lisp.Value {
	if a[0].IsNil() {
		return lisp.List(symKeymap)
	}
	return lisp.List(symKeymap, a[0])
}

func keymapPrompt(r *script.Run, a []lisp.Value) lisp.Value { return prompt(r, a[0], 0) }

func prompt(r *script.Run, keymap lisp.Value, depth int) lisp.Value {
	for element := range loaded(r, keymap).Items {
		if element.IsString() {
			return element
		}
		if depth < maxDepth && r.Going() {
			if inner := prompt(r, element, depth+1); inner.IsTrue() {
				return inner
			}
		}
	}
	return lisp.Nil
}

// lastOwn returns the last cons of a keymap that is not its parent's.
func lastOwn(r *script.Run, keymap lisp.Value) lisp.Value {
	for keymap.Cdr().IsCons() && !isKeymapList(r, keymap.Cdr()) && r.Going() {
		keymap = keymap.Cdr()
	}
	return keymap
}

func parent(r *script.Run, keymap lisp.Value) lisp.Value { return Of(r, lastOwn(r, keymap).Cdr()) }

func keymapParent(r *script.Run, a []lisp.Value) lisp.Value { return parent(r, required(r, a[0])) }

func setKeymapParent(r *script.Run, a []lisp.Value) lisp.Value {
	keymap, newParent := required(r, a[0]), a[1]
	if newParent.IsTrue() && r.Require(isKeymap(r, newParent), "keymapp", newParent) {
		newParent = script.Or(loaded(r, newParent), newParent)
	}
	for above := newParent; above.IsCons() && r.Going(); above = parent(r, above) {
		if above == keymap {
			return r.Errorf("Cyclic keymap inheritance")
		}
	}
	if last := lastOwn(r, keymap); r.OK() {
		r.SetCdr(last, newParent)
	}
	return newParent
}

// visitor is given an event, or a range of characters, and its item.
type visitor func(event, item lisp.Value)

// eachOwn visits bindings from tail on. It returns the tail at which it met a
// parent, a keymap within, or the end.
func eachOwn(r *script.Run, tail lisp.Value, visit visitor) lisp.Value {
	binding := func(event, item lisp.Value) {
		if item == lisp.T {
			item = lisp.Nil
		}
		visit(event, item)
	}
	if isKeymapList(r, tail) {
		tail = tail.Cdr()
	}
	for ; tail.IsCons() && !isKeymapList(r, tail) && r.Going(); tail = tail.Cdr() {
		switch element := tail.Car(); {
		case isKeymap(r, element):
			return tail
		case element.IsCons():
			binding(element.Car(), element.Cdr())
		case element.Is(lisp.KindVector):
			for c, item := range element.Slots() {
				binding(lisp.Int(c), item)
			}
		case element.CharTable() != nil:
			for run := range element.CharTable().Ranges {
				if run.From == run.To {
					binding(lisp.Int(run.From), run.Value)
				} else {
					binding(lisp.Cons(lisp.Int(run.From), lisp.Int(run.To)), run.Value)
				}
			}
		}
	}
	return tail
}

// each visits all the bindings of a keymap, the inherited ones too.
func each(r *script.Run, keymap lisp.Value, depth int, visit visitor) {
	for tail := keymap; tail.IsCons() && within(r, depth); {
		if isKeymap(r, tail.Car()) {
			each(r, Of(r, tail.Car()), depth+1, visit)
			tail = tail.Cdr()
		} else {
			tail = eachOwn(r, tail, visit)
		}
		if !tail.IsCons() {
			tail = Of(r, tail)
		}
	}
}

// within reports whether a walk may go on at that depth of nesting.
func within(r *script.Run, depth int) bool {
	if depth > 10*maxDepth {
		r.Errorf("Keymaps are nested too deeply")
	}
	return r.Going()
}

func mapKeymap(r *script.Run, a []lisp.Value) lisp.Value {
	if a[2].IsTrue() {
		return r.Lisp("map-keymap-sorted", a[0], a[1])
	}
	each(r, required(r, a[1]), 0, func(event, item lisp.Value) { r.Funcall(a[0], event, item) })
	return lisp.Nil
}

func mapKeymapInternal(r *script.Run, a []lisp.Value) lisp.Value {
	return eachOwn(r, required(r, a[1]), func(event, item lisp.Value) { r.Funcall(a[0], event, item) })
}

func copyKeymap(r *script.Run, a []lisp.Value) lisp.Value { return copyOf(r, required(r, a[0]), 0) }

func copyOf(r *script.Run, keymap lisp.Value, depth int) lisp.Value {
	if depth > maxDepth {
		return r.Errorf("Possible infinite recursion when copying keymap")
	}
	var copied lisp.ListBuilder
	copied.Add(symKeymap)
	tail := keymap.Cdr()
	for ; tail.IsCons() && !isKeymapList(r, tail) && r.Going(); tail = tail.Cdr() {
		copied.Add(copyElement(r, tail.Car(), depth+1))
	}
	return copied.End(tail)
}

func copyElement(r *script.Run, element lisp.Value, depth int) lisp.Value {
	switch {
	case isKeymapList(r, element):
		return copyOf(r, element, depth)
	case element.IsCons():
		return lisp.Cons(element.Car(), copyItem(r, element.Cdr(), depth))
	case element.Is(lisp.KindVector):
		items := slices.Clone(element.Slots())
		for i, item := range items {
			items[i] = copyItem(r, item, depth)
		}
		return lisp.Vector(items...)
	case element.CharTable() != nil:
		table := element.CharTable().Copy()
		for run := range element.CharTable().Ranges {
			r.SetRange(table, run.From, run.To, copyItem(r, run.Value, depth))
		}
		return table.Value()
	}
	return element
}

// copyItem copies the conses of an item up to its definition, and that too if it
// is a keymap.
func copyItem(r *script.Run, item lisp.Value, depth int) lisp.Value {
	definition := func(v lisp.Value) lisp.Value {
		if isKeymapList(r, v) {
			return copyOf(r, v, depth)
		}
		return v
	}
	switch rest := item.Cdr(); {
	case item.Car() == symMenuItem && rest.Cdr().IsCons():
		return lisp.ListOnto([]lisp.Value{symMenuItem, rest.Car(), definition(rest.Nth(1))}, rest.Cdr().Cdr())
	case item.Car().IsString() && rest.Car().IsString():
		return lisp.Cons(item.Car(), lisp.Cons(rest.Car(), definition(rest.Cdr())))
	case item.Car().IsString():
		return lisp.Cons(item.Car(), definition(rest))
	}
	return definition(item)
}
