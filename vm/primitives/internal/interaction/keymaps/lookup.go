package keymaps

import (
	"slices"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

var symFilter = lisp.Known(":filter")

// definition strips the menu parts off an item. Only if active does it run a
// menu item's filter.
func definition(r *script.Run, item lisp.Value, active bool) lisp.Value {
	switch rest := item.Cdr(); {
	case !item.IsCons() || !r.Going():
		return item
	case item.Car().IsString():
		return definition(r, rest, active)
	case item.Car() != symMenuItem || !rest.IsCons():
		return item
	case !rest.Cdr().IsCons():
		return rest.Cdr()
	}
	def := item.Nth(2)
	if filter := r.Memq(symFilter, item.Cdr().Cdr().Cdr()).Cdr(); active && filter.IsCons() {
		unfiltered := def
		def = lisp.Nil // if the filter fails
		r.Try(lisp.T, func() { def = r.Funcall(filter.Car(), unfiltered) })
	}
	return definition(r, def, active)
}

func getKeyelt(r *script.Run, a []lisp.Value) lisp.Value { return definition(r, a[0], a[1].IsTrue()) }

// layers yields the elements of a keymap, and then those of each ancestor in turn,
// as the conses at which they start.
func layers(r *script.Run, keymap lisp.Value) func(func(lisp.Value) bool) {
	return func(yield func(lisp.Value) bool) {
		for keymap.IsCons() && r.Going() {
			if isKeymapList(r, keymap) {
				keymap = keymap.Cdr()
			}
			if !yield(keymap) {
				return
			}
			for keymap.IsCons() && !isKeymapList(r, keymap) && r.Going() {
				keymap = keymap.Cdr()
			}
			if !keymap.IsCons() {
				keymap = Of(r, keymap)
			}
		}
	}
}

// query asks keymaps about one event.
type query struct {
	*script.Run
	event    lisp.Value
	defaults bool // the binding of t stands in for a missing one
	own      bool // parents are left out
	depth    int
}

// verdict is what one layer of a keymap says about an event.
type verdict struct {
	prefixes []lisp.Value // the keymaps that it is bound to, strongest first
	command  lisp.Value   // the first definition that is no keymap; Unbound if there is none
	fallback lisp.Value   // the item of t; Unbound if there is none
	refused  bool         // it is bound to nil, which hides the parents
}

// ask returns the definition of the event in a keymap, or Unbound.
func (q query) ask(keymap lisp.Value) lisp.Value {
	if !within(q.Run, q.depth) {
		return lisp.Nil
	}
	var found [][]lisp.Value // the prefix maps of each layer that has some
	fallback := lisp.Unbound
	for layer := range layers(q.Run, keymap) {
		v := q.judge(layer)
		if fallback == lisp.Unbound && v.fallback != lisp.Unbound {
			fallback, q.defaults = v.fallback, false
		}
		switch {
		case len(v.prefixes) > 0:
			found = append(found, v.prefixes)
		case len(found) > 0:
		case v.command != lisp.Unbound:
			return v.command
		case v.refused:
			return lisp.Nil
		}
		if q.own || v.command != lisp.Unbound || v.refused && len(v.prefixes) == 0 {
			break
		}
	}
	if len(found) == 0 && fallback != lisp.Unbound {
		return definition(q.Run, fallback, true)
	}
	return q.compose(found)
}

// compose makes one keymap of the prefix maps of several layers, in which each
// layer's are the parent of those before.
func (q query) compose(found [][]lisp.Value) lisp.Value {
	all := lisp.Unbound
	for _, prefixes := range slices.Backward(found) {
		switch {
		case all != lisp.Unbound:
			all = lisp.Cons(symKeymap, lisp.ListOnto(prefixes, Of(q.Run, all)))
		case len(prefixes) == 1:
			all = prefixes[0]
		default:
			all = lisp.Cons(symKeymap, lisp.List(prefixes...))
		}
	}
	return all
}

func (q query) judge(layer lisp.Value) verdict {
	v := verdict{command: lisp.Unbound, fallback: lisp.Unbound}
	for ; layer.IsCons() && !isKeymapList(q.Run, layer) && v.command == lisp.Unbound && q.Going(); layer = layer.Cdr() {
		element := layer.Car()
		item := q.itemIn(element)
		if item == lisp.Unbound {
			if q.defaults && element.Car() == lisp.T {
				v.fallback, q.defaults = element.Cdr(), false
			}
			continue
		}
		if item == lisp.T {
			item = lisp.Nil
		}
		switch def := definition(q.Run, item, true); {
		case def.IsNil():
			v.refused = true
		case isKeymap(q.Run, def):
			v.prefixes = append(v.prefixes, def)
		default:
			v.command = def
		}
	}
	return v
}

// itemIn returns what one element of a keymap has for the event, or Unbound.
func (q query) itemIn(element lisp.Value) lisp.Value {
	if inner := Of(q.Run, element); inner.IsTrue() {
		q.depth++
		return q.ask(inner)
	}
	switch table := element.CharTable(); {
	case element.IsCons() && q.Eq(element.Car(), q.event):
		return element.Cdr()
	case element.Is(lisp.KindVector) && q.event.IsNatural() && q.event.Int() < len(element.Slots()):
		return element.Slots()[q.event.Int()]
	case table != nil && q.event.IsChar():
		return script.Or(table.Get(rune(q.event.Int())), lisp.Unbound)
	}
	return lisp.Unbound
}

// definitionIn returns the definition of the event, or nil. Keymaps hold a meta
// character as two events.
func (q query) definitionIn(keymap lisp.Value) lisp.Value {
	if q.event = canonical(q.Run, q.event); hasMeta(q.event) {
		plain := lisp.Int(q.event.Int() &^ Meta)
		q.event = metaPrefix(q.Run)
		switch escaped := Of(q.Run, q.definitionIn(keymap)); {
		case escaped.IsTrue():
			keymap, q.event = escaped, plain
		case q.defaults:
			q.event = lisp.T
		default:
			return lisp.Nil
		}
	}
	if def := q.ask(keymap); def != lisp.Unbound {
		return def
	}
	return lisp.Nil
}

// Lookup returns the definition of a key sequence in a keymap or list of keymaps.
// If the sequence is too long, it returns the number of events that make a key.
func Lookup(r *script.Run, keymap lisp.Value, events []lisp.Value, defaults bool) lisp.Value {
	def := keymap
	for i, event := range events {
		if i > 0 {
			if keymap = Of(r, def); keymap.IsNil() {
				return lisp.Int(i)
			}
		}
		event = converted(r, event)
		if !event.IsFixnum() && !event.IsCons() && r.AsSymbol(event) == nil && !r.IsString(event) {
			return lisp.Nil
		}
		def = query{Run: r, event: event, defaults: defaults}.definitionIn(keymap)
	}
	return def
}

// bound is Lookup, but gives nil for a sequence that is too long.
func bound(r *script.Run, keymap lisp.Value, events []lisp.Value, defaults bool) lisp.Value {
	if def := Lookup(r, keymap, events, defaults); !def.IsFixnum() {
		return def
	}
	return lisp.Nil
}

// keyEvents is Events, but also takes the form ["C-x C-f"] where Emacs does.
func keyEvents(r *script.Run, keys lisp.Value) []lisp.Value {
	events := Events(r, keys)
	if len(events) == 1 && events[0].IsString() && r.Version >= since.KeyStrings && r.Defined("key-valid-p") {
		if r.Lisp("key-valid-p", events[0]).IsTrue() {
			return Events(r, r.Lisp("key-parse", events[0]))
		}
	}
	return events
}

func lookupKey(r *script.Run, a []lisp.Value) lisp.Value {
	keymap := a[0]
	if keymap.IsTrue() && !keymap.IsCons() {
		keymap = required(r, keymap)
	}
	events := keyEvents(r, a[1])
	def := Lookup(r, keymap, events, a[2].IsTrue())
	if len(events) == 0 || events[0].Name() != "menu-bar" {
		return def
	}
	// The names of menu items are also tried in lower case, and with hyphens.
	spellings := []*strings.Replacer{strings.NewReplacer()}
	if r.Version >= since.KeyStrings {
		spellings = append(spellings, strings.NewReplacer(" ", "-"))
	}
	for _, spelling := range spellings {
		if def.IsTrue() && !def.IsFixnum() {
			break
		}
		for i, event := range events {
			if event.IsSymbol() {
				events[i] = r.Intern(spelling.Replace(strings.ToLower(event.Name())))
			}
		}
		def = Lookup(r, keymap, events, a[2].IsTrue())
	}
	return def
}
