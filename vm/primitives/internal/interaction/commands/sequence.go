package commands

import (
	"slices"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/keymaps"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// translator rewrites the ends of key sequences by one of the translation keymaps.
type translator struct {
	variable    string
	onlyUnbound bool // it leaves alone what has a binding
	from        int  // the events before this one are settled
}

// sequence reads one key sequence.
type sequence struct {
	*script.Run
	prompt      lisp.Value
	active      lisp.Value // the keymaps in force
	translators []translator
	keys        []lisp.Value
	binding     lisp.Value
	shifted     []lisp.Value // the keys as they were before shift was taken off
}

// readSequence reads events until they are no prefix. It gives no keys if a keyboard
// macro ends first.
func readSequence(r *script.Run, prompt lisp.Value, keepCase bool) (keys []lisp.Value, binding lisp.Value) {
	k := keyboardOf(r)
	s := sequence{Run: r, prompt: prompt, active: keymaps.Active(r, true, lisp.Nil), translators: []translator{
		{variable: "input-decode-map"}, {variable: "local-function-key-map", onlyUnbound: true}, {variable: "key-translation-map"},
	}}
	r.SetVar("last-nonmenu-event", lisp.Nil)
	r.SetVar("num-input-keys", lisp.Int(r.Var("num-input-keys").Int()+1))
	earlier := k.keys
	lisp.Store(r.Heap, &k.singleFrom, len(earlier))
	lisp.Store(r.Heap, &k.rawKeys, nil)
	for more := true; more; {
		event, ok := nextEvent(r, prompt, true)
		if !ok {
			return nil, lisp.Nil
		}
		push(r, &k.rawKeys, event)
		r.SetVar("last-nonmenu-event", event)
		r.SetVar("quit-flag", lisp.Nil)
		read := append(slices.Clip(s.keys), event)
		s.keys = read
		if more = s.settle(); !slices.Equal(s.keys, read) {
			lisp.Store(r.Heap, &k.keys, slices.Concat(earlier, s.keys))
		}
	}
	switch last := len(s.keys) - 1; {
	case s.shifted != nil && (keepCase || s.binding.IsNil()) && len(s.shifted) == len(s.keys):
		s.keys = append(s.keys[:last:last], s.shifted[last])
	case s.shifted != nil:
		r.SetVar("this-command-keys-shift-translated", lisp.T)
	}
	return s.keys, s.binding
}

// heads returns the events without their parameters, such as where a click was.
func heads(events []lisp.Value) []lisp.Value {
	bare := make([]lisp.Value, len(events))
	for i, event := range events {
		bare[i] = script.Or(event.Car(), event)
	}
	return bare
}

func (s *sequence) look() {
	if s.binding = keymaps.Lookup(s.Run, s.active, heads(s.keys), true); s.binding.IsFixnum() {
		s.binding = lisp.Nil
	}
}

// settle translates and looks up the keys so far, and reports whether more are needed.
func (s *sequence) settle() bool {
	pending := false
	for i := range s.translators {
		t := &s.translators[i]
		if s.look(); !t.onlyUnbound || s.binding.IsNil() || s.binding.Name() == "undefined" {
			pending = s.translate(t) || pending
		}
	}
	if s.look(); s.binding.IsTrue() || len(s.keys) == 0 {
		return len(s.keys) == 0 || keymaps.Of(s.Run, s.binding).IsTrue()
	}
	last := len(s.keys) - 1
	if last > 0 && s.keys[last] == s.Var("help-char") {
		s.binding = s.Var("prefix-help-command")
		return false
	}
	if plain := keymaps.Unshifted(s.Run, s.keys[last]); !pending && plain != s.keys[last] && s.OK() {
		s.shifted, s.keys = s.keys, append(s.keys[:last:last], plain)
		for i := range s.translators {
			s.translators[i].from = min(s.translators[i].from, last)
		}
		return s.settle()
	}
	return pending
}

// translate applies a translator, and reports whether it is in the midst of a match.
func (s *sequence) translate(t *translator) bool {
	for ; t.from < len(s.keys); t.from++ {
		def := keymaps.Lookup(s.Run, s.Var(t.variable), heads(s.keys[t.from:]), true)
		if keymaps.Of(s.Run, def).IsTrue() {
			return true
		}
		if s.IsFunction(def) {
			def = s.Funcall(def, s.prompt)
		}
		if def.IsString() || def.Is(lisp.KindVector) {
			s.keys = slices.Concat(s.keys[:t.from], keymaps.Events(s.Run, def))
			t.from = len(s.keys)
			break
		}
	}
	return false
}

func sequenceReader(pack func([]lisp.Value) lisp.Value) script.Body {
	return func(r *script.Run, a []lisp.Value) lisp.Value {
		if a[0].IsTrue() && !r.IsString(a[0]) {
			return lisp.Nil
		}
		if a[1].IsNil() {
			setKeys(r, nil)
		}
		keys, _ := readSequence(r, a[0], a[2].IsTrue())
		return pack(keys)
	}
}
