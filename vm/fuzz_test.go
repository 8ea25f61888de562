package vm_test

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strings"
	"testing"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// fuzzConstants has something for each kind of instruction to work on.
const fuzzConstants = `[0 1 -1 2305843009213693951 nil t x tab-width 1.5 "aé" (1 2 . 3) [a 2]
	#s(hash-table test eq data (0 9 x 12)) (error) car list apply throw
	#[257 "\211T\207" [] 2] #[(x) "\10\207" [x] 1] 36893488147419103232]`

// FuzzRun runs code that the verifier accepts, at full speed and by single steps.
// Both must end alike, and leave nothing on the machine's stacks.
func FuzzRun(f *testing.F) {
	f.Add([]byte("\xc0\x54\x89\xc3\x57\x83\x0b\x00\x82\x01\x00"))                 // count up
	f.Add([]byte("\xcd\x31\x09\x00\xce\xc1\x21\x30\x87"))                         // catch an error
	f.Add([]byte("\xc6\x32\x0f\x00\xd2\x8e\xc1\x1e\x06\xd1\xc6\xc9\x22\x2a\x30")) // throw through a cleanup
	f.Add([]byte("\x8a\xc9\x63\x88\xc0\xcc\xb7\xc8\x87\xc4\x43\x87\xcb\xc0\x48")) // switch
	f.Add([]byte("\xca\xd2\xc1\x21\x01\x42\xb2\x01\x89\x40\x88\x82\x01\x00"))     // call and cons for ever

	// Code that doubles a string must meet the limit on memory soon.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(128 << 20))
	machines := []*vm.Machine{load(f, 28, "slug"), load(f, 30, "slug")}
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, m := range machines {
			fast, err := runCode(t, m, code, math.MaxInt64)
			if _, invalid := errors.AsType[*vm.InvalidCodeError](err); invalid {
				return
			}
			if slow, _ := runCode(t, m, code, 0); fast != slow && !strings.Contains(fast+slow, "MiB") {
				t.Fatalf("Emacs %d: %s at full speed, %s by single steps", m.Version, fast, slow)
			}
		}
	})
}

// runCode describes how code ends, with a return added. It takes back all that was done.
func runCode(t *testing.T, m *vm.Machine, code []byte, alarm int64) (outcome string, err error) {
	constants, err := loader.ReadExpression(m.Heap, fuzzConstants)
	if err != nil {
		t.Fatal(err)
	}
	text := lisp.NewString(append(code[:len(code):len(code)], 0x87), false).Value()
	function := lisp.WithSlots(lisp.KindFunc, []lisp.Value{lisp.Int(0), text, constants, lisp.Int(8)})
	err = m.Look(3000, func() error {
		m.SetHook(func(e *vm.Event) error { return e.Err })
		m.SetAlarm(alarm)
		v, err := m.Run(func() (lisp.Value, error) { return m.Call(function) })
		if signal, ok := errors.AsType[*lisp.Signal](err); ok {
			v, err = signal.Condition(), nil
		}
		outcome = fmt.Sprint(m.Preview(v, 200), err, m.Position())
		return err
	})
	if left := m.Depth() + m.BindingCount() + m.HandlerCount(); left != 0 {
		t.Fatalf("%s leaves %d frames, bindings or handlers", outcome, left)
	}
	return outcome, err
}
