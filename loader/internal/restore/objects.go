// Package restore makes, in a machine, the objects that an image or a capture only
// names: buffers, markers, overlays, windows and processes.
package restore

import (
	"strings"

	"elcdbg/loader/internal/image"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
	"elcdbg/vm/text"
)

// Maker is an image.Maker.
type Maker struct{ *vm.Machine }

// Opaque returns an empty object of that type, or a placeholder.
func (m Maker) Opaque(typ lisp.Value, name string) lisp.Value {
	name, lost := strings.CutPrefix(name, image.Placeholder)
	if !lost {
		if v, err := m.make(typ.Name(), name); v.IsTrue() && err == nil {
			return v
		}
	}
	return Placeholder(typ, name)
}

func (m Maker) make(typ, name string) (lisp.Value, error) {
	switch typ {
	case "marker":
		// A buffer's mark has the name of the buffer.
		owner, _ := m.CallPrimitive("get-buffer", str(name))
		if b, ok := lisp.As[*text.Buffer](owner); ok {
			return b.Mark().Value(), nil
		}
		return text.NewMarker(false).Value(), nil
	case "overlay":
		return text.NewOverlay(strings.Contains(name, "f"), strings.Contains(name, "r")).Value(), nil
	case "buffer":
		if name == "" {
			return m.killedBuffer()
		}
		return m.CallPrimitive("get-buffer-create", str(name))
	case "frame":
		return m.CallPrimitive("selected-frame")
	case "terminal":
		return m.CallPrimitive("frame-terminal")
	case "thread":
		return m.CallPrimitive("current-thread")
	}
	return primitives.Restore(m.Machine, typ, str(name))
}

// str returns text that is in the multibyte encoding as a string.
func str(name string) lisp.Value {
	return lisp.NewString([]byte(name), !lisp.IsASCII([]byte(name))).Value()
}

func (m Maker) killedBuffer() (b lisp.Value, err error) {
	if b, err = m.CallPrimitive("generate-new-buffer-name", lisp.Str("killed")); err == nil {
		b, err = m.CallPrimitive("get-buffer-create", b, lisp.T)
	}
	if err == nil {
		_, err = m.CallPrimitive("kill-buffer", b)
	}
	return b, err
}

// foreign is an object that no primitive here takes.
type foreign struct {
	lisp.Handle
	typ  lisp.Value
	name string
}

// Placeholder returns an object that has only a type and a name.
func Placeholder(typ lisp.Value, name string) lisp.Value {
	object := &foreign{typ: typ, name: name}
	object.Init(object)
	return object.Value()
}

func (f *foreign) TypeOf() lisp.Value { return f.typ }

func (f *foreign) String() string { return "#<" + strings.TrimSpace(f.typ.Name()+" "+f.name) + ">" }

// SetLocal stores a buffer's own value, even of a read-only variable.
func SetLocal(m *vm.Machine, b *text.Buffer, variable, v lisp.Value) {
	s := m.Symbol(variable)
	if local := b.Locals.Find(s); local != nil {
		m.Assign(&local.Value, v)
	} else {
		m.AddLocal(&b.Locals, s, v)
	}
}

// SetLocals stores what buffer-local-variables listed.
func SetLocals(m *vm.Machine, b *text.Buffer, list lisp.Value) error {
	locals, err := lisp.AppendItems(nil, list)
	for _, local := range locals {
		variable, v := local, lisp.Unbound
		if local.IsCons() {
			variable, v = local.Car(), local.Cdr()
		}
		if s := m.Symbol(variable); s == nil || s.Has(lisp.Constant) && !s.Has(lisp.PerBuffer) {
			return lisp.Errorf("A local variable is no variable")
		}
		SetLocal(m, b, variable, v)
	}
	return err
}
