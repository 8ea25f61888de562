package loader

import (
	"cmp"
	"fmt"

	"elcdbg/loader/internal/image"
	"elcdbg/loader/internal/loading"
	"elcdbg/loader/internal/prelude"
	"elcdbg/loader/internal/restore"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symLoadPath         = lisp.Known("load-path")
	symDefaultDirectory = lisp.Known("default-directory")
)

// decoders holds what a machine has taken from its capture and its image, which cells that are yet
// to be filled may lead to as well. That makes it a root.
type decoders struct{ capture, image *image.Decoder }

var decoded = vm.NewState(func(*vm.Machine) *decoders { return &decoders{} })

func fact(m *vm.Machine, name string) (v lisp.Value, ok bool) {
	for _, decoder := range []*image.Decoder{decoded.Of(m).capture, decoded.Of(m).image} {
		if decoder != nil && !ok {
			v, ok = decoder.Fact(name)
		}
	}
	return v, ok
}

// Machine returns a machine in the state of a fresh "emacs -Q --batch", in a few
// milliseconds, or else of the captured Emacs. Both host and log may be nil; see vm.Config.
func (s *Setup) Machine(host vm.Host, log *vm.Log) (m *vm.Machine, err error) {
	config := vm.Config{Table: primitiveTable(), Host: host, Log: log, Writable: s.writable, Allowed: s.allowed, Answers: s.options.Answers}
	config.Fact = fact
	if s.image != nil {
		m, err = s.fromImage(config)
	} else {
		m, err = s.fromPrelude(config)
	}
	if err != nil {
		return nil, fmt.Errorf("the machine did not start: %w", err)
	}
	if s.options.Capture != nil {
		if err := enterCapture(m); err != nil {
			return nil, err
		}
	}
	m.SetCell(m.Symbol(symLoadPath), lisp.ValueCell, s.loggedBy(m).folders.onto(m.Value(symLoadPath)))
	return m, nil
}

func (s *Setup) fromPrelude(config vm.Config) (*vm.Machine, error) {
	config.Version = cmp.Or(s.options.Version, prelude.Version)
	if s.options.Capture != nil {
		config.Version = s.options.Capture.image.Version()
	}
	var m *vm.Machine
	config.Undefined = func(function lisp.Value) error {
		if s := m.AsSymbol(function); s == nil || !s.Has(lisp.Interned) || s.Has(lisp.Constant) {
			return nil // No Emacs defines it either.
		}
		return loading.NeedsEmacs(function.Name())
	}
	m = vm.New(config)
	s = s.loggedBy(m)
	s.borrowCapture(m)
	m.DefineAll()
	prelude.DefineVariables(m)
	s.process.install(m, "emacs")
	if err := m.Start(); err != nil {
		return nil, err
	}
	restore.SetLocal(m, m.Buffer(), symDefaultDirectory, asFolder(s.process.dir))
	return m, m.Aside(preludeSteps, func() error { return prelude.Load(m, s.preludeSource()) })
}

// preludeSteps is ample, and keeps the prelude of a saved run from running for ever.
const preludeSteps = 1 << 24

func (s *Setup) preludeSource() []byte {
	if s.prelude != nil {
		return s.prelude
	}
	return prelude.Source()
}

func (s *Setup) fromImage(config vm.Config) (*vm.Machine, error) {
	config.Version = s.image.Version()
	m := vm.New(config)
	s = s.loggedBy(m)
	decoder := s.image.Attach(m.Heap, restore.Maker{Machine: m})
	decoded.Of(m).image = decoder
	s.borrowCapture(m)
	s.process.install(m, s.emacs.Path)
	dropVersionControl(m)
	if err := m.Start(); err != nil || s.options.Capture != nil {
		return m, err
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
	if err := restore.SetLocals(m, b, stored.Cdr().Cdr().Cdr()); err != nil {
		return err
	}
	restore.SetLocal(m, b, symDefaultDirectory, asFolder(s.process.dir))
	// Burying each buffer in its turn leaves them in Emacs's order.
	for i, primitive := range []string{"bury-buffer-internal", "set-syntax-table", "use-local-map"} {
		if _, err := m.CallPrimitive(primitive, stored.Nth(i)); err != nil {
			return err
		}
	}
	return nil
}
