package primitives_test

import (
	"errors"
	"testing"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
)

// BenchmarkData times the bodies of the primitives that programs spend most time in.
func BenchmarkData(b *testing.B) {
	const digits = "(0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9)"
	m := vm.New(vm.Config{Version: 30, Table: vm.NewTable(primitives.Families()...)})
	m.DefineAll()
	bodies := map[string]vm.Func{}
	for _, family := range primitives.Families() {
		for _, p := range family.Primitives {
			bodies[p.Name] = p.Body
		}
	}
	for _, source := range []string{
		`(+ . ` + digits + `)`, `(* 3 4 5)`, `(mod 17 5)`, `(floor 17 5)`, `(max 1 2)`, `(sin 1.5)`, `(exp 1.5)`,
		`(number-to-string 123456)`, `(string-to-number "123456" nil)`,
		`(concat "hello" " " "world")`, `(substring "hello world" 2 8)`, `(format "%s-%d" "hello" 123)`,
		`(prin1-to-string ` + digits + ` nil nil)`, `(mapcar identity ` + digits + `)`,
		`(append ` + digits + ` nil)`, `(reverse ` + digits + `)`, `(sort ` + digits + ` :lessp <)`,
		`(assq d ((a) (b) (c) (d)))`, `(assoc "d" (("a") ("b") ("c") ("d")) nil)`, `(member "d" ("a" "b" "c" "d"))`,
		`(gethash "a" #s(hash-table test equal data ("a" 1)) nil)`, `(puthash 1 2 #s(hash-table))`,
	} {
		call, err := lisp.NewReader(m.Heap, []byte(source)).Read()
		if err != nil {
			b.Fatal(err)
		}
		args, _ := lisp.AppendItems(nil, call.Cdr())
		body := bodies[call.Car().Name()]
		b.Run(call.Car().Name(), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := body(m, args); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Each of these would take a long time.
func TestLongPrimitivesYieldToAnInterrupt(t *testing.T) {
	const huge = "(1- (ash 1 20000000))"
	for _, call := range []string{
		"sleep-for 600", "string-distance (make-string 900000 ?a) (make-string 900000 ?b)", "expt 7 5000000",
		"* " + huge + huge, "mod (ash " + huge + " 9000000)" + huge, "floor (ash " + huge + " 9000000)" + huge,
		"number-to-string " + huge, `format "%d"` + huge, "prin1-to-string " + huge, "string-to-number (make-string 2000000 ?7)",
	} {
		interrupt := vm.Def("interrupting", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			m.Interrupt()
			return m.CallPrimitive(a[0].Name(), a[1:]...)
		})
		m := vm.New(vm.Config{Version: 30, Table: vm.NewTable(append(primitives.Families(), vm.Family{Primitives: []vm.Primitive{interrupt}})...)})
		m.DefineAll()
		source := "(progn (setq integer-width 900000000) (interrupting '" + call + "))"
		_, err := m.Run(func() (lisp.Value, error) {
			form, _ := lisp.NewReader(m.Heap, []byte(source)).Read()
			return m.Eval(form, lisp.T)
		})
		if !errors.Is(err, vm.ErrInterrupted) {
			t.Errorf("(%s) ended with %v", call, err)
		}
	}
}
