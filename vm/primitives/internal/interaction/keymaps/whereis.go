package keymaps

import (
	"slices"
	"strings"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// path is a key sequence as a chain from its last event back to the root keymap.
type path struct {
	before *path
	keys   []lisp.Value
	keymap lisp.Value // that the keys lead to
}

func (p *path) passes(keymap lisp.Value) bool {
	return p != nil && (p.keymap == keymap || p.before.passes(keymap))
}

// extended returns the keys with one more event. Past the first fixed ones, ESC
// and a character make a meta character.
func (p *path) extended(r *script.Run, event lisp.Value, fixed int) (keys []lisp.Value, folded bool) {
	if last := len(p.keys) - 1; last >= fixed && event.IsFixnum() && p.keys[last] == metaPrefix(r) {
		return append(slices.Clone(p.keys[:last]), lisp.Int(event.Int()|Meta)), true
	}
	return append(slices.Clone(p.keys), event), false
}

// unloaded is loaded, but lets the name of a keymap that is yet to be loaded stand for it.
func unloaded(r *script.Run, v lisp.Value) lisp.Value {
	if !isKeymap(r, v) {
		return lisp.Nil
	}
	return script.Or(loaded(r, v), v)
}

// prefixPaths returns root and the paths to every keymap below it, shortest first.
func prefixPaths(r *script.Run, root *path) (all []*path) {
	for level := []*path{root}; len(level) > 0; {
		var next []*path
		var explore func(p *path)
		explore = func(p *path) {
			all = append(all, p)
			var asLong []*path
			each(r, p.keymap, 0, func(event, item lisp.Value) {
				keymap := unloaded(r, definition(r, item, false))
				if keymap.IsNil() || p.passes(keymap) {
					return
				}
				if keys, folded := p.extended(r, event, len(root.keys)); folded {
					asLong = append(asLong, &path{p.before, keys, keymap})
				} else {
					next = append(next, &path{p, keys, keymap})
				}
			})
			for _, p := range slices.Backward(asLong) {
				explore(p)
			}
		}
		for _, p := range level {
			explore(p)
		}
		level = next
	}
	return all
}

func accessibleKeymaps(r *script.Run, a []lisp.Value) lisp.Value {
	root := &path{keymap: required(r, a[0])}
	if a[1].IsTrue() {
		root.keys = Events(r, a[1])
		if root.keymap = unloaded(r, Lookup(r, root.keymap, root.keys, true)); root.keymap.IsNil() {
			return lisp.Nil
		}
	}
	var list lisp.ListBuilder
	for _, p := range prefixPaths(r, root) {
		list.Add(lisp.Cons(lisp.Vector(p.keys...), p.keymap))
	}
	return list.List()
}

// inverse finds the keys of commands in a list of keymaps.
type inverse struct {
	*script.Run
	keymaps lisp.Value
	paths   []*path
	raw     bool // menu items are compared as they are
}

func newInverse(r *script.Run, keymaps lisp.Value, menus, raw bool) inverse {
	v := inverse{Run: r, keymaps: keymaps, raw: raw}
	for keymap := range keymaps.Items {
		for _, p := range prefixPaths(r, &path{keymap: required(r, keymap)}) {
			if menus || len(p.keys) == 0 || !isMenuEvent(p.keys[0]) {
				v.paths = append(v.paths, p)
			}
		}
	}
	return v
}

func isMenuEvent(event lisp.Value) bool {
	_, base := splitName(event.Name())
	return strings.HasPrefix(base, "mouse-") ||
		slices.Contains([]string{"menu-bar", "tab-bar", "tool-bar", "tab-line", "header-line", "mode-line"}, base)
}

// mentions returns the sequences that the keymaps bind to def, hidden or not.
func (v inverse) mentions(def lisp.Value) (all [][]lisp.Value) {
	for _, p := range v.paths {
		each(v.Run, p.keymap, 0, func(event, item lisp.Value) {
			if !v.raw {
				item = definition(v.Run, item, false)
			}
			if item == def || def.IsCons() && v.Same(item, def) {
				keys, _ := p.extended(v.Run, event, 0)
				all = append(all, keys)
			}
		})
	}
	return all
}

// runs returns what typing the keys would run.
func (v inverse) runs(keys []lisp.Value, remapped bool) lisp.Value {
	def := bound(v.Run, v.keymaps, keys, false)
	if remapped {
		return Remapped(v.Run, def, v.keymaps)
	}
	return def
}

// keysOf returns the sequences that run def. If remaps is set, those of the
// commands that are remapped to def come last, in place of the remappings.
func (v inverse) keysOf(def lisp.Value, remaps bool) (all []lisp.Value) {
	add := func(keys []lisp.Value) {
		if last := len(keys) - 1; keys[last].IsString() {
			keys[last] = lisp.Str("(any string)")
		}
		vector := lisp.Vector(keys...)
		if len(keys) == 1 && v.Get(keys[0], v.Intern("non-key-event")).IsTrue() {
			return
		}
		if !slices.ContainsFunc(all, func(other lisp.Value) bool { return v.Same(other, vector) }) {
			all = append(all, vector)
		}
	}
	var borrowed [][]lisp.Value
	for _, keys := range v.mentions(def) {
		switch {
		case !v.Same(v.runs(keys, false), def):
		case remaps && len(keys) == 2 && keys[0] == symRemap && keys[1].IsSymbol():
			borrowed = append(v.mentions(keys[1]), borrowed...)
		default:
			add(keys)
		}
	}
	for _, keys := range borrowed {
		if v.Same(v.runs(keys, true), def) {
			add(keys)
		}
	}
	return all
}

// How well a key sequence serves as the one to show.
const (
	exotic = iota // it has a function key, or a modifier that the user does not prefer
	typable
	preferred
)

func rank(keys lisp.Value, modifier int) int {
	best := typable
	for _, event := range keys.Slots() {
		switch has := event.Int() & charModifiers &^ Meta; {
		case !event.IsFixnum(), has != modifier && has != 0:
			return exotic
		case has == modifier:
			best = preferred
		}
	}
	return best
}

func whereIsInternal(r *script.Run, a []lisp.Value) lisp.Value {
	def, keymaps, first, remaps := a[0], a[1], a[2], a[4].IsNil()
	switch {
	case keymaps.IsNil():
		keymaps = Active(r, false, lisp.Nil)
	case !isKeymap(r, keymaps.Car()):
		keymaps = lisp.List(keymaps, currentGlobalMap(r, nil))
	}
	if remaps {
		def = Remapped(r, def, keymaps)
	}
	anyKind := first.Name() == "non-ascii"
	v := newInverse(r, keymaps, first.IsNil() || anyKind, a[3].IsTrue())
	if first.IsNil() {
		return lisp.List(v.keysOf(def, remaps)...)
	}
	advertised := r.Get(def, r.Intern(":advertised-binding"))
	if !advertised.IsCons() && advertised.IsTrue() {
		advertised = lisp.List(advertised)
	}
	for keys := range advertised.Items {
		if v.runs(Events(r, keys), false) == def {
			return keys
		}
	}
	all := v.keysOf(def, remaps)
	if len(all) == 0 {
		return lisp.Nil
	}
	if anyKind {
		return all[0]
	}
	modifier := modifierNamed(r.Var("where-is-preferred-modifier").Name())
	return slices.MaxFunc(all, func(a, b lisp.Value) int { return rank(a, modifier) - rank(b, modifier) })
}
