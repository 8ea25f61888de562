package processes

import (
	"cmp"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/coding"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/files/overlay"
	"elcdbg/vm/primitives/internal/host/world"
	"elcdbg/vm/text"
)

var callPrimitives = []vm.Primitive{
	vm.Def("call-process", 1, lisp.Many, callProcess),
	vm.Def("call-process-region", 3, lisp.Many, callProcessRegion),
}

var (
	symCallProcess       = lisp.Known("call-process")
	symCallProcessRegion = lisp.Known("call-process-region")
	symSetBufferCoding   = lisp.Known("after-insert-file-set-buffer-file-coding-system")
	keyFile              = lisp.Known(":file")
)

// padded returns a call's arguments, with nil for those before the program's own.
func padded(a []lisp.Value, count int) []lisp.Value {
	return append(a[:len(a):len(a)], make([]lisp.Value, max(0, count-len(a)))...)
}

func callProcess(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c := call{operation: append([]lisp.Value{symCallProcess}, a...)}
	a = padded(a, 4)
	if c.words = append([]lisp.Value{a[0]}, a[4:]...); a[1].IsTrue() {
		name, err := files.Expand(m, a[1], lisp.Nil)
		if err != nil {
			return lisp.Nil, err
		}
		file := localName(name)
		if file == "/dev/fd/0" || file == "/dev/stdin" {
			file = "/dev/null" // The machine has no input of its own to hand on.
		}
		if c.input, err = files.FS(m).ReadFile(file, 0, -1); err != nil {
			return lisp.Nil, files.Error(m, "Opening process input file", err, name)
		}
	}
	return c.run(m, a[2])
}

func localName(name lisp.Value) string { return strings.TrimPrefix(name.Str().String(), "/:") }

func callProcessRegion(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	c := call{operation: append([]lisp.Value{symCallProcessRegion}, a...)}
	a = padded(a, 6)
	c.words = append([]lisp.Value{a[2]}, a[6:]...)
	b, input := m.Buffer(), a[0].Str()
	from, to := 1, b.End()
	if input == nil && a[0].IsTrue() {
		if from, to, err = buffers.Region(m, a[0], a[1]); err != nil {
			return lisp.Nil, err
		}
	}
	if input == nil {
		input = b.Substring(from, to)
	}
	if _, err := lisp.CheckString(a[2]); err != nil {
		return lisp.Nil, err
	}
	_, encoding, err := codings(m, c.operation)
	if !b.Multibyte() && m.Value(symForWrite).IsNil() {
		encoding = lisp.Nil
	}
	if err == nil {
		c.input, err = coding.Encode(m, input, encoding)
	}
	switch {
	case err != nil || a[3].IsNil():
	case a[0].IsNil():
		b.Widen(m.Heap)
		err = buffers.Delete(m, from, to)
	default:
		_, err = m.CallPrimitive("delete-region", a[0], a[1])
	}
	if err != nil {
		return lisp.Nil, err
	}
	return c.run(m, a[4])
}

// A call is a program that is waited for.
type call struct {
	operation []lisp.Value // as find-operation-coding-system takes it
	words     []lisp.Value
	input     []byte

	buffer            *text.Buffer
	output, errors    lisp.Value // absolute names of files, or nil
	mixed, background bool
}

// aim sorts out the DESTINATION of call-process.
func (c *call) aim(m *vm.Machine, to lisp.Value) (err error) {
	c.mixed = true
	if to.IsCons() && to.Car() != keyFile {
		if errors := to.Nth(1); to.Cdr().IsCons() && errors != lisp.T {
			if c.mixed = false; errors.IsTrue() {
				c.errors, err = files.Expand(m, errors, lisp.Nil)
			}
		}
		to = to.Car()
	}
	switch {
	case err != nil, to.IsNil():
	case to == lisp.T:
		c.buffer = m.Buffer()
	case to.IsFixnum():
		c.background = true
	case to.Car() == keyFile:
		c.output, err = files.Expand(m, to.Nth(1), lisp.Nil)
	default:
		if to, err = m.CallPrimitive("get-buffer-create", to); err == nil {
			c.buffer, err = buffers.Check(to)
		}
	}
	return err
}

func (c *call) run(m *vm.Machine, destination lisp.Value) (lisp.Value, error) {
	if _, err := lisp.CheckString(c.words[0]); err != nil {
		return lisp.Nil, err
	}
	decoding, encoding, err := codings(m, c.operation)
	if err := cmp.Or(err, c.aim(m, destination)); err != nil {
		return lisp.Nil, err
	}
	program, err := describeProgram(m, c.words, encoding, true)
	if err == nil {
		err = c.write(m, nil, nil)
	}
	if err != nil {
		return lisp.Nil, err
	}
	program.Whole, program.Input = true, c.input
	program.DropOutput, program.DropErrors = c.buffer == nil && c.output.IsNil(), !c.mixed
	if c.errors.IsTrue() && !c.background {
		if program.Errors, err = act(m, "pipe", "", (*world.World).Pipe); err != nil {
			return lisp.Nil, failure(m, "Creating pipe", err)
		}
	}
	started, err := start(m, program)
	if err != nil || c.background {
		return lisp.Nil, failure(m, "Doing vfork", err)
	}
	end, output, errors, err := collect(m, started.ID, program.Errors)
	if err == nil {
		err = c.write(m, output, errors)
	}
	if err == nil && c.buffer != nil {
		err = c.insert(m, output, decoding)
	}
	if end.Kind == world.Exited {
		return lisp.Int(end.Code), err
	}
	return lisp.Str(capitalized(end.Text)), err
}

// collect waits for a program and its pipe, which may be 0, and nothing else.
func collect(m *vm.Machine, program, pipe int) (end world.Event, output, errors []byte, err error) {
	for program != 0 || pipe != 0 {
		e, err := await(m, program, pipe)
		if err == nil {
			err = m.Reserve(len(e.Data))
		}
		switch {
		case err != nil:
			return end, nil, nil, err
		case e.ID == pipe:
			if errors = append(errors, e.Data...); e.Ends() {
				pipe = 0
			}
		case e.Kind == world.Lost:
			m.Notice("the program that was running ended when history was changed")
			end, program = world.Event{Kind: world.Killed, Text: "killed"}, 0
		case e.Ends():
			end, program = e, 0
		default:
			output = append(output, e.Data...)
		}
	}
	return end, output, errors, nil
}

// write fills the files that the output goes to. They obey --allow-write, as any other.
func (c *call) write(m *vm.Machine, output, errors []byte) error {
	if c.output.IsTrue() {
		if err := files.Write(m, localName(c.output), output, overlay.Truncate); err != nil {
			return files.Error(m, "Opening process output file", err, c.output)
		}
	}
	if c.errors.IsTrue() {
		return files.Error(m, "Cannot redirect stderr", files.Write(m, localName(c.errors), errors, overlay.Truncate), c.errors)
	}
	return nil
}

func (c *call) insert(m *vm.Machine, output []byte, system lisp.Value) error {
	if !c.buffer.Live() {
		return lisp.Errorf("Selecting deleted buffer")
	}
	decoded, _, err := decode(m, output, system, !c.buffer.Multibyte())
	if err != nil {
		return err
	}
	return buffers.In(m, c.buffer, func() error {
		if err := buffers.Insert(m, decoded); err != nil || m.Value(symInheritCoding).IsNil() {
			return err
		}
		return buffers.CallIfDefined(m, symSetBufferCoding, lisp.Int(len(output)))
	})
}
