package display

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/consult"
	"elcdbg/vm/primitives/internal/interaction/script"
)

var compositionPrimitives = []primitive{
	script.Def("compose-region-internal", 2, 4, composeRegion),
	script.Def("compose-string-internal", 3, 5, composeString),
	script.Def("find-composition-internal", 4, 4, findComposition),
	vm.Def("clear-composition-cache", 0, 0, vm.Always(lisp.Nil)),
}

var symComposition = lisp.Known("composition")

func compose(r *script.Run, object lisp.Value, from, to int, components, onChange lisp.Value) {
	property := lisp.Cons(lisp.Cons(lisp.Int(to-from), components), onChange)
	r.Prim("put-text-property", lisp.Int(from), lisp.Int(to), symComposition, property, object)
}

func composeRegion(r *script.Run, a []lisp.Value) lisp.Value {
	from, to, err := buffers.Region(r.Machine, a[0], a[1])
	r.Fail(err)
	parts := a[2]
	r.Require(parts.IsList() || parts.IsFixnum() || parts.IsString() || parts.Is(lisp.KindVector), "vectorp", parts)
	compose(r, lisp.Nil, from, to, parts, a[3])
	return lisp.Nil
}

func composeString(r *script.Run, a []lisp.Value) lisp.Value {
	r.IsString(a[0])
	size := r.Prim("length", r.Prim("substring", a[0], a[1], a[2])).Int()
	from := r.Prim("length", r.Prim("substring", a[0], lisp.Int(0), script.Or(a[1], lisp.Int(0)))).Int()
	compose(r, a[0], from, from+size, a[3], a[4])
	return a[0]
}

// findComposition leaves to Emacs the text that composes by itself, such as emoji.
func findComposition(r *script.Run, a []lisp.Value) lisp.Value {
	limit := script.Or(a[1], a[0])
	from, to := r.Prim("min", a[0], limit), r.Prim("max", a[0], limit)
	if r.Prim("get-text-property", a[0], symComposition, a[2]).IsTrue() ||
		r.Prim("text-property-not-all", from, to, symComposition, lisp.Nil, a[2]).IsTrue() {
		return r.Fail(vm.Unsupported("find-composition-internal", "on text with the property composition"))
	}
	if !r.OK() || r.Var("auto-composition-mode").IsNil() {
		return lisp.Nil
	}
	// In a buffer, Emacs composes only what a window shows.
	text, origin := a[2], 0
	if b := r.Buffer(); text.IsNil() && r.Prim("get-buffer-window").IsTrue() {
		const reach = 256 // of a cluster, either way
		origin = b.Clip(from.Int() - reach)
		text = b.Substring(origin, b.Clip(to.Int()+reach)).Value()
	}
	if !text.IsString() || !slices.ContainsFunc([]rune(text.Str().String()), func(c rune) bool { return c >= firstCombining }) {
		return lisp.Nil
	}
	start, end := r.Prim("-", a[0], lisp.Int(origin)), a[1]
	if end.IsTrue() {
		end = r.Prim("-", end, lisp.Int(origin))
	}
	found := r.Take(consult.Call(r.Machine, "find-composition-internal", "find-composition-internal", start, end, text, lisp.Bool(a[3].IsTrue())))
	if !found.IsCons() {
		return lisp.Nil
	}
	return lisp.ListOnto([]lisp.Value{lisp.Int(found.Car().Int() + origin), lisp.Int(found.Nth(1).Int() + origin)}, found.Cdr().Cdr())
}

// firstCombining is the first character that Emacs composes with others.
const firstCombining = 0x300
