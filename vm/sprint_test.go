package vm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// describe prints all that the debugger can see of a paused machine.
func describe(m *vm.Machine) string {
	var out strings.Builder
	fmt.Fprintln(&out, m.Position(), m.HandlerCount())
	for i := range m.Depth() {
		f := m.Frame(i)
		fmt.Fprintln(&out, f.Kind, f.Index, f.Entered, f.Bindings, f.Handlers,
			m.Preview(f.Callee, 40), m.Preview(lisp.List(f.Args...), 200))
		for _, v := range f.Stack {
			fmt.Fprintln(&out, " ", m.Preview(v, 200))
		}
		if f.Kind == vm.CodeFrame {
			fmt.Fprintln(&out, " ", jumpCounts(f.Code))
		}
	}
	for i := range m.BindingCount() {
		if b := m.Binding(i); b.Symbol != nil {
			fmt.Fprintln(&out, b.Symbol.Name(), m.Preview(m.Value(b.Symbol.Value()), 200))
		}
	}
	return out.String()
}

func jumpCounts(code *vm.Code) (counts []int64) {
	for from, in := range code.Instructions() {
		if in.Op != bytecode.Switch {
			counts = append(counts, code.Taken(from, 0))
			continue
		}
		for to := range code.Instructions() {
			counts = append(counts, code.Taken(from, to))
		}
	}
	return counts
}

// statesAt describes a run of source at each of some clocks, counted from its start.
func statesAt(t *testing.T, m *vm.Machine, source string, clocks []int64, singleSteps bool) (states []string) {
	start := m.Clock()
	arm := func() {
		if !singleSteps {
			m.SetAlarm(start + clocks[len(states)])
		}
	}
	m.SetHook(func(e *vm.Event) error {
		if e.Kind != vm.Instruction || e.Clock < start+clocks[len(states)] {
			return nil
		}
		if states = append(states, describe(m)); len(states) == len(clocks) {
			return vm.ErrInterrupted
		}
		arm()
		return nil
	})
	m.SetAlarm(0)
	arm()
	if v, err := eval(m, source); err == nil {
		states = append(states, fmt.Sprint(m.Inspect(v), m.Position()))
	} else if len(states) < len(clocks) {
		t.Fatalf("%s: %v", source, err)
	}
	return states
}

func TestFullSpeedIsSingleSteps(t *testing.T) {
	sources := map[string]string{"(mixed-all 625)": "mixed"}
	for _, name := range kernelNames(load(t, 30, "kernels")) {
		sources["(kernel-"+name+")"] = "kernels"
	}
	random := rand.New(rand.NewPCG(1, 2))
	clocks := []int64{0}
	for range 150 {
		clocks = append(clocks, clocks[len(clocks)-1]+1+random.Int64N(2000))
	}
	for _, version := range oracle.Versions {
		for source, program := range sources {
			fast := statesAt(t, load(t, version, program), source, clocks, false)
			slow := statesAt(t, load(t, version, program), source, clocks, true)
			if len(fast) != len(slow) {
				t.Fatalf("%d %s: %d stops at full speed, %d by single steps", version, source, len(fast), len(slow))
			}
			for i := range fast {
				if fast[i] != slow[i] {
					t.Fatalf("%d %s, stop %d: at full speed\n%s\nby single steps\n%s", version, source, i, fast[i], slow[i])
				}
			}
		}
	}
}

func TestTrapInHotCode(t *testing.T) {
	m := load(t, 30, "kernels")
	if _, err := eval(m, "(kernel--fib 15)"); err != nil {
		t.Fatal(err)
	}
	hits := 0
	m.SetHook(func(*vm.Event) error { hits++; return nil })
	m.SetAlarm(math.MaxInt64)
	m.SetTraps(func(_ *lisp.Func, code *vm.Code) (pcs []int) {
		for _, in := range code.Instructions() {
			if in.Op == bytecode.Plus {
				pcs = append(pcs, int(in.PC))
			}
		}
		return pcs
	})
	// The result is a sum of fib(16) = 987 leaves.
	if v, err := eval(m, "(kernel--fib 15)"); v != lisp.Int(610) || err != nil || hits != 986 {
		t.Errorf("got %s, %v, with %d hits; want 610 with 986", m.Inspect(v), err, hits)
	}
}

// probed returns all that a probe hears of a run.
func probed(t *testing.T, source string, singleSteps bool) string {
	m, digest := load(t, 30, "mixed"), new(strings.Builder)
	note := func(what ...any) { fmt.Fprintln(digest, m.Clock(), m.Depth(), what) }
	m.SetProbe(&vm.Probe{
		Called: func(callee lisp.Value, _ *vm.Code, args []lisp.Value) { note(m.Preview(callee, 40), len(args)) },
		Left:   func(v lisp.Value, unwinding bool) { note(m.Preview(v, 40), unwinding) },
		Jumped: func(to int) { note(to) },
		Made:   func(op bytecode.Op, v lisp.Value) { note(op, m.Preview(v, 40), m.Frame(m.Depth()-1).Index) },
	})
	if singleSteps {
		m.SetAlarm(0)
	}
	v, err := eval(m, source)
	if err != nil {
		t.Fatal(err)
	}
	return digest.String() + m.Inspect(v)
}

func TestAProbeHearsTheSameAtFullSpeed(t *testing.T) {
	fast := strings.Split(probed(t, "(mixed-all 100)", false), "\n")
	for i, slow := range strings.Split(probed(t, "(mixed-all 100)", true), "\n") {
		if fast[i] != slow {
			t.Fatalf("note %d is %.200s at full speed, and %.200s by single steps", i, fast[i], slow)
		}
	}
}

func TestALeafThatFailsHasItsFrame(t *testing.T) {
	// The function is (lambda (x) (symbol-name x)), and is hot by the last element.
	const source = `(mapcar #[257 "\300\1!\207" [symbol-name] 3] (append (make-list 50 'a) '(7)))`
	var seen []string
	for _, alarm := range []int64{math.MaxInt64, 0} {
		m := load(t, 30, "mixed")
		m.SetAlarm(alarm)
		m.SetHook(func(e *vm.Event) error {
			if e.Kind == vm.Failed && m.Frame(m.Depth()-1).Callee.Name() == "symbol-name" {
				seen = append(seen, describe(m))
			}
			return nil
		})
		if _, err := eval(m, source); err == nil {
			t.Fatal("7 has a name")
		}
	}
	if len(seen) != 2 || seen[0] != seen[1] {
		t.Errorf("at full speed and by single steps: %q", seen)
	}
}
