package lists

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var symPlistp = lisp.Known("plistp")

// A plistSearch is where a walk along a property list stopped.
type plistSearch struct {
	tail  lisp.Value // starts with the key if found, else is what is left over
	last  lisp.Value // the cons before tail, or nil
	found bool
	loops bool
}

// property walks the whole pairs of plist until a key matches.
func (same test) property(m *vm.Machine, plist, key lisp.Value) (s plistSearch, err error) {
	var cycle lisp.Cycle
	for s.tail = plist; s.tail.Cdr().IsCons(); s.last, s.tail = s.tail.Cdr(), s.tail.Cdr().Cdr() {
		if s.loops = cycle.Meets(s.tail); s.loops {
			break
		}
		if s.found, err = same(m, key, s.tail.Car()); s.found || err != nil {
			break
		}
	}
	return s, err
}

// fault returns the error of a search that ran off a malformed plist.
func (s plistSearch) fault(plist lisp.Value) error {
	switch {
	case s.loops:
		return lisp.Circular(s.tail)
	case s.found || s.tail.IsNil():
		return nil
	}
	return lisp.WrongType(symPlistp, plist)
}

func plistGet(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[2].IsNil() {
		return m.PlistGet(a[0], a[1]), nil
	}
	s, err := calling(a[2], nil).property(m, a[0], a[1])
	if !s.found {
		return lisp.Nil, err
	}
	return s.tail.Nth(1), err
}

func laxPlistGet(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := test(isEqual).property(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	return s.tail.Nth(1), s.fault(a[0])
}

func plistMember(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	plist, key, same := a[0], a[1], calling(a[2], isEq)
	s, err := same.property(m, plist, key)
	if err == nil && !s.found && !s.loops && s.tail.IsCons() {
		// A last key without a value counts here.
		if s.found, err = same(m, key, s.tail.Car()); !s.found {
			s.tail = s.tail.Cdr()
		}
	}
	if err != nil {
		return lisp.Nil, err
	}
	return s.tail, s.fault(plist)
}

func (same test) put(m *vm.Machine, plist, key, value lisp.Value) (lisp.Value, error) {
	s, err := same.property(m, plist, key)
	if err == nil {
		err = s.fault(plist)
	}
	switch {
	case err != nil:
		return lisp.Nil, err
	case s.found && s.tail.Cdr().IsCons():
		m.SetCar(s.tail.Cdr(), value)
	case s.last.IsCons():
		m.SetCdr(s.last, lisp.List(key, value))
	default:
		return lisp.List(key, value), nil
	}
	return plist, nil
}

func plistPut(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return calling(a[3], isEq).put(m, a[0], a[1], a[2])
}

func laxPlistPut(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return test(isEqual).put(m, a[0], a[1], a[2])
}

var symWidgetType = lisp.Known("widget-type")

// widgetGet looks in the widget, and then in the definitions of its types.
func widgetGet(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var cycle lisp.Cycle
	for widget := a[0]; widget.IsTrue(); widget = m.Get(widget.Car(), symWidgetType) {
		if !widget.IsCons() {
			return lisp.Nil, lisp.WrongType(symConsp, widget)
		}
		if cycle.Meets(widget) {
			return lisp.Nil, lisp.Circular(widget)
		}
		tail, err := plistMember(m, []lisp.Value{widget.Cdr(), a[1], lisp.Nil})
		if err != nil || tail.IsCons() {
			return tail.Nth(1), err
		}
		if _, err := m.CheckSymbol(widget.Car()); err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.Nil, nil
}

func widgetPut(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if !a[0].IsCons() {
		return lisp.Nil, lisp.WrongType(symConsp, a[0])
	}
	plist, err := m.PlistPut(a[0].Cdr(), a[1], a[2])
	if err == nil {
		m.SetCdr(a[0], plist)
	}
	return a[2], err
}

func widgetApply(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	function, err := widgetGet(m, a)
	if err != nil {
		return lisp.Nil, err
	}
	return m.Apply(function, a[:1], lisp.List(a[2:]...))
}
