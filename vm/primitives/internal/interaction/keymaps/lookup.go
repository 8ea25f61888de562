package keymaps

import (
	"strings"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

var symFilter = lisp.Known(":filter")

// definition strips the menu parts off an item. Only if active does it run a
// menu item's filter.
func definition(r *script.Run, item lisp.Value, active bool) lisp.Value {
	for item.IsCons() && r.Going() {
		switch {
		case item.Car().IsString():
			item = item.Cdr()
		case item.Car() != symMenuItem || !item.Cdr().IsCons():
			return item
		case !item.Cdr().Cdr().IsCons():
			item = item.Cdr().Cdr()
		default:
			rest := item.Cdr().Cdr()
			item = rest.Car()
			if filter := r.Memq(symFilter, rest.Cdr()).Cdr(); active && filter.IsCons() {
				item = filtered(r, filter.Car(), item)
			}
		}
	}
	return item
}

// filtered runs a menu filter, whose errors only make the item empty.
func filtered(r *script.Run, filter, def lisp.Value) (result lisp.Value) {
	r.Try(lisp.List(r.Intern("error")), func() {
		r.Let("inhibit-redisplay", lisp.T)
		result = r.Funcall(filter, def)
	})
	return result
}

func getKeyelt(r *script.Run, a []lisp.Value) lisp.Value { return definition(r, a[0], a[1].IsTrue()) }

// search looks for one event.
type search struct {
	*script.Run
	event    lisp.Value
	defaults bool // a binding of t serves when there is no other
	own      bool // parents do not count
}

// find returns the event's definition in a keymap or list of keymaps, or nil.
func (s search) find(keymap lisp.Value) lisp.Value {
	s.event = canonical(s.Run, s.event)
	if def := s.in(keymap, 0); def != lisp.Unbound {
		return def
	}
	return lisp.Nil
}

// in is find for a canonical event. It gives Unbound if nothing, not even nil, is
// bound to it.
func (s search) in(keymap lisp.Value, depth int) lisp.Value {
	if !hasMeta(s.event) {
		return s.scan(keymap, depth)
	}
	plain := lisp.Int(s.event.Int() &^ Meta)
	s.event = metaPrefix(s.Run)
	prefix := s.scan(keymap, depth)
	switch inner := Of(s.Run, prefix); {
	case inner.IsTrue():
		s.event, keymap = plain, inner
	case s.defaults:
		s.event = lisp.T
	case prefix.IsNil():
		return lisp.Nil
	default:
		return lisp.Unbound
	}
	return s.scan(keymap, depth)
}

func (s search) scan(tail lisp.Value, depth int) lisp.Value {
	var prefixMaps []lisp.Value // all that the event leads to are merged
	nothing, fallback := lisp.Unbound, lisp.Unbound
	if isKeymapList(s.Run, tail) {
		tail = tail.Cdr()
	}
	for ; within(s.Run, depth); tail = tail.Cdr() {
		if !tail.IsCons() {
			if tail = Of(s.Run, tail); tail.IsNil() {
				break
			}
		}
		if isKeymapList(s.Run, tail) {
			if s.own || nothing.IsNil() && prefixMaps == nil {
				break
			}
			if prefixMaps != nil {
				return merged(prefixMaps, Of(s.Run, s.scan(tail, depth+1)))
			}
			continue
		}
		if s.defaults && tail.Car().Car() == lisp.T && s.event != lisp.T {
			fallback, s.defaults = tail.Car().Cdr(), false
		}
		switch def := s.element(tail.Car(), depth); {
		case def == lisp.Unbound:
		case def.IsNil():
			nothing = lisp.Nil
		case isKeymap(s.Run, def):
			prefixMaps = append(prefixMaps, def)
		case prefixMaps != nil:
			return merged(prefixMaps, lisp.Nil)
		default:
			return def
		}
	}
	switch {
	case prefixMaps != nil:
		return merged(prefixMaps, lisp.Nil)
	case nothing.IsNil():
		return lisp.Nil
	}
	return definition(s.Run, fallback, true)
}

func merged(keymaps []lisp.Value, parent lisp.Value) lisp.Value {
	if len(keymaps) == 1 && parent.IsNil() {
		return keymaps[0]
	}
	return lisp.Cons(symKeymap, lisp.ListOnto(keymaps, parent))
}

// element returns the definition that one element of a keymap gives, or Unbound.
func (s search) element(element lisp.Value, depth int) lisp.Value {
	item := lisp.Unbound
	switch inner := Of(s.Run, element); {
	case inner.IsTrue():
		item = s.scan(inner, depth+1)
	case element.IsCons() && s.Eq(element.Car(), s.event):
		item = element.Cdr()
	case element.Is(lisp.KindVector) && s.event.IsNatural() && s.event.Int() < len(element.Slots()):
		item = element.Slots()[s.event.Int()]
	case element.CharTable() != nil && s.event.IsChar():
		item = script.Or(element.CharTable().Get(rune(s.event.Int())), lisp.Unbound)
	}
	if item == lisp.T {
		return lisp.Nil
	}
	return definition(s.Run, item, true)
}

// Lookup returns the definition of a key sequence in a keymap or list of keymaps.
// If the sequence is too long, it returns the number of events that make a key.
func Lookup(r *script.Run, keymap lisp.Value, events []lisp.Value, defaults bool) lisp.Value {
	for i, event := range events {
		event = converted(r, event)
		if !event.IsFixnum() && !event.IsCons() && r.AsSymbol(event) == nil && !r.IsString(event) {
			return lisp.Nil
		}
		def := search{Run: r, event: event, defaults: defaults}.find(keymap)
		if i == len(events)-1 {
			return def
		}
		if keymap = Of(r, def); keymap.IsNil() {
			return lisp.Int(i + 1)
		}
	}
	return keymap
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
	if len(events) != 1 || !events[0].IsString() || !r.Defined("key-valid-p") {
		return events
	}
	if r.Lisp("key-valid-p", events[0]).IsNil() {
		return events
	}
	return Events(r, r.Lisp("key-parse", events[0]))
}

func lookupKey(r *script.Run, a []lisp.Value) lisp.Value {
	keymap := a[0]
	if !keymap.IsList() {
		keymap = required(r, keymap)
	}
	events, defaults := keyEvents(r, a[1]), a[2].IsTrue()
	def := Lookup(r, keymap, events, defaults)
	if def.IsTrue() && !def.IsFixnum() || len(events) == 0 || events[0].Name() != "menu-bar" {
		return def
	}
	// Menus are also found under the lower-case names that easy-menu once gave them.
	blanks := []string{" ", "-"}
	if r.Version < 29 {
		blanks = blanks[:1]
	}
	for _, blank := range blanks {
		for i, event := range events {
			if event.IsSymbol() {
				events[i] = r.Intern(strings.ReplaceAll(strings.ToLower(event.Name()), " ", blank))
			}
		}
		if def = Lookup(r, keymap, events, defaults); def.IsTrue() && !def.IsFixnum() {
			break
		}
	}
	return def
}
