package keymaps

import (
	"slices"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// branch is a keymap and the keys that lead to it.
type branch struct {
	keys   []lisp.Value
	keymap lisp.Value
}

// then returns the keys that lead to an event of the branch. With fold, ESC and a
// character become one meta character.
func (b branch) then(event lisp.Value, fold bool) []lisp.Value {
	keys := slices.Clone(b.keys)
	if fold && event.IsFixnum() {
		keys[len(keys)-1] = lisp.Int(event.Int() | Meta)
		return keys
	}
	return append(keys, event)
}

func (b branch) endsInEscape(r *script.Run) bool {
	return len(b.keys) > 0 && b.keys[len(b.keys)-1] == metaPrefix(r)
}

// branches returns the keymaps that can be reached from root, nearest first.
func branches(r *script.Run, root branch) []branch {
	all := []branch{root}
	for i := 0; i < len(all) && r.Going(); i++ {
		from := all[i]
		fold := i > 0 && from.endsInEscape(r)
		each(r, from.keymap, 0, func(event, item lisp.Value) {
			def := definition(r, item, false)
			if !isKeymap(r, def) {
				return
			}
			keymap := script.Or(loaded(r, def), def) // one that is not loaded yet stays a symbol
			isAncestor := func(b branch) bool {
				return b.keymap == keymap && len(b.keys) <= len(from.keys) && slices.Equal(b.keys, from.keys[:len(b.keys)])
			}
			if r.Fail(r.Spend(len(all) / 16)); slices.ContainsFunc(all, isAncestor) {
				return
			}
			next := branch{from.then(event, fold), keymap}
			if len(next.keys) == len(from.keys) {
				all = slices.Insert(all, i+1, next)
			} else {
				all = append(all, next)
			}
		})
	}
	return all
}

func accessibleKeymaps(r *script.Run, a []lisp.Value) lisp.Value {
	root := branch{keymap: required(r, a[0])}
	if a[1].IsTrue() {
		root.keys = Events(r, a[1])
		if root.keymap = loaded(r, Lookup(r, root.keymap, root.keys, true)); root.keymap.IsNil() {
			return lisp.Nil
		}
	}
	var list lisp.ListBuilder
	for _, b := range branches(r, root) {
		list.Add(lisp.Cons(lisp.Vector(b.keys...), b.keymap))
	}
	return list.List()
}

// keySearch looks for the keys that run a command.
type keySearch struct {
	*script.Run
	keymaps lisp.Value
	menus   bool // menus and mouse buttons count as prefixes
	items   bool // compare whole items, not their definitions
}

func isMousePrefix(event lisp.Value) bool {
	switch _, base := splitName(event.Name()); base {
	case "menu-bar", "tab-bar", "tool-bar", "tab-line", "header-line", "mode-line",
		"mouse-1", "mouse-2", "mouse-3", "mouse-4", "mouse-5":
		return true
	}
	return false
}

// candidates returns all key sequences bound to def, even the shadowed ones.
func (s keySearch) candidates(def lisp.Value) (found [][]lisp.Value) {
	for keymap := range s.keymaps.Items {
		for _, b := range branches(s.Run, branch{keymap: required(s.Run, keymap)}) {
			if !s.menus && len(b.keys) > 0 && isMousePrefix(b.keys[0]) {
				continue
			}
			fold := b.endsInEscape(s.Run)
			each(s.Run, b.keymap, 0, func(event, item lisp.Value) {
				if !s.items {
					item = definition(s.Run, item, false)
				}
				if s.Eq(item, def) || def.IsCons() && s.Same(item, def) {
					found = append(found, b.then(event, fold))
				}
			})
		}
	}
	return found
}

// reaching returns the key sequences that really run def. With remap, those of the
// commands that are remapped to it come last.
func (s keySearch) reaching(def lisp.Value, remap bool) (found []lisp.Value) {
	add := func(keys []lisp.Value) {
		if last := len(keys) - 1; keys[last].IsString() {
			keys[last] = lisp.Str("(any string)")
		}
		sequence := lisp.Vector(keys...)
		if r := s.Run; keys[0].IsSymbol() && r.Get(keys[0], r.Intern("non-key-event")).IsTrue() && len(keys) == 1 {
			return
		}
		if !slices.ContainsFunc(found, func(v lisp.Value) bool { return s.Same(v, sequence) }) {
			found = append(found, sequence)
		}
	}
	var indirect [][]lisp.Value
	for _, keys := range s.candidates(def) {
		switch {
		case !s.Same(bound(s.Run, s.keymaps, keys, false), def):
		case remap && len(keys) == 2 && keys[0] == symRemap && keys[1].IsSymbol():
			indirect = append(s.candidates(keys[1]), indirect...)
		default:
			add(keys)
		}
	}
	for _, keys := range indirect {
		if s.Same(Remapped(s.Run, bound(s.Run, s.keymaps, keys, false), s.keymaps), def) {
			add(keys)
		}
	}
	return found
}

// advertised returns the key that def asks to be known by, if it is bound to it.
func (s keySearch) advertised(def lisp.Value) lisp.Value {
	choices := s.Get(def, s.Intern(":advertised-binding"))
	if !choices.IsList() {
		choices = lisp.List(choices)
	}
	for keys := range choices.Items {
		if bound(s.Run, s.keymaps, keyEvents(s.Run, keys), false) == def {
			return keys
		}
	}
	return lisp.Nil
}

// merit rates keys for display: 2 if they use the preferred modifier, 1 if they use
// none but meta, else 0.
func merit(keys lisp.Value, preferred int) int {
	rating := 1
	for _, event := range keys.Slots() {
		switch mask := event.Int() & charModifiers &^ Meta; {
		case !event.IsFixnum(), mask != preferred && mask != 0:
			return 0
		case mask == preferred:
			rating = 2
		}
	}
	return rating
}

func whereIsInternal(r *script.Run, a []lisp.Value) lisp.Value {
	def, keymaps, firstOnly, remap := r.Bare(a[0]), a[1], a[2], a[4].IsNil()
	if keymaps.IsNil() {
		keymaps = Active(r, false, lisp.Nil)
	} else if !isKeymap(r, keymaps.Car()) {
		keymaps = lisp.List(keymaps, currentGlobalMap(r, nil))
	}
	anyKind := firstOnly.Name() == "non-ascii"
	s := keySearch{Run: r, keymaps: keymaps, menus: firstOnly.IsNil() || anyKind, items: a[3].IsTrue()}
	if remap {
		def = Remapped(r, def, keymaps)
	}
	if firstOnly.IsNil() {
		return lisp.List(s.reaching(def, remap)...)
	}
	if keys := s.advertised(def); keys.IsTrue() {
		return keys
	}
	best, highest := lisp.Nil, -1
	preferred := modifierNamed(r.Var("where-is-preferred-modifier").Name())
	for _, keys := range s.reaching(def, remap) {
		if anyKind {
			return keys
		}
		if rating := merit(keys, preferred); rating > highest {
			best, highest = keys, rating
		}
	}
	return best
}
