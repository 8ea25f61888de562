package coding

import (
	"cmp"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
)

var systemPrimitives = []vm.Primitive{
	vm.Def("coding-system-p", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		_, ok := lookUp(m, a[0])
		return lisp.Bool(ok || m.Get(a[0], symDefineForm).IsTrue()), nil
	}),
	vm.Def("check-coding-system", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		_, err := find(m, a[0])
		return a[0], err
	}),
	vm.Def("coding-system-eol-type", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, ok := lookUp(m, a[0])
		switch {
		case !ok:
			return lisp.Nil, nil
		case s.eol.IsFixnum():
			return s.eol, nil
		}
		return lisp.Vector(slices.Clone(s.eol.Slots())...), nil
	}),
	vm.Def("coding-system-base", 1, 1, getter(func(s system) lisp.Value { return s.base })),
	vm.Def("coding-system-plist", 1, 1, getter(func(s system) lisp.Value { return s.plist })),
	vm.Def("coding-system-aliases", 1, 1, getter(func(s system) lisp.Value { return s.aliases })),
	vm.Def("coding-system-put", 3, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := find(m, a[0])
		if err == nil {
			_, err = m.PlistPut(s.plist, a[1], a[2])
		}
		return a[2], err
	}),
	vm.Def("define-coding-system-internal", 13, lisp.Many, defineSystem),
	vm.Def("define-coding-system-alias", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if _, err := m.CheckSymbol(a[0]); err != nil {
			return lisp.Nil, err
		}
		s, err := find(m, a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, publish(m, systems.Of(m).alias(m, a[0], s.variant))
	}),
	vm.Def("coding-system-priority-list", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return names(systems.Of(m).priorities, func(s system) lisp.Value { return s.base }, a[0].IsTrue()), nil
	}),
	vm.Def("set-coding-system-priority", 0, lisp.Many, setPriority),
	vm.Def("terminal-coding-system", 0, 1, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return terminal.Of(m).output, nil
	}),
	vm.Def("keyboard-coding-system", 0, 1, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return terminal.Of(m).input, nil
	}),
	vm.Def("set-terminal-coding-system-internal", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		_, err := find(m, a[0])
		if err == nil {
			m.Assign(&terminal.Of(m).output, a[0])
		}
		return lisp.Nil, err
	}),
	vm.Def("set-keyboard-coding-system-internal", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := find(m, a[0])
		if err == nil {
			m.Assign(&terminal.Of(m).input, s.name)
		}
		return lisp.Nil, err
	}),
	vm.Def("set-safe-terminal-coding-system-internal", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		_, err := find(m, a[0]) // only a screen would use it
		return lisp.Nil, err
	}),
}

var (
	symSystemError  = lisp.Known("coding-system-error")
	symDefineForm   = lisp.Known("coding-system-define-form")
	symSystemList   = lisp.Known("coding-system-list")
	symSystemAlist  = lisp.Known("coding-system-alist")
	symCategoryList = lisp.Known("coding-category-list")

	symNoConversion = lisp.Known("no-conversion")
	symRawText      = lisp.Known("raw-text")
	symUndecided    = lisp.Known("undecided")
	symUTF8         = lisp.Known("utf-8")
	symUTF8Unix     = lisp.Known("utf-8-unix")
	symUTF16        = lisp.Known("utf-16")
	symCharset      = lisp.Known("charset")
	symLittle       = lisp.Known("little")

	keyName            = lisp.Known(":name")
	keyType            = lisp.Known(":coding-type")
	keyCategory        = lisp.Known(":category")
	keyASCIICompatible = lisp.Known(":ascii-compatible-p")
	keyCharsets        = lisp.Known(":charset-list")
	keyBOM             = lisp.Known(":bom")
	keyEndian          = lisp.Known(":endian")
)

// The kinds of line end, numbered as coding-system-eol-type has them.
const (
	eolUnix = iota
	eolDOS
	eolMac
	eolUnknown
)

var eolNames = []string{"unix", "dos", "mac"}

// A system is a coding system under one of its names.
type system struct {
	name lisp.Value
	*variant
}

// A variant is a coding system with one kind of line end, or none decided.
type variant struct {
	aliases     lisp.Value
	eol         lisp.Value // a number, or a vector of the three decided variants
	base, plist lisp.Value
}

func (v *variant) get(key lisp.Value) lisp.Value { return property(v.plist, key) }

// property is plist-get for the keywords of a definition.
func property(plist, key lisp.Value) lisp.Value {
	for k, v := range buffers.Pairs(plist) {
		if k == key {
			return v
		}
	}
	return lisp.Nil
}

func (v *variant) lineEnd() int {
	if v.eol.IsFixnum() {
		return v.eol.Int()
	}
	return eolUnknown
}

type systemTable struct {
	byName  map[lisp.Value]*variant
	defined map[lisp.Value]bool // by the program, so that Emacs does not know them
	// priorities holds, best first, the system that stands for each category.
	priorities []system
}

var (
	systems = vm.NewState(func(m *vm.Machine) *systemTable {
		t := &systemTable{byName: make(map[lisp.Value]*variant, 1100), defined: map[lisp.Value]bool{}}
		for entry := range fact(m, "coding-systems").Items {
			aliases, eol, plist := entry.Car(), entry.Nth(1), entry.Nth(2)
			v := &variant{aliases, eol, property(plist, keyName), plist}
			if eol.IsNil() {
				v, _ = t.define(m, aliases.Car(), eolUnknown, plist)
			}
			for name := range aliases.Items {
				if t.byName[name] = v; eol.IsNil() && name != v.base {
					t.alias(m, name, v)
				}
			}
		}
		for name := range fact(m, "coding-priorities").Items {
			t.priorities = append(t.priorities, system{name, t.byName[name]})
		}
		return t
	})

	terminal = vm.NewState(func(*vm.Machine) *struct{ input, output lisp.Value } {
		return &struct{ input, output lisp.Value }{symUTF8Unix, symUTF8Unix}
	})
)

// define adds a system and, if its line end is open, the three that decide it. It
// returns their names too.
func (t *systemTable) define(m *vm.Machine, name lisp.Value, eol int, plist lisp.Value) (v *variant, added []lisp.Value) {
	v = &variant{lisp.List(name), lisp.Int(eol), name, plist}
	if eol == eolUnknown {
		for i, suffix := range eolNames {
			added = append(added, m.Intern(name.Name()+"-"+suffix))
			lisp.StoreKey(m.Heap, t.byName, added[i], &variant{lisp.List(added[i]), lisp.Int(i), name, plist})
		}
		v.eol = lisp.Vector(slices.Clone(added)...)
	}
	lisp.StoreKey(m.Heap, t.byName, name, v)
	return v, append(added, name)
}

// alias gives a system and its variants another name, and returns the new names.
func (t *systemTable) alias(m *vm.Machine, name lisp.Value, v *variant) (added []lisp.Value) {
	for i, decided := range v.eol.Slots() {
		if inner := t.byName[decided]; inner.eol.IsFixnum() {
			added = append(added, t.alias(m, m.Intern(name.Name()+"-"+eolNames[i]), inner)...)
		}
	}
	m.Assign(&v.aliases, lisp.ListOnto(slices.Collect(v.aliases.Items), lisp.List(name)))
	lisp.StoreKey(m.Heap, t.byName, name, v)
	return append(added, name)
}

func publish(m *vm.Machine, added []lisp.Value) error {
	for _, name := range added {
		if m.Memq(name, m.Value(symSystemList)).IsTrue() {
			continue
		}
		if err := cmp.Or(push(m, symSystemList, name), push(m, symSystemAlist, lisp.List(lisp.Str(name.Name())))); err != nil {
			return err
		}
	}
	return nil
}

// lookUp finds a system that is defined; nil stands for no-conversion.
func lookUp(m *vm.Machine, name lisp.Value) (system, bool) {
	name = cmp.Or(m.Bare(name), symNoConversion)
	v, ok := systems.Of(m).byName[name]
	return system{name, v}, ok
}

// find is lookUp for a system that must exist, or be defined on first use.
func find(m *vm.Machine, name lisp.Value) (system, error) {
	if _, err := m.CheckSymbol(name); err != nil {
		return system{}, err
	}
	if form := m.Get(name, symDefineForm); form.IsTrue() {
		if err := m.Put(name, symDefineForm, lisp.Nil); err != nil {
			return system{}, err
		}
		if _, err := m.Eval(form, lisp.Nil); err != nil {
			return system{}, err
		}
	}
	if s, ok := lookUp(m, name); ok {
		return s, nil
	}
	return system{}, cmp.Or(needsEmacs(m, "coding system "+name.Name()), lisp.NewSignal(symSystemError, name))
}

func getter(field func(system) lisp.Value) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := find(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return field(s), nil
	}
}

// withLineEnd returns the variant of s for a line end, unless s has its own.
func (s system) withLineEnd(m *vm.Machine, eol int) system {
	if s.eol.IsFixnum() || eol == eolUnknown {
		return s
	}
	decided, _ := lookUp(m, s.eol.Slots()[eol])
	return decided
}

// defineSystem takes all but the name and the line end from the property list,
// where define-coding-system repeats its other arguments.
func defineSystem(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, plist, eol := a[0], a[11], slices.Index(eolNames, a[12].Name())
	if _, err := m.CheckSymbol(name); err != nil {
		return lisp.Nil, err
	}
	if a[12].IsNil() {
		eol = eolUnknown
	} else if eol < 0 {
		return lisp.Nil, lisp.Errorf("Invalid eol-type")
	}
	category, compatible, err := classify(m, plist)
	if err != nil {
		return lisp.Nil, err
	}
	head := []lisp.Value{keyASCIICompatible, lisp.Bool(compatible), keyCategory, m.Intern(categoryPrefix + category)}
	lisp.StoreKey(m.Heap, systems.Of(m).defined, m.Bare(name), true)
	_, added := systems.Of(m).define(m, m.Bare(name), eol, lisp.ListOnto(head, plist))
	return lisp.Nil, publish(m, added)
}

const categoryPrefix = "coding-category-"

// classify gives the category of a new system, and whether it leaves ASCII as it is.
func classify(m *vm.Machine, plist lisp.Value) (category string, compatible bool, err error) {
	compatible = property(plist, keyASCIICompatible).IsTrue()
	hasASCII := false
	for name := range property(plist, keyCharsets).Items {
		set, err := findCharset(m, name)
		if err != nil {
			return "", false, err
		}
		hasASCII = hasASCII || property(set.plist, keyASCIICompatible).IsTrue()
	}
	switch kind, bom := property(plist, keyType).Name(), property(plist, keyBOM); {
	case (kind == "utf-8" || kind == "utf-16") && bom.IsCons():
		return kind + "-auto", false, nil
	case kind == "utf-8" && bom.IsTrue():
		return "utf-8-sig", compatible, nil
	case kind == "utf-16":
		if category = "utf-16-be"; property(plist, keyEndian) == symLittle {
			category = "utf-16-le"
		}
		if bom.IsNil() {
			category += "-nosig"
		}
		return category, false, nil
	case kind == "utf-8", kind == "raw-text", kind == "emacs-mule":
		return kind, true, nil
	case kind == "charset", kind == "big5":
		return kind, compatible || hasASCII, nil
	case kind == "shift-jis":
		return "sjis", compatible || hasASCII, nil
	case kind == "ccl", kind == "undecided":
		return kind, compatible, nil
	case kind == "iso-2022": // never converted here, so its exact category does not matter
		return "iso-8-else", compatible, nil
	default:
		return "", false, lisp.Errorf("Invalid coding system type: %s", kind)
	}
}

func setPriority(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var preferred []system
	for _, name := range a {
		s, err := find(m, name)
		if err != nil {
			return lisp.Nil, err
		}
		preferred = append(preferred, s)
	}
	t := systems.Of(m)
	var ordered []system
	var categories []lisp.Value
	for _, s := range slices.Concat(preferred, t.priorities) {
		if category := s.get(keyCategory); !slices.Contains(categories, category) {
			ordered, categories = append(ordered, s), append(categories, category)
		}
	}
	lisp.Store(m.Heap, &t.priorities, ordered)
	return lisp.Nil, m.Set(symCategoryList, lisp.List(toFront(categories, slices.Collect(m.Value(symCategoryList).Items))...))
}

// Preferred returns the coding system of the highest priority.
func Preferred(m *vm.Machine) lisp.Value { return systems.Of(m).priorities[0].name }
