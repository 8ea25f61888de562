package keymaps

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
	"elcdbg/vm/text"
)

// inUse is the global map, which is nil until first needed, and each buffer's local map.
type inUse struct {
	global lisp.Value
	local  map[*text.Buffer]lisp.Value
}

var maps = vm.NewState(func(*vm.Machine) *inUse { return &inUse{local: map[*text.Buffer]lisp.Value{}} })

func useGlobalMap(r *script.Run, a []lisp.Value) lisp.Value {
	if keymap := required(r, a[0]); r.OK() {
		r.Assign(&maps.Of(r.Machine).global, keymap)
	}
	return lisp.Nil
}

func currentGlobalMap(r *script.Run, _ []lisp.Value) lisp.Value {
	global := &maps.Of(r.Machine).global
	if global.IsNil() {
		initial, _ := r.Fact("global-map")
		r.Assign(global, script.Or(initial, lisp.List(symKeymap)))
	}
	return *global
}

func useLocalMap(r *script.Run, a []lisp.Value) lisp.Value {
	state, keymap := maps.Of(r.Machine), a[0]
	if keymap.IsTrue() {
		keymap = required(r, keymap)
	}
	switch {
	case !r.OK():
	case keymap.IsNil():
		lisp.DeleteKey(r.Heap, state.local, r.Buffer())
	default:
		lisp.StoreKey(r.Heap, state.local, r.Buffer(), keymap)
	}
	return lisp.Nil
}

func currentLocalMap(r *script.Run, _ []lisp.Value) lisp.Value {
	return maps.Of(r.Machine).local[r.Buffer()]
}

type minorMap struct{ mode, keymap lisp.Value }

// minorMaps returns the maps of the minor modes that are on, strongest first.
func minorMaps(r *script.Run) (all []minorMap) {
	add := func(alist, except lisp.Value) {
		for entry := range alist.Items {
			mode := entry.Car()
			if r.AsSymbol(mode) == nil || r.Value(mode).IsNil() || r.Assq(mode, except).IsTrue() {
				continue
			}
			if keymap := r.Take(r.Indirect(entry.Cdr())); keymap.IsTrue() {
				all = append(all, minorMap{mode, keymap})
			}
		}
	}
	for alist := range r.Var("emulation-mode-map-alists").Items {
		if alist.IsSymbol() {
			alist = r.Value(alist)
		}
		add(alist, lisp.Nil)
	}
	overriding := r.Var("minor-mode-overriding-map-alist")
	add(overriding, lisp.Nil)
	add(r.Var("minor-mode-map-alist"), overriding)
	return all
}

func currentMinorModeMaps(r *script.Run, _ []lisp.Value) lisp.Value {
	var list lisp.ListBuilder
	for _, minor := range minorMaps(r) {
		list.Add(minor.keymap)
	}
	return list.List()
}

func minorModeKeyBinding(r *script.Run, a []lisp.Value) lisp.Value {
	var prefixes lisp.ListBuilder
	for _, minor := range minorMaps(r) {
		switch def := bound(r, minor.keymap, keyEvents(r, a[0]), a[1].IsTrue()); {
		case isKeymap(r, def):
			prefixes.Add(lisp.Cons(minor.mode, def))
		case def.IsTrue() && prefixes.List().IsNil():
			return lisp.List(lisp.Cons(minor.mode, def))
		}
	}
	return prefixes.List()
}

// propertyMap returns the keymap that a text property gives at a position, or nil.
func propertyMap(r *script.Run, pos int, property string) (keymap lisp.Value) {
	if b := r.Buffer(); !b.HasProperties() && !b.HasOverlays() {
		return lisp.Nil
	}
	r.Scope(func() {
		r.SaveRestriction()
		r.Buffer().Widen(r.Heap)
		if keymap = r.Prim("get-char-property", lisp.Int(pos), r.Intern(property)); keymap.IsNil() {
			keymap = r.Prim("get-pos-property", lisp.Int(pos), r.Intern(property))
		}
	})
	return loaded(r, keymap)
}

// Active returns the list of keymaps in force at a position, which is nil for
// point, a buffer position, or the place of a click.
func Active(r *script.Run, overriding bool, position lisp.Value) (active lisp.Value) {
	var list lisp.ListBuilder
	add := func(keymap lisp.Value) {
		if keymap.IsTrue() {
			list.Add(keymap)
		}
	}
	terminal, only := r.Var("overriding-terminal-local-map"), r.Var("overriding-local-map")
	if overriding && terminal.IsNil() && only.IsTrue() {
		return lisp.List(only, currentGlobalMap(r, nil))
	}
	if overriding {
		add(terminal)
	}
	r.Scope(func() {
		pos := visit(r, position)
		fromText := func(property string) lisp.Value {
			if clicked := position.Nth(4); clicked.Car().IsString() && clicked.Cdr().IsNatural() {
				if keymap := r.Prim("get-text-property", clicked.Cdr(), r.Intern(property), clicked.Car()); keymap.IsTrue() {
					return keymap
				}
			}
			return propertyMap(r, pos, property)
		}
		add(fromText("keymap"))
		for _, minor := range minorMaps(r) {
			add(minor.keymap)
		}
		add(script.Or(fromText("local-map"), currentLocalMap(r, nil)))
	})
	add(currentGlobalMap(r, nil))
	return list.List()
}

// visit makes the buffer of a position current, and returns the place in it.
func visit(r *script.Run, position lisp.Value) int {
	if position.IsCons() && r.Prim("window-live-p", position.Car()).IsTrue() {
		r.SaveCurrentBuffer()
		r.Prim("set-buffer", r.Prim("window-buffer", position.Car()))
	}
	b := r.Buffer()
	if marker, ok := lisp.As[*text.Marker](position); ok {
		position = lisp.Int(marker.Position())
	}
	switch clicked := script.Or(position.Nth(5), position.Nth(1)); {
	case position.IsFixnum() && b.Clip(position.Int()) != position.Int():
		r.Fail(lisp.OutOfRange(b.Value(), position))
	case position.IsFixnum():
		return position.Int()
	case clicked.IsFixnum():
		return b.Clip(clicked.Int())
	}
	return b.Point()
}

func currentActiveMaps(r *script.Run, a []lisp.Value) lisp.Value {
	return Active(r, a[0].IsTrue(), a[1])
}

func keyBinding(r *script.Run, a []lisp.Value) lisp.Value {
	events, position := keyEvents(r, a[0]), a[3]
	if len(events) == 0 && !a[0].IsString() {
		return lisp.Nil
	}
	// A click, which may follow a prefix such as mode-line, says where it was.
	for _, event := range events[:min(2, len(events))] {
		if position.IsNil() && r.Get(event.Car(), symEventKind).Name() == "mouse-click" {
			position = event.Nth(1)
		}
	}
	active := Active(r, true, position)
	def := bound(r, active, events, a[1].IsTrue())
	if a[2].IsTrue() {
		return def
	}
	return Remapped(r, def, active)
}

func remapping(r *script.Run, command, keymaps lisp.Value) lisp.Value {
	if r.AsSymbol(command) == nil {
		return lisp.Nil
	}
	return bound(r, keymaps, []lisp.Value{symRemap, command}, false)
}

// Remapped returns the command that some keymaps run in place of a command.
func Remapped(r *script.Run, command, keymaps lisp.Value) lisp.Value {
	if command.IsNil() {
		return command
	}
	return script.Or(remapping(r, command, keymaps), command)
}

func commandRemapping(r *script.Run, a []lisp.Value) lisp.Value {
	keymaps := a[2]
	if keymaps.IsNil() {
		keymaps = Active(r, true, a[1])
	} else if !keymaps.IsCons() {
		keymaps = required(r, keymaps)
	}
	return remapping(r, a[0], keymaps)
}
