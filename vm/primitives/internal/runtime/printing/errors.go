package printing

import (
	"bytes"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symError           = lisp.Known("error")
	symErrorMessage    = lisp.Known("error-message")
	symErrorConditions = lisp.Known("error-conditions")
	symFileError       = lisp.Known("file-error")
	symEndOfFile       = lisp.Known("end-of-file")
	symUserError       = lisp.Known("user-error")
	symSubstituteKeys  = lisp.Known("substitute-command-keys")
)

func errorMessageString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	condition := a[0]
	if !condition.IsList() {
		return lisp.Nil, lisp.NotList(condition)
	}
	name, data := m.Bare(condition.Car()), condition.Cdr()
	if _, err := m.CheckSymbol(name); err != nil {
		return lisp.Nil, err
	}
	if name == symError && data.Car().IsString() && data.Cdr().IsNil() {
		return data.Car(), nil
	}
	aboutFile := m.Memq(symFileError, m.Get(name, symErrorConditions)).IsTrue()
	if name == symError || aboutFile && data.IsCons() {
		return describe(m, data.Car(), data.Cdr(), !aboutFile)
	}
	message, err := standardMessage(m, name)
	if err != nil {
		return lisp.Nil, err
	}
	return describe(m, message, data, name != symEndOfFile && name != symUserError)
}

// standardMessage returns the message of an error symbol, with quotes and keys put in.
func standardMessage(m *vm.Machine, name lisp.Value) (lisp.Value, error) {
	message := m.Get(name, symErrorMessage)
	if s := message.Str(); s == nil || !bytes.ContainsAny(s.Bytes(), "\\`'") {
		return message, nil
	}
	if m.Function(symSubstituteKeys).IsNil() {
		return FormatMessage(m, []lisp.Value{
			lisp.NewString(bytes.ReplaceAll(message.Str().MultibyteBytes(), []byte("%"), []byte("%%")), true).Value(),
		})
	}
	substituted, failed, err := m.ConditionCase(lisp.T, func() (lisp.Value, error) {
		return m.Call(symSubstituteKeys, message)
	})
	if failed {
		return message, err
	}
	return substituted, err
}

func describe(m *vm.Machine, message, data lisp.Value, escape bool) (lisp.Value, error) {
	text, separator := []byte("peculiar error"), ": "
	var err error
	if message.IsString() {
		if text, err = appendPrinted(m, nil, message, false); len(text) == 0 {
			separator = ""
		}
	}
	var cycle lisp.Cycle
	for ; data.IsCons() && err == nil; data, separator = data.Cdr(), ", " {
		if cycle.Meets(data) {
			return lisp.Nil, lisp.Circular(data)
		}
		text, err = appendPrinted(m, append(text, separator...), data.Car(), escape)
	}
	return lisp.NewString(text, true).Value(), err
}
