package keymaps

import (
	"math/bits"
	"strings"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// The modifiers of events. Those from alt on are also bits of character events.
const (
	up = 1 << iota
	down
	drag
	click
	double
	triple

	alt     = 1 << 22
	super   = 1 << 23
	hyper   = 1 << 24
	Shift   = 1 << 25 // Shift is the bit of a shifted character event.
	control = 1 << 26
	Meta    = 1 << 27 // Meta is the bit of a character event typed with meta.

	charModifiers = alt | super | hyper | Shift | control | Meta
	eventBits     = Meta<<1 - 1
)

// modifiers is in the order of the prefixes in an event's canonical name.
var modifiers = []struct {
	bit          int
	prefix, name string
}{
	{alt, "A-", "alt"}, {control, "C-", "control"}, {hyper, "H-", "hyper"},
	{Meta, "M-", "meta"}, {Shift, "S-", "shift"}, {super, "s-", "super"},
	{double, "double-", "double"}, {triple, "triple-", "triple"},
	{up, "up-", "up"}, {down, "down-", "down"}, {drag, "drag-", "drag"},
	{click, "", "click"},
}

var (
	symElementMask = lisp.Known("event-symbol-element-mask")
	symElements    = lisp.Known("event-symbol-elements")
	symEventKind   = lisp.Known("event-kind")
)

// splitName parts an event's name into its modifiers and the rest.
func splitName(name string) (mask int, base string) {
	for found := true; found; {
		found = false
		for _, mod := range modifiers {
			if rest, ok := strings.CutPrefix(name, mod.prefix); ok && mod.prefix != "" {
				mask, name, found = mask|mod.bit, rest, true
			}
		}
	}
	button := len(name) == 7 && strings.HasPrefix(name, "mouse-") && name[6] >= '0' && name[6] <= '9'
	wheel := len(name) > 6 && strings.HasPrefix(name, "wheel-")
	if button && mask&(down|drag|double|triple) == 0 || wheel && mask&(double|triple) == 0 {
		mask |= click
	}
	return mask, name
}

// splitSymbol returns the base and modifiers of an event symbol. It leaves them in
// the symbol's properties, where Emacs's Lisp expects them.
func splitSymbol(r *script.Run, event lisp.Value) (base lisp.Value, mask int) {
	if known := r.Get(event, symElementMask); known.Nth(1).IsFixnum() {
		return known.Car(), known.Nth(1).Int()
	}
	mask, name := splitName(event.Name())
	base = r.Intern(name)
	var elements lisp.ListBuilder
	elements.Add(base)
	for rest := mask; rest != 0; {
		highest := 1 << (bits.Len(uint(rest)) - 1)
		rest &^= highest
		for _, mod := range modifiers {
			if mod.bit == highest {
				elements.Add(r.Intern(mod.name))
			}
		}
	}
	r.Fail(r.Put(event, symElementMask, lisp.List(base, lisp.Int(mask))))
	r.Fail(r.Put(event, symElements, elements.List()))
	return base, mask
}

func prefixes(mask int) string {
	text := ""
	for _, mod := range modifiers {
		if mask&mod.bit != 0 {
			text += mod.prefix
		}
	}
	return text
}

// joinSymbol returns the event symbol that is base with modifiers.
func joinSymbol(r *script.Run, base lisp.Value, mask int) lisp.Value {
	if mask&^click == 0 {
		return base
	}
	event := r.Intern(prefixes(mask) + base.Name())
	if kind := r.Get(base, symEventKind); kind.IsTrue() && r.Get(event, symEventKind).IsNil() {
		r.Fail(r.Put(event, symEventKind, kind))
	}
	return event
}

// Unshifted returns an event as it would be typed without the shift key.
func Unshifted(r *script.Run, event lisp.Value) lisp.Value {
	switch {
	case event.IsSymbol():
		base, mask := splitSymbol(r, event)
		return joinSymbol(r, base, mask&^Shift)
	case !event.IsNatural():
		return event
	case event.Int()&Shift != 0:
		return lisp.Int(event.Int() &^ Shift)
	}
	return r.Prim("downcase", event)
}

// canonical returns what stands for an event in a keymap.
func canonical(r *script.Run, event lisp.Value) lisp.Value {
	if event.IsCons() {
		event = event.Car()
	}
	switch event = r.Bare(event); {
	case event.IsSymbol():
		base, mask := splitSymbol(r, event)
		return joinSymbol(r, base, mask)
	case event.IsFixnum():
		return lisp.Int(event.Int() & eventBits)
	}
	return event
}

// withControl returns the character that is c typed with the control key.
func withControl(c int) int {
	plain, others := c&0x7f, c&charModifiers
	switch {
	case c&^charModifiers > 0x7f:
		return c | control
	case plain >= 'A' && plain <= 'Z':
		return others | Shift | plain&0x1f
	case plain >= '@' && plain <= '_', plain >= 'a' && plain <= 'z':
		return others | plain&0x1f
	case plain >= ' ':
		return c | control
	}
	return c
}

func modifierNamed(name string) int {
	if name == "ctrl" {
		return control
	}
	for _, mod := range modifiers {
		if name == mod.name || len(name) == 1 && name+"-" == mod.prefix {
			return mod.bit
		}
	}
	return 0
}

func eventConvertList(r *script.Run, a []lisp.Value) lisp.Value {
	base, mask := lisp.Nil, 0
	for tail := range a[0].Tails {
		switch bit := modifierNamed(r.Bare(tail.Car()).Name()); {
		case bit != 0 && tail.Cdr().IsCons():
			mask |= bit
		case base.IsTrue():
			return r.Errorf("Two bases given in one event")
		default:
			base = r.Bare(tail.Car())
		}
	}
	if name := base.Name(); len(name) == 1 {
		base = lisp.Int(name[0])
	}
	if base.IsSymbol() {
		return joinSymbol(r, base, mask)
	}
	if !base.IsFixnum() {
		return r.Errorf("Invalid base event")
	}
	c := base.Int()
	if mask&Shift != 0 && c >= 'a' && c <= 'z' {
		c, mask = c-'a'+'A', mask&^Shift
	}
	if mask&control != 0 {
		c, mask = withControl(c), mask&^control
	}
	return lisp.Int(c | mask)
}

// converted turns a list such as (control ?a) into its event, and leaves all else.
func converted(r *script.Run, event lisp.Value) lisp.Value {
	switch event.Car().Name() {
	case "help-echo", "vertical-line", "mode-line", "tab-line", "header-line":
		return event
	}
	for tail := range event.Tails {
		if !tail.Car().IsFixnum() && r.AsSymbol(tail.Car()) == nil {
			break
		}
		if tail.Cdr().IsNil() {
			return eventConvertList(r, []lisp.Value{event})
		}
	}
	return event
}

func parseModifiers(r *script.Run, a []lisp.Value) lisp.Value {
	if !r.IsSymbol(a[0]) {
		return lisp.Nil
	}
	splitSymbol(r, r.Bare(a[0]))
	return r.Get(a[0], symElements)
}

// Events returns the events of a key sequence, in a new slice. In a unibyte string
// the high bit stands for meta.
func Events(r *script.Run, keys lisp.Value) []lisp.Value {
	if !r.Require(keys.IsString() || keys.Is(lisp.KindVector), "arrayp", keys) {
		return nil
	}
	events := r.Elements(keys)
	if s := keys.Str(); s != nil && !s.Multibyte() {
		highBitToMeta(events)
	}
	return events
}

func highBitToMeta(events []lisp.Value) {
	for i, e := range events {
		if e.Int()>>7 == 1 {
			events[i] = lisp.Int(e.Int() ^ 0x80 | Meta)
		}
	}
}

func hasMeta(event lisp.Value) bool { return event.IsFixnum() && event.Int()&Meta != 0 }

// metaPrefix returns the event that stands for meta in keymaps.
func metaPrefix(r *script.Run) lisp.Value {
	prefix := script.Or(r.Var("meta-prefix-char"), lisp.Int('\x1b'))
	if hasMeta(prefix) {
		return lisp.Int('\x1b')
	}
	return prefix
}
