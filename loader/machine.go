package loader

import (
	"cmp"
	"fmt"

	"elcdbg/loader/internal/image"
	"elcdbg/loader/internal/loading"
	"elcdbg/loader/internal/prelude"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symLoadPath         = lisp.Known("load-path")
	symDefaultDirectory = lisp.Known("default-directory")
)

// decoders holds what a machine has taken from its image, which cells that are yet
// to be filled may lead to as well. That makes it a root.
type decoders struct{ image *image.Decoder }

var decoded = vm.NewState(func(*vm.Machine) *decoders { return &decoders{} })

// Machine returns a machine in the state of a fresh "emacs -Q --batch", in a few
// milliseconds. Both host and log may be nil; see vm.Config.
func (s *Setup) Machine(host vm.Host, log *vm.Log) (m *vm.Machine, err error) {
	config := vm.Config{Table: primitiveTable(), Host: host, Log: log, Writable: s.writable, Allowed: s.allowed, Answers: s.options.Answers}
	if s.image != nil {
		m, err = s.fromImage(config)
	} else {
		m, err = s.fromPrelude(config)
	}
	if err != nil {
		return nil, fmt.Errorf("the machine did not start: %w", err)
	}
	m.SetCell(m.Symbol(symLoadPath), lisp.ValueCell, s.loggedBy(m).folders.onto(m.Value(symLoadPath)))
	return m, nil
}

func (s *Setup) fromPrelude(config vm.Config) (*vm.Machine, error) {
	config.Version = cmp.Or(s.options.Version, prelude.Version)
	var m *vm.Machine
	config.Undefined = func(function lisp.Value) error {
		if s := m.AsSymbol(function); s == nil || !s.Has(lisp.Interned) || s.Has(lisp.Constant) {
			return nil // No Emacs defines it either.
		}
		return loading.NeedsEmacs(function.Name())
	}
	m = vm.New(config)
	s = s.loggedBy(m)
	m.DefineAll()
	prelude.DefineVariables(m)
	s.process.install(m, "emacs")
	if err := m.Start(); err != nil {
		return nil, err
	}
	setLocal(m, m.Buffer(), symDefaultDirectory, asFolder(s.process.dir))
	return m, m.Aside(0, func() error { return prelude.Load(m) })
}

func (s *Setup) fromImage(config vm.Config) (*vm.Machine, error) {
	var decoder *image.Decoder
	config.Version = s.image.Version()
	config.Fact = func(_ *vm.Machine, name string) (lisp.Value, bool) { return decoder.Fact(name) }
	m := vm.New(config)
	s = s.loggedBy(m)
	decoder = s.image.Attach(m.Heap, maker{m})
	decoded.Of(m).image = decoder
	s.process.install(m, s.emacs.Path)
	dropVersionControl(m)
	if err := m.Start(); err != nil {
		return nil, err
	}
	return m, m.Aside(0, func() error {
		defer m.SetBuffer(m.Buffer())
		for stored := range decoder.Buffers().Items {
			if err := s.restoreBuffer(m, stored); err != nil {
				return err
			}
		}
		return nil
	})
}

// restoreBuffer gives a buffer what it had in Emacs; see image.Decoder.Buffers.
func (s *Setup) restoreBuffer(m *vm.Machine, stored lisp.Value) error {
	b, _ := lisp.As[*text.Buffer](stored.Car())
	m.SetBuffer(b)
	locals, err := lisp.AppendItems(nil, stored.Cdr().Cdr().Cdr())
	if err != nil {
		return err
	}
	for _, local := range locals {
		if local.IsCons() {
			setLocal(m, b, local.Car(), local.Cdr())
		} else {
			setLocal(m, b, local, lisp.Unbound)
		}
	}
	setLocal(m, b, symDefaultDirectory, asFolder(s.process.dir))
	// Burying each buffer in its turn leaves them in Emacs's order.
	for i, primitive := range []string{"bury-buffer-internal", "set-syntax-table", "use-local-map"} {
		if _, err := m.CallPrimitive(primitive, stored.Nth(i)); err != nil {
			return err
		}
	}
	return nil
}

// setLocal stores a buffer's own value, even of a read-only variable.
func setLocal(m *vm.Machine, b *text.Buffer, variable, v lisp.Value) {
	s := m.Symbol(variable)
	if local := b.Locals.Find(s); local != nil {
		m.Assign(&local.Value, v)
	} else {
		m.AddLocal(&b.Locals, s, v)
	}
}

// maker makes the objects that an image only names.
type maker struct{ *vm.Machine }

func (m maker) Opaque(typ lisp.Value, name string) (v lisp.Value) {
	var err error
	switch typ.Name() {
	case "marker":
		return text.NewMarker(false).Value()
	case "overlay":
		return text.NewOverlay(false, false).Value()
	case "buffer":
		v, err = m.CallPrimitive("get-buffer-create", lisp.Str(name))
	case "frame":
		v, err = m.CallPrimitive("selected-frame")
	}
	if v.IsTrue() && err == nil {
		return v
	}
	object := &foreign{typ: typ}
	object.Init(object)
	return object.Value()
}

// foreign is an object, such as the main thread, that no primitive here takes.
type foreign struct {
	lisp.Handle
	typ lisp.Value
}

func (f *foreign) TypeOf() lisp.Value { return f.typ }
func (f *foreign) String() string     { return "#<" + f.typ.Name() + ">" }
