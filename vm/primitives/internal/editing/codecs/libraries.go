package codecs

import (
	"cmp"
	"crypto/rand"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/consult"
	"elcdbg/vm/text"
)

// These are libraries that Emacs is linked with, and the user's Emacs is asked.
var libraryPrimitives = []vm.Primitive{
	vm.Def("libxml-available-p", 0, 0, linked("libxml")),
	vm.Def("libxml-parse-xml-region", 0, 4, parseMarkup("libxml-parse-xml-region", false)),
	vm.Def("libxml-parse-html-region", 0, 4, parseMarkup("libxml-parse-html-region", true)),

	vm.Def("lcms2-available-p", 0, 0, linked("lcms")),
	consult.Def("lcms-cam02-ucs", 2, 4),
	consult.Def("lcms-cie-de2000", 2, 5),
	consult.Def("lcms-jab->jch", 1, 3),
	consult.Def("lcms-jch->jab", 1, 3),
	consult.Def("lcms-jch->xyz", 1, 3),
	consult.Def("lcms-xyz->jch", 1, 3),
	consult.Def("lcms-temp->white-point", 1, 1),

	consult.Def("gnutls-ciphers", 0, 0),
	consult.Def("gnutls-digests", 0, 0),
	consult.Def("gnutls-macs", 0, 0),
	consult.Def("gnutls-error-fatalp", 1, 1),
	consult.Def("gnutls-error-string", 1, 1),
	consult.Def("gnutls-format-certificate", 1, 1),
	consult.Def("gnutls-peer-status-warning-describe", 1, 1),
	onData("gnutls-hash-digest", 2, 2),
	onData("gnutls-hash-mac", 3, 3),
	onData("gnutls-symmetric-encrypt", 4, 5),
	onData("gnutls-symmetric-decrypt", 4, 5),
}

var libraryFacts = map[string]string{"libxml": "(libxml-available-p)", "lcms": "(lcms2-available-p)"}

var symAutomaticIV = lisp.Known("iv-auto")

func linked(fact string) vm.Func {
	return func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		v, _ := m.Fact(fact)
		return v, nil
	}
}

func parseMarkup(name string, html bool) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, start, end := m.Buffer(), a[0], a[1]
		if start.IsNil() && m.Version >= since.MarkupBoundsOptional {
			start = lisp.Int(b.Min())
		}
		if end.IsNil() && m.Version >= since.MarkupBoundsOptional {
			end = lisp.Int(b.Max())
		}
		from, to, err := buffers.Region(m, start, end)
		if err != nil {
			return lisp.Nil, err
		}
		return consult.Call(m, name, "markup", lisp.Bool(html), b.Substring(from, to).Value(), a[2], lisp.Bool(a[3].IsTrue()))
	}
}

// randomBytes returns the unibyte string that (iv-auto LENGTH) stands for.
func randomBytes(m *vm.Machine, length lisp.Value) (lisp.Value, error) {
	if !length.IsNatural() {
		return lisp.Nil, lisp.Errorf("Without a length, ‘iv-auto’ can’t be used; see ELisp manual")
	} else if err := m.Reserve(length.Int()); err != nil {
		return lisp.Nil, err
	}
	data, err := vm.Take(m, "random bytes", "", func() ([]byte, error) {
		data := make([]byte, length.Int())
		_, err := rand.Read(data)
		return data, err
	})
	return lisp.NewString(slices.Clone(data), false).Value(), err
}

// onData defines a primitive whose arguments after the first each name some data, such as
// (BUFFER START END).
func onData(name string, least, most int) vm.Primitive {
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
		args := slices.Clone(a)
		for i := 1; i < len(args) && err == nil; i++ {
			spec := args[i]
			if !spec.IsCons() {
				spec = lisp.List(spec)
			}
			if b, ok := lisp.As[*text.Buffer](spec.Car()); ok {
				args[i], err = textIn(m, b, spec.Cdr())
			} else if spec.Car() == symAutomaticIV {
				args[i], err = randomBytes(m, spec.Nth(1))
			}
		}
		if err != nil {
			return lisp.Nil, err
		}
		return consult.Call(m, name, name, args...)
	})
}

// textIn turns a buffer and (START END CODING NOERROR) into the same for a string.
func textIn(m *vm.Machine, b *text.Buffer, options lisp.Value) (spec lisp.Value, err error) {
	err = buffers.In(m, b, func() error {
		start, startErr := buffers.PositionOr(options.Car(), b.Min())
		end, endErr := buffers.PositionOr(options.Nth(1), b.Max())
		from, to, err := buffers.Region(m, lisp.Int(start), lisp.Int(end))
		if err = cmp.Or(startErr, endErr, err); err == nil {
			spec = lisp.List(b.Substring(from, to).Value(), lisp.Nil, lisp.Nil, options.Nth(2), options.Nth(3))
		}
		return err
	})
	return spec, err
}
