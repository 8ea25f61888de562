package vm_test

import (
	"context"
	"testing"

	"elcdbg/internal/base/heap"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// load returns a machine with no Emacs that has loaded a program of testdata.
func load(t testing.TB, version int, program string) *vm.Machine {
	t.Helper()
	file, err := loader.OpenFile(oracle.Program(version, program), nil)
	if err != nil {
		t.Fatal(err)
	}
	setup, err := loader.NewSetup(context.Background(), loader.Options{Emacs: "none", Version: version, File: file})
	if err != nil {
		t.Fatal(err)
	}
	m, err := setup.Machine(nil, nil)
	if err == nil {
		err = setup.Prepare(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func eval(m *vm.Machine, source string) (lisp.Value, error) {
	form, err := loader.ReadExpression(m.Heap, source)
	if err != nil {
		return lisp.Nil, err
	}
	return m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) })
}

func kernelNames(m *vm.Machine) (names []string) {
	for name := range m.Value(m.Intern("kernel-names")).Items {
		names = append(names, name.Name())
	}
	return names
}

func BenchmarkKernels(b *testing.B) {
	heap.TuneCollector()
	m := load(b, 30, "kernels")
	for _, name := range kernelNames(m) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := eval(m, "(kernel-"+name+")"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
