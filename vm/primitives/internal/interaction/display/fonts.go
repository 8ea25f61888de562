package display

import (
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/consult"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// A terminal has no fonts and no images, but a program may still describe them.

var fontPrimitives = []primitive{
	def("font-spec", 0, lisp.Many, makeFontSpec),
	script.Def("fontp", 1, 2, func(_ *script.Run, a []lisp.Value) lisp.Value {
		_, ok := lisp.As[*fontSpec](a[0])
		return lisp.Bool(ok && (a[1].IsNil() || a[1] == symFontSpec))
	}),
	onFont("font-get", 2, 2, func(s screen, f *fontSpec, a []lisp.Value) lisp.Value {
		if i := slices.Index(fontProperties[:], a[1].Name()); i >= 0 {
			return f.values[i]
		}
		return s.Assq(a[1], f.extra).Cdr()
	}),
	onFont("font-put", 3, 3, func(s screen, f *fontSpec, a []lisp.Value) lisp.Value { return s.putFont(f, a[1], a[2]) }),
	onFont("font-xlfd-name", 1, 3, func(s screen, f *fontSpec, a []lisp.Value) lisp.Value {
		var properties lisp.ListBuilder
		for i, v := range f.values {
			if v.IsTrue() {
				properties.Add(s.Intern(fontProperties[i]))
				properties.Add(v)
			}
		}
		args := []lisp.Value{properties.List(), a[1]}
		if a[2].IsTrue() {
			args = append(args, a[2])
		}
		return s.Take(consult.Call(s.Machine, "font-xlfd-name", "xlfd", args...))
	}),
	consult.Def("font-face-attributes", 1, 2),
	onFont("find-font", 1, 2, func(screen, *fontSpec, []lisp.Value) lisp.Value { return lisp.Nil }),
	onFont("list-fonts", 1, 4, func(screen, *fontSpec, []lisp.Value) lisp.Value { return lisp.Nil }),
	vm.Def("font-family-list", 0, 1, vm.Always(lisp.Nil)),
	script.Def("internal-char-font", 1, 2, charFont),
	vm.Def("clear-font-cache", 0, 0, vm.Always(lisp.Nil)),
	vm.Def("clear-face-cache", 0, 1, vm.Always(lisp.Nil)),
	vm.Def("image-transforms-p", 0, 1, vm.Always(lisp.Nil)),
	script.Def("init-image-library", 1, 1, func(r *script.Run, a []lisp.Value) lisp.Value {
		return lisp.Bool(r.Memq(a[0], r.Var("image-types")).IsTrue())
	}),
}

var fontProperties = [...]string{
	":type", ":foundry", ":family", ":adstyle", ":registry", ":weight", ":slant", ":width", ":size", ":dpi", ":spacing", ":avgwidth",
}

type fontSpec struct {
	lisp.Handle
	heap   *lisp.Heap
	values [len(fontProperties)]lisp.Value
	extra  lisp.Value // an alist of other properties
}

var symFontSpec = lisp.Known("font-spec")

func (*fontSpec) TypeOf() lisp.Value { return symFontSpec }

func (f *fontSpec) Parts() []lisp.Value { return append(slices.Clone(f.values[:]), f.extra) }

func (f *fontSpec) String() string {
	var words []string
	for _, v := range f.Parts() {
		words = append(words, f.heap.Prin1(v))
	}
	return "#<font-spec " + strings.Join(words, " ") + ">"
}

func onFont(name string, least, most int, body func(s screen, f *fontSpec, a []lisp.Value) lisp.Value) primitive {
	return def(name, least, most, func(s screen, a []lisp.Value) lisp.Value {
		if f, ok := lisp.As[*fontSpec](a[0]); s.Require(ok, "font", a[0]) {
			return body(s, f, a)
		}
		return lisp.Nil
	})
}

func makeFontSpec(s screen, a []lisp.Value) lisp.Value {
	f := &fontSpec{heap: s.Heap}
	f.Init(f)
	for pair := range slices.Chunk(a, 2) {
		if s.IsSymbol(pair[0]) && len(pair) < 2 {
			s.Errorf("No value for key `%s'", pair[0].Name())
		}
		if s.OK() {
			s.putFont(f, pair[0], pair[1])
		}
	}
	return f.Value()
}

func (s screen) putFont(f *fontSpec, key, v lisp.Value) lisp.Value {
	valid := true
	switch name := key.Name(); name {
	case ":name":
		if s.IsString(v) {
			for part := range s.Take(consult.Call(s.Machine, "font-spec", "font", v)).Items {
				if i := slices.Index(fontProperties[:], part.Car().Name()); i >= 0 && part.Cdr().IsTrue() {
					s.Assign(&f.values[i], part.Cdr())
				}
			}
		}
	case ":spacing":
		if i := strings.Index("pdmc", strings.ToLower(v.Name())); v.IsSymbol() && len(v.Name()) == 1 && i >= 0 {
			v = lisp.Int([]int{0, 90, 100, 110}[i])
		}
		valid = v.IsNil() || v.IsNatural() && v.Int() <= 110
	case ":type", ":foundry", ":family", ":adstyle", ":registry", ":script", ":lang":
		if v.IsString() {
			v = s.Prim("intern", v)
		}
		valid = v.IsSymbol()
	case ":weight", ":slant", ":width":
		valid = v.IsNil() || s.isStyle(name[1:], v)
	case ":size", ":dpi", ":avgwidth":
		valid = v.IsNil() || v.IsNatural() || v.IsFloat() && v.Float() >= 0
	}
	switch i := slices.Index(fontProperties[:], key.Name()); {
	case !valid:
		s.Fail(lisp.ErrorWith("invalid font property", lisp.Cons(key, v)))
	case i >= 0:
		s.Assign(&f.values[i], v)
	default:
		s.put(&f.extra, key, v)
	}
	return v
}

// charFont checks its arguments. No character has a font on a terminal.
func charFont(r *script.Run, a []lisp.Value) lisp.Value {
	if b := r.Buffer(); a[0].IsNil() {
		r.Require(a[1].IsChar(), "characterp", a[1])
	} else if r.Prim("char-after", a[0]).IsNil() {
		r.Fail(lisp.OutOfRange(a[0], lisp.Int(b.Min()), lisp.Int(b.Max())))
	}
	return lisp.Nil
}

// setSelectionOrder checks the order, by which only a window system would choose fonts.
func setSelectionOrder(r *script.Run, a []lisp.Value) lisp.Value {
	order := r.Elements(a[0])
	for _, attribute := range []string{":width", ":height", ":weight", ":slant"} {
		if len(order) != 4 || r.Memq(r.Intern(attribute), a[0]).IsNil() {
			return r.Fail(lisp.ErrorWith("Invalid font sort order", order...))
		}
	}
	return lisp.Nil
}
