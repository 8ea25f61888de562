package view

import (
	"iter"

	"elcdbg/vm/lisp"
)

func isKeymap(v lisp.Value) bool { return v.IsCons() && v.Car().Name() == "keymap" }

// keymapParts yields each binding under its event, which is (FROM . TO) for a range of
// characters. What is no binding, such as the parent, has a string that says what it is.
func keymapParts(keymap lisp.Value) iter.Seq2[lisp.Value, lisp.Value] {
	return func(yield func(event, binding lisp.Value) bool) {
		var cycle lisp.Cycle
		tail := keymap.Cdr()
		for ; tail.IsCons() && !isKeymap(tail); tail = tail.Cdr() {
			if cycle.Meets(tail) || !yieldBindings(tail.Car(), yield) {
				return
			}
		}
		if tail.IsTrue() {
			yield(lisp.Str("(parent)"), tail)
		}
	}
}

func yieldBindings(item lisp.Value, yield func(event, binding lisp.Value) bool) bool {
	switch {
	case isKeymap(item):
		return yield(lisp.Str("(included)"), item)
	case item.IsCons():
		return yield(item.Car(), item.Cdr())
	case item.CharTable() != nil:
		for r := range item.CharTable().Ranges {
			event := lisp.Int(int(r.From))
			if r.To > r.From {
				event = lisp.Cons(event, lisp.Int(int(r.To)))
			}
			if !yield(event, r.Value) {
				return false
			}
		}
	case item.Is(lisp.KindVector):
		for c, binding := range item.Slots() {
			if binding.IsTrue() && !yield(lisp.Int(c), binding) {
				return false
			}
		}
	default:
		return yield(lisp.Str("(prompt)"), item)
	}
	return true
}

// keyName spells an event as help does.
func (w Viewer) keyName(event lisp.Value) string {
	switch {
	case event.IsString():
		return event.Str().String()
	case event.IsCons() && event.Car().IsFixnum() && event.Cdr().IsFixnum():
		return w.keyName(event.Car()) + " .. " + w.keyName(event.Cdr())
	case event == lisp.T:
		return "(default)"
	}
	name := w.Preview(event)
	_ = w.Look(func() error { // What is no event keeps its printed form.
		described, err := w.M.CallPrimitive("single-key-description", event)
		if err == nil {
			name = described.Str().String()
		}
		return err
	})
	return name
}
