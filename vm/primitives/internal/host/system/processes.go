package system

import (
	"cmp"
	"strconv"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symProcessp    = lisp.Known("processp")
	symFileMissing = lisp.Known("file-missing")
	symName        = lisp.Known(":name")
	symCommand     = lisp.Known(":command")
)

// processPrimitives answers for a machine on which no program is installed. As no
// process can exist, whatever needs one fails as it would in Emacs.
func processPrimitives() []vm.Primitive {
	list := []vm.Primitive{
		vm.Def("call-process", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			return lisp.Nil, refuse(m, a[0])
		}),
		vm.Def("call-process-region", 3, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			return lisp.Nil, refuse(m, a[2])
		}),
		vm.Def("make-process", 0, lisp.Many, makeProcess),
		vm.Def("format-network-address", 1, 2, formatAddress),
		vm.Def("processp", 1, 1, none),
		vm.Def("process-list", 0, 0, none),
		vm.Def("list-system-processes", 0, 0, none),
		vm.Def("process-attributes", 1, 1, none),
		vm.Def("waiting-for-user-input-p", 0, 0, none),
		vm.Def("get-process", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			_, err := lisp.CheckString(a[0])
			return lisp.Nil, err
		}),
		vm.Def("get-buffer-process", 1, 1, func(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
			if a[0].IsTrue() {
				_, err = m.CallPrimitive("get-buffer", a[0])
			}
			return lisp.Nil, err
		}),
		vm.Def("process-status", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			if a[0].IsString() {
				return lisp.Nil, nil
			}
			return noSuchProcess(m, a)
		}),
		vm.Def("accept-process-output", 0, 4, acceptProcessOutput),
		vm.Def("delete-process", 0, 1, noSuchProcess),
		vm.Def("process-send-eof", 0, 1, noSuchProcess),
		vm.Def("process-running-child-p", 0, 1, noSuchProcess),
		vm.Def("process-send-string", 2, 2, noSuchProcess),
		vm.Def("process-send-region", 3, 3, noSuchProcess),
		vm.Def("process-contact", 1, 3, notProcess),
		vm.Def("process-tty-name", 1, 2, notProcess),
		vm.Def("set-process-coding-system", 1, 3, notProcess),
		vm.Def("set-process-window-size", 3, 3, notProcess),
	}
	for verb := range strings.FieldsSeq("interrupt kill quit stop continue") {
		list = append(list, vm.Def(verb+"-process", 0, 2, noSuchProcess))
	}
	for field := range strings.FieldsSeq("name id command type mark exit-status coding-system") {
		list = append(list, vm.Def("process-"+field, 1, 1, notProcess))
	}
	for field := range strings.FieldsSeq("buffer filter sentinel plist thread query-on-exit-flag inherit-coding-system-flag") {
		list = append(list, vm.Def("process-"+field, 1, 1, notProcess), vm.Def("set-process-"+field, 2, 2, notProcess))
	}
	return list
}

func refuse(m *vm.Machine, program lisp.Value) error {
	name, err := lisp.CheckString(program)
	if err != nil {
		return err
	}
	m.Notice("not started: " + strconv.Quote(name.String()) + " (elcdbg runs no programs)")
	return lisp.NewSignal(symFileMissing, lisp.Str("Searching for program"), lisp.Str("No such file or directory"), program)
}

func makeProcess(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	options := lisp.List(a...)
	name, program := m.PlistGet(options, symName), m.PlistGet(options, symCommand).Car()
	switch _, err := lisp.CheckString(name); {
	case len(a) == 0:
		return lisp.Nil, nil
	case err != nil && m.Version >= 30:
		return lisp.Nil, lisp.Errorf(":name value not a string")
	case err != nil:
		return lisp.Nil, err
	case program.IsNil():
		return lisp.Nil, vm.Unsupported("make-process", "a terminal with no program")
	}
	return lisp.Nil, refuse(m, program)
}

func notProcess(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Nil, lisp.WrongType(symProcessp, a[0])
}

// noSuchProcess fails for a process that is given by its name or its buffer.
func noSuchProcess(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	owner := a[0]
	if owner.IsNil() {
		owner = m.Buffer().Value()
	} else if owner.IsString() {
		if owner, err = m.CallPrimitive("get-buffer", owner); err != nil {
			return lisp.Nil, err
		}
	}
	switch b, ok := lisp.As[*text.Buffer](owner); {
	case owner.IsNil():
		return lisp.Nil, lisp.Errorf("Process %s does not exist", a[0].Str())
	case !ok:
		return notProcess(m, a)
	case !b.Live():
		return lisp.Nil, lisp.Errorf("Attempt to get process for a dead buffer")
	default:
		return lisp.Nil, lisp.Errorf("Buffer %s has no process", b.Name().Str())
	}
}

func acceptProcessOutput(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[0].IsTrue() {
		return notProcess(m, a)
	}
	if err := sleep(m, cmp.Or(a[1], lisp.Int(0)), a[2]); err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, RunTimers(m)
}

// formatAddress writes an IP address, which is a vector of its parts and perhaps a port.
func formatAddress(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	parts, size, limit := a[0].Slots(), 4, 0xFF
	bare, withPort := "%d.%d.%d.%d", "%d.%d.%d.%d:%d"
	if len(parts) >= 8 {
		size, limit, bare = 8, 0xFFFF, "%x:%x:%x:%x:%x:%x:%x:%x"
		withPort = "[" + bare + "]:%d"
	}
	switch {
	case a[0].IsString():
		return a[0], nil
	case a[0].IsCons():
		return m.CallPrimitive("format", lisp.Str("<Family %d>"), a[0].Car())
	case !a[0].Is(lisp.KindVector) || len(parts) != size && len(parts) != size+1:
		return lisp.Nil, nil
	case len(parts) == size || a[1].IsTrue():
		parts, withPort = parts[:size], bare
	}
	for i, part := range parts {
		if !part.IsNatural() || part.Int() > 0xFFFF || i < size && part.Int() > limit {
			return lisp.Nil, nil
		}
	}
	return m.CallPrimitive("format", append([]lisp.Value{lisp.Str(withPort)}, parts...)...)
}
