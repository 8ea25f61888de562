package view

import (
	"fmt"
	"strconv"
	"strings"

	"elcdbg/internal/debug/inspect"
	"elcdbg/vm/lisp"
)

// Access returns an expression for the part at a path, given one for the whole value v, or
// "". An object that cannot be written down gets a name, and is among the locals.
func (w Viewer) Access(v lisp.Value, expr, path string) (_ string, locals []inspect.Local) {
	name := func(v lisp.Value) string {
		locals = append(locals, inspect.Local{Name: "$" + string(rune('a'+len(locals)%26)), Slot: -1, Value: v})
		return locals[len(locals)-1].Name
	}
	if expr == "" {
		expr = name(v)
	}
	for _, step := range strings.Split(path, "/")[1:] {
		index, _ := strconv.Atoi(step)
		part := w.PartAt(v, "/"+step)
		switch table := v.HashTable(); {
		case table != nil:
			key := keyAt(table.All, index)
			written := w.literal(key, table.Test().Name() == "equal")
			if written == "" {
				written = name(key)
			}
			expr = fmt.Sprintf("(gethash %s %s)", written, expr)
		case isKeymap(v):
			if event := keyAt(keymapParts(v), index); w.literal(event, false) != "" {
				expr = fmt.Sprintf("(lookup-key %s [%s])", expr, w.M.Prin1(event))
			} else {
				expr = name(part)
			}
		case v.IsCons():
			if keyAt(listParts(v), index) == "tail" {
				expr = fmt.Sprintf("(nthcdr %d %s)", index, expr)
			} else {
				expr = fmt.Sprintf("(nth %d %s)", index, expr)
			}
		case v.Func() != nil && !v.Func().Interpreted():
			expr = fmt.Sprintf("(aref (aref %s %d) %d)", expr, lisp.FuncConstants, index)
		case v.Is(lisp.KindVector) || v.Is(lisp.KindRecord):
			expr = fmt.Sprintf("(aref %s %d)", expr, index)
		default:
			expr = name(part)
		}
		v = part
	}
	return expr, locals
}

func keyAt[K any](parts func(yield func(K, lisp.Value) bool), index int) (key K) {
	for key = range parts {
		if index--; index < 0 {
			break
		}
	}
	return key
}

// literal returns Lisp that gives a key again, or "".
func (w Viewer) literal(key lisp.Value, byContent bool) string {
	switch {
	case key.IsFixnum(), byContent && key.IsString() && key.Str().Len() < inspect.ShortPreview:
		return w.M.Inspect(key)
	case key.IsSymbol() && w.Symbol(key.Name()) == w.M.Symbol(key):
		return "'" + w.M.Inspect(key)
	}
	return ""
}
