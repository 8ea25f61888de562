package keymaps

import (
	"slices"
	"strings"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

func defineKey(r *script.Run, a []lisp.Value) lisp.Value {
	keymap, events, def := required(r, a[0]), keyEvents(r, a[1]), a[2]
	if def.Is(lisp.KindVector) && len(def.Slots()) > 0 && def.Slots()[0].IsCons() {
		macro := slices.Clone(def.Slots())
		for i, event := range macro {
			macro[i] = converted(r, event)
		}
		def = lisp.Vector(macro...)
	}
	for i, event := range events {
		event = checkedEvent(r, event)
		if hasMeta(event) {
			if keymap = prefixMap(r, keymap, metaPrefix(r)); keymap.IsNil() {
				return notPrefix(r, events, append(events[:i:i], metaPrefix(r)))
			}
			event = lisp.Int(event.Int() &^ Meta)
		}
		if i == len(events)-1 {
			store(r, keymap, event, def, a[3].IsTrue())
			return def
		}
		if keymap = prefixMap(r, keymap, event); keymap.IsNil() {
			return notPrefix(r, events, events[:i+1])
		}
	}
	return lisp.Nil
}

func notPrefix(r *script.Run, events, prefix []lisp.Value) lisp.Value {
	return r.Errorf("Key sequence %s starts with non-prefix key %s", describeKeys(r, events), describeKeys(r, prefix))
}

// charNames are names that are mistaken for events, with their characters' syntax.
var charNames = map[string]string{"DEL": `\d`, "TAB": `\t`, "RET": `\r`, "ESC": `\e`, "SPC": " "}

// checkedEvent converts an event that is to be bound, and rejects what cannot be.
func checkedEvent(r *script.Run, event lisp.Value) lisp.Value {
	switch event = converted(r, r.Bare(event)); {
	case event.IsSymbol():
		base, mask := splitSymbol(r, event)
		if syntax, mistaken := charNames[base.Name()]; mistaken {
			escapes := ""
			for prefix := range strings.SplitAfterSeq(prefixes(mask&charModifiers), "-") {
				if prefix != "" {
					escapes += `\` + prefix
				}
			}
			name := prefixes(mask) + base.Name()
			r.Errorf("To bind the key %s, use [?%s%s], not [%s]", name, escapes, syntax, name)
		}
	case event.Car().IsChar():
		r.Require(event.Cdr().IsChar(), "characterp", event.Cdr())
	case !event.IsFixnum() && !event.IsCons():
		r.IsString(event)
	}
	return event
}

// prefixMap returns the keymap of its own that an event leads to, making one if
// the event is not bound. It gives nil if the event is bound to a command.
func prefixMap(r *script.Run, keymap, event lisp.Value) lisp.Value {
	def := query{Run: r, event: event, own: true}.definitionIn(keymap)
	if def.IsNil() {
		def = lisp.List(symKeymap)
		store(r, keymap, event, def, false)
	}
	return Of(r, def)
}

// change is a new definition for an event or, if ranged, for some characters.
type change struct {
	*script.Run
	event, def lisp.Value
	from, to   int
	ranged     bool
	remove     bool
}

func store(r *script.Run, keymap, event, def lisp.Value, remove bool) {
	c := change{Run: r, def: def, remove: remove, ranged: event.Car().IsChar(), to: -1}
	if c.ranged {
		c.from, c.to = event.Car().Int(), event.Cdr().Int()
	} else if c.event = canonical(r, event); c.event.IsChar() {
		c.from, c.to = c.event.Int(), c.event.Int()
	}
	if c.event == symKeymap {
		r.Errorf("`keymap' is reserved for embedded parent maps")
	}
	// A new binding goes after the tables, so that those stay quick to reach.
	after := keymap
	for before := keymap; r.Going(); before = before.Cdr() {
		tail := before.Cdr()
		if isKeymapList(r, tail.Car()) {
			// Of a composed keymap, the first one is changed.
			store(r, tail.Car(), event, def, remove)
			return
		}
		if !tail.IsCons() || isKeymapList(r, tail) {
			c.add(after)
			return
		}
		if c.replace(before) {
			return
		}
		if tail.Car().Is(lisp.KindVector) || tail.Car().CharTable() != nil {
			after = tail
		}
	}
}

// replace changes what it can in the element that follows a cons, and reports
// whether that was all.
func (c change) replace(before lisp.Value) bool {
	switch element := before.Cdr().Car(); {
	case element.Is(lisp.KindVector):
		for i := c.from; i <= min(c.to, len(element.Slots())-1); i++ {
			c.SetSlot(element, i, c.def)
		}
		return c.to >= 0 && c.to < len(element.Slots())
	case element.CharTable() != nil && c.to >= 0:
		c.fill(element.CharTable())
		return true
	case !element.IsCons():
	case !c.ranged && c.Eq(element.Car(), c.event),
		element.Car().IsChar() && element.Car().Int() >= c.from && element.Car().Int() <= c.to:
		if c.remove {
			c.SetCdr(before, before.Cdr().Cdr())
		} else {
			c.SetCdr(element, c.def)
		}
		return !c.ranged || c.from == c.to
	}
	return false
}

// fill stores in a char-table, where nil is no binding and t is a binding to nil.
func (c change) fill(table *lisp.CharTable) {
	item := script.Or(c.def, lisp.T)
	if c.remove {
		item = lisp.Nil
	}
	c.SetRange(table, rune(c.from), rune(c.to), item)
}

func (c change) add(after lisp.Value) {
	if c.remove {
		return
	}
	element := lisp.Cons(c.event, c.def)
	if c.ranged {
		table := newTable()
		c.fill(table)
		element = table.Value()
	}
	c.SetCdr(after, lisp.Cons(element, after.Cdr()))
}
