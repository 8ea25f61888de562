package keymaps

import (
	"fmt"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// Descriptions are Go strings in the multibyte encoding.

func multibyte(text string) lisp.Value { return lisp.NewString([]byte(text), true).Value() }

var charKeys = map[int]string{'\t': "TAB", '\r': "RET", '\x1b': "ESC", ' ': "SPC", '\x7f': "DEL"}

func describeChar(event int) string {
	mask, c := event&charModifiers, event&eventBits&^charModifiers
	name, named := charKeys[c]
	switch {
	case named && (c != '\t' || mask&Meta == 0):
	case c >= 1 && c <= 26:
		name, mask = string(rune(c+'a'-1)), mask|control
	case c < ' ':
		name, mask = string(rune(c+'@')), mask|control
	default:
		name = string(lisp.AppendChar(nil, rune(c)))
	}
	return prefixes(mask) + name
}

// describeSymbol puts the name of a function key, less its modifiers, in brackets.
func describeSymbol(name string) string {
	i := 0
	for i < len(name)-3 && name[i+1] == '-' && strings.IndexByte("ACHMSs", name[i]) >= 0 {
		i += 2
	}
	return name[:i] + "<" + name[i:] + ">"
}

func singleKeyDescription(r *script.Run, a []lisp.Value) lisp.Value {
	event := converted(r, a[0])
	if event.Car().IsFixnum() && event.Cdr().IsFixnum() {
		return multibyte(describeChar(event.Car().Int()) + ".." + describeChar(event.Cdr().Int()))
	}
	if event.IsCons() {
		event = event.Car()
	}
	switch symbol := r.AsSymbol(event); {
	case event.IsFixnum():
		return multibyte(describeChar(event.Int()))
	case symbol != nil && a[1].IsTrue():
		return symbol.NameString().Value()
	case symbol != nil:
		return lisp.Str(describeSymbol(symbol.Name()))
	case event.IsString():
		return r.Prim("copy-sequence", event)
	}
	return r.Errorf("KEY must be an integer, cons, symbol, or string")
}

// describeKeys returns a Lisp string, in which ESC and a character show as M-.
func describeKeys(r *script.Run, events []lisp.Value) *lisp.String {
	var words lisp.ListBuilder
	escape := metaPrefix(r)
	for i := 0; i < len(events); i++ {
		event := events[i]
		if event == escape && i+1 < len(events) {
			if next := events[i+1]; next.IsFixnum() && next != escape && !hasMeta(next) {
				event, i = lisp.Int(next.Int()|Meta), i+1
			}
		}
		if words.List().IsTrue() {
			words.Add(lisp.Str(" "))
		}
		words.Add(singleKeyDescription(r, []lisp.Value{event, lisp.Nil}))
	}
	return script.Or(r.Prim("concat", r.Elements(words.List())...), lisp.Str("")).Str()
}

func keyDescription(r *script.Run, a []lisp.Value) lisp.Value {
	var events []lisp.Value
	for _, keys := range []lisp.Value{a[1], a[0]} {
		part := r.Elements(keys)
		if s := keys.Str(); s != nil && (!s.Multibyte() || r.Version < since.MultibyteKeysNotMeta) {
			highBitToMeta(part)
		}
		events = append(events, part...)
	}
	return describeKeys(r, events).Value()
}

func textCharDescription(r *script.Run, a []lisp.Value) lisp.Value {
	switch c, err := lisp.CheckChar(a[0]); {
	case err != nil:
		return r.Fail(err)
	case c < ' ' || c == '\x7f':
		return lisp.Str(fmt.Sprintf("^%c", c^0x40))
	}
	return r.Prim("char-to-string", a[0])
}
