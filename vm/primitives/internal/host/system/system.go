// Package system holds the primitives for what lies round a program: the time, the
// environment and users.
package system

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives for the operating system.
var Family = vm.Family{
	Name:       "system",
	Primitives: slices.Concat(primitives, userPrimitives, procPrimitives, timePrimitives, treeSitterPrimitives()),
	Facts:      map[string]string{"pdumper-stats": "(pdumper-stats)"},
}

var primitives = []vm.Primitive{
	vm.Def("getenv-internal", 1, 2, getenvInternal),
	vm.Def("system-name", 0, 0, variableOr(lisp.Known("system-name"), func() string {
		name, _ := os.Hostname() // a host may have none
		return name
	})),
	vm.Def("invocation-name", 0, 0, copyOf(lisp.Known("invocation-name"))),
	vm.Def("invocation-directory", 0, 0, copyOf(lisp.Known("invocation-directory"))),
	vm.Def("emacs-pid", 0, 0, number("process id", os.Getpid)),
	vm.Def("num-processors", 0, 1, number("processors", runtime.NumCPU)),
	vm.Def("load-average", 0, 1, loadAverage),
	vm.Def("locale-info", 1, 1, localeInfo),
	vm.Def("kill-emacs", 0, 2, killEmacs),
	vm.Def("daemonp", 0, 0, none),
	vm.Def("daemon-initialized", 0, 0, func(*vm.Machine, []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, lisp.Errorf("This function can only be called if emacs is run as a daemon")
	}),
	vm.Def("dbus--init-bus", 1, 2, noBus),
	vm.Def("dbus-get-unique-name", 1, 1, noBus),
	vm.Def("dbus-message-internal", 3, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return noBus(m, a[1:]) }),
	vm.Def("pdumper-stats", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		stats, _ := m.Fact("pdumper-stats") // of the Emacs that made the image
		return stats, nil
	}),
	vm.Def("malloc-trim", 0, 1, none),
	vm.Def("profiler-cpu-running-p", 0, 0, none),
	vm.Def("profiler-memory-running-p", 0, 0, none),
	vm.Def("native-comp-available-p", 0, 0, none),
	vm.Def("native-comp-unit-file", 1, 1, needs(symUnit)),
	vm.Def("native-comp-unit-set-file", 2, 2, needs(symUnit)),
}

var (
	symEnvironment = lisp.Known("process-environment")
	symBusError    = lisp.Known("dbus-error")
	symNumberp     = lisp.Known("numberp")
	symUnit        = lisp.Known("native-comp-unit")
	symKillHook    = lisp.Known("kill-emacs-hook")
)

// none answers a question about something that the machine does not have.
var none = vm.Always(lisp.Nil)

// noBus fails as on a machine with no D-Bus, which libraries expect while they load.
func noBus(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Nil, lisp.NewSignal(symBusError, lisp.Str("No connection to bus"), a[0])
}

// ask is vm.Take for a question that cannot fail.
func ask[T any](m *vm.Machine, kind string, get func() T) T {
	v, _ := vm.Take(m, kind, "", func() (T, error) { return get(), nil })
	return v
}

func number(kind string, get func() int) vm.Func {
	return func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) { return lisp.Int(ask(m, kind, get)), nil }
}

func copyOf(variable lisp.Value) vm.Func {
	return func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return m.CallPrimitive("copy-sequence", m.Value(variable))
	}
}

// variableOr gives a variable that Emacs sets as it starts, or else asks the system.
func variableOr(variable lisp.Value, get func() string) vm.Func {
	return func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		if v := m.Value(variable); v.IsTrue() {
			return v, nil
		}
		return lisp.Str(ask(m, variable.Name(), get)), nil
	}
}

// lookUp gives the value of a variable in an environment, t if an entry there
// unsets it, or nil.
func lookUp(m *vm.Machine, environment lisp.Value, name string) lisp.Value {
	for entry := range environment.Items {
		if !entry.IsString() {
			continue
		}
		switch rest, ok := strings.CutPrefix(entry.Str().String(), name); {
		case ok && rest == "":
			m.UseVariable(entry.Str())
			return lisp.T
		case ok && rest[0] == '=':
			m.UseVariable(entry.Str())
			return lisp.Str(rest[1:])
		}
	}
	return lisp.Nil
}

// Getenv returns a variable of the program's environment.
func Getenv(m *vm.Machine, name string) (string, bool) {
	if s := lookUp(m, m.Value(symEnvironment), name).Str(); s != nil {
		return s.String(), true
	}
	return "", false
}

func getenvInternal(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if a[1].IsCons() {
		return lookUp(m, a[1], name.String()), nil
	}
	if value, ok := Getenv(m, name.String()); ok {
		return lisp.Str(value), nil
	}
	return lisp.Nil, nil
}

func loadAverage(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	fields := strings.Fields(readTable(m, "/proc/loadavg"))
	if len(fields) < 3 {
		return lisp.Nil, lisp.Errorf("load-average not implemented for this operating system")
	}
	loads := make([]lisp.Value, 3)
	for i := range loads {
		load, _ := strconv.ParseFloat(fields[i], 64) // the kernel writes numbers
		if loads[i] = lisp.Int(int(load * 100)); a[0].IsTrue() {
			loads[i] = m.Float(load)
		}
	}
	return lisp.List(loads...), nil
}

// readTable returns a file that only some systems have, or nothing.
func readTable(m *vm.Machine, name string) string {
	data, _ := vm.Take(m, "read", name, func() ([]byte, error) { return os.ReadFile(name) })
	return string(data)
}

// localeInfo answers for the C locale with UTF-8, in which times are formatted too.
func localeInfo(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var names []lisp.Value
	switch a[0].Name() {
	case "codeset":
		return lisp.Str("UTF-8"), nil
	case "paper":
		return lisp.List(lisp.Int(210), lisp.Int(297)), nil
	case "days":
		for day := range time.Saturday + 1 {
			names = append(names, lisp.Str(day.String()))
		}
	case "months":
		for month := range time.December {
			names = append(names, lisp.Str((month + 1).String()))
		}
	default:
		return lisp.Nil, nil
	}
	return lisp.Vector(names...), nil
}

func killEmacs(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	status := 0
	if a[0].IsFixnum() {
		status = a[0].Int() & 0xFF
	}
	err := m.EachOnHook(symKillHook, func(f lisp.Value) (bool, error) {
		failure, failed, err := m.ConditionCase(lisp.T, func() (lisp.Value, error) { return m.Call(f) })
		if failed {
			_, err = m.CallPrimitive("message", lisp.Str("Error in %s (%S): %S"), symKillHook, f, failure)
		}
		return false, err
	})
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, &vm.ExitError{Status: status}
}
